package io.bufferpool.testing;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A sparse store on the heap that counts its calls, and can block, fail or shorten them.
 *
 * <p>It throws an {@link AssertionError} when its caller breaks the contract of {@link PageStore}:
 * two calls at once for one position, or any call after close.
 */
public final class MemoryStore implements PageStore {
  /** A kind of call. */
  public enum Op {
    SIZE,
    READ,
    WRITE,
    FORCE,
    TRUNCATE,
    DELETE,
    CLOSE
  }

  /** Runs at the start of a call, which fails with no effect if this throws. */
  public interface Hook {
    void run(long position) throws IOException;
  }

  private static final int BLOCK = 512;

  private final ConcurrentSkipListMap<Long, byte[]> blocks = new ConcurrentSkipListMap<>();
  private final Map<Op, Hook> hooks = new ConcurrentHashMap<>();
  private final Set<Long> inFlight = ConcurrentHashMap.newKeySet();
  private final AtomicLongArray counts = new AtomicLongArray(Op.values().length);
  private final AtomicLong unforced = new AtomicLong();
  private final AtomicLong size = new AtomicLong();
  private final long salt;
  private volatile long stampedBytes;
  private volatile int maxTransfer = Integer.MAX_VALUE;
  private volatile boolean closed;
  private volatile boolean overlapAllowed;

  private MemoryStore(long bytes, long stampedBytes, long salt) {
    this.size.set(bytes);
    this.stampedBytes = stampedBytes;
    this.salt = salt;
  }

  /** Returns a store of zeros. */
  public static MemoryStore zeroed(long bytes) {
    return new MemoryStore(bytes, 0, 0);
  }

  /** Returns a store of any length in which each aligned long is its position plus the salt. */
  public static MemoryStore stamped(long bytes, long salt) {
    return new MemoryStore(bytes, bytes, salt);
  }

  /** Allows two calls at once for one position, for a test that spoils the latches on purpose. */
  public MemoryStore allowingOverlap() {
    overlapAllowed = true;
    return this;
  }

  /** Sets the hook of one kind of call, in place of the last. */
  public MemoryStore before(Op op, Hook hook) {
    hooks.put(op, hook);
    return this;
  }

  /** Makes every call of one kind throw, until {@link #heal}. */
  public MemoryStore failing(Op op, String message) {
    return before(op, position -> {
      throw new IOException(message);
    });
  }

  /** Blocks every call of one kind until the gate is opened. */
  public Gate block(Op op) {
    Gate gate = new Gate();
    before(op, position -> gate.pass());
    return gate;
  }

  /** Removes all hooks. */
  public void heal() {
    hooks.clear();
  }

  /** Makes reads and writes short. */
  public MemoryStore transferAtMost(int bytes) {
    maxTransfer = bytes;
    return this;
  }

  /** Returns how many calls of one kind have begun. */
  public long count(Op op) {
    return counts.get(op.ordinal());
  }

  /** Returns how many writes have ended since the last force began. */
  public long unforcedWrites() {
    return unforced.get();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Undoes a close, as opening a file again does. */
  public MemoryStore reopen() {
    closed = false;
    return this;
  }

  /** Returns the length, uncounted and also after close. */
  public long length() {
    return size.get();
  }

  /** Returns stored bytes, uncounted and also after close. */
  public byte[] bytesAt(long position, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    copyOut(bytes, position, length);
    return bytes.array();
  }

  /** Returns a stored little-endian long, uncounted and also after close. */
  public long longAt(long position) {
    return ByteBuffer.wrap(bytesAt(position, 8)).order(ByteOrder.LITTLE_ENDIAN).getLong();
  }

  @Override
  public long size() throws IOException {
    begin(Op.SIZE, 0);
    return size.get();
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    claim(position);
    try {
      begin(Op.READ, position);
      long left = size.get() - position;
      if (left <= 0) {
        return -1;
      }
      int length = (int) Math.min(left, Math.min(target.remaining(), maxTransfer));
      copyOut(target, position, length);
      return length;
    } finally {
      inFlight.remove(position);
    }
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    claim(position);
    try {
      begin(Op.WRITE, position);
      int length = Math.min(source.remaining(), maxTransfer);
      for (int done = 0; done < length; ) {
        long at = position + done;
        int step = (int) Math.min(length - done, BLOCK - at % BLOCK);
        source.get(blocks.computeIfAbsent(at / BLOCK, this::unwritten), (int) (at % BLOCK), step);
        done += step;
      }
      size.accumulateAndGet(position + length, Math::max);
      unforced.incrementAndGet();
      return length;
    } finally {
      inFlight.remove(position);
    }
  }

  @Override
  public void force() throws IOException {
    long covered = unforced.get();
    begin(Op.FORCE, 0);
    unforced.updateAndGet(now -> Math.max(0, now - covered));
  }

  @Override
  public void truncate(long newSize) throws IOException {
    begin(Op.TRUNCATE, newSize);
    if (newSize < size.get()) {
      byte[] last = blocks.computeIfAbsent(newSize / BLOCK, this::unwritten);
      Arrays.fill(last, (int) (newSize % BLOCK), BLOCK, (byte) 0);
      blocks.tailMap(newSize / BLOCK, false).clear();
      stampedBytes = Math.min(stampedBytes, newSize);
      size.set(newSize);
    }
  }

  @Override
  public void delete() throws IOException {
    begin(Op.DELETE, 0);
  }

  @Override
  public void close() throws IOException {
    begin(Op.CLOSE, 0);
    if (!inFlight.isEmpty()) {
      throw new AssertionError("Closed with I/O in flight at " + inFlight);
    }
    closed = true;
  }

  private void claim(long position) {
    if (position < 0 || !(inFlight.add(position) || overlapAllowed)) {
      throw new AssertionError("Negative, or in use by another call: position=" + position);
    }
  }

  private void begin(Op op, long position) throws IOException {
    if (closed) {
      throw new AssertionError(op + " after close: position=" + position);
    }
    counts.incrementAndGet(op.ordinal());
    Hook hook = hooks.get(op);
    if (hook != null) {
      hook.run(position);
    }
  }

  private void copyOut(ByteBuffer target, long position, int length) {
    for (int done = 0; done < length; ) {
      long at = position + done;
      int step = (int) Math.min(length - done, BLOCK - at % BLOCK);
      byte[] block = blocks.get(at / BLOCK);
      target.put(block != null ? block : unwritten(at / BLOCK), (int) (at % BLOCK), step);
      done += step;
    }
  }

  private byte[] unwritten(long block) {
    ByteBuffer bytes = ByteBuffer.allocate(BLOCK).order(ByteOrder.LITTLE_ENDIAN);
    long stamped = stampedBytes - block * BLOCK;
    for (int at = 0; at < BLOCK && at < stamped; at += 8) {
      bytes.putLong(at, salt + block * BLOCK + at);
    }
    return bytes.array();
  }
}
