package io.bufferpool.bench.log;

import io.bufferpool.PageStore;
import io.bufferpool.WriteAheadLog;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A redo log of opaque records in one store. Thread-safe.
 *
 * <p>An engine opens it, gives it to its pool and {@linkplain #replay replays} it. After that it
 * {@linkplain #append appends} a record for each change, commits with {@link #flushTo}, and passes
 * the result of each checkpoint to {@link #setRedoPoint}.
 *
 * <p>The first record that fails its checksum is taken for the torn end of the log. The space
 * before the redo point is not reused, so the store only grows.
 */
public final class RedoLog implements WriteAheadLog, Closeable {
  /** Receives records in the order of the log. */
  public interface Redo {
    /** Applies the record that ends at an LSN. */
    void apply(long lsn, ByteBuffer record) throws IOException;
  }

  private final PageStore store;
  private final LogFile file;

  /** Held across I/O. Threads that queue here are mostly served by one force: the group flush. */
  private final ReentrantLock flushLock = new ReentrantLock();

  /** The frames that no flush has taken yet. Its monitor also guards changes of currentLsn. */
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();

  private volatile long currentLsn;

  // Changed under flushLock.
  private volatile long durableLsn;
  private volatile long redoPoint;
  private int nextMaster;
  private @Nullable Throwable failure;

  private RedoLog(PageStore store) {
    this.store = store;
    this.file = new LogFile(store);
  }

  /**
   * Opens the log in a store, or starts one in an empty store. Cuts off a torn tail and makes the
   * rest durable. The log closes the store, unless this method throws.
   */
  public static RedoLog open(PageStore store) throws IOException {
    RedoLog log = new RedoLog(store);
    log.findEnd();
    return log;
  }

  private void findEnd() throws IOException {
    file.claim();
    long first = file.readMaster(0);
    long second = file.readMaster(1);
    redoPoint = Math.max(first, second);
    nextMaster = first <= second ? 0 : 1;
    long end = redoPoint;
    for (ByteBuffer record; (record = file.readFrame(end)) != null; ) {
      // After a failed force Linux serves bytes that it will never write, so write them again.
      ByteBuffer frame = LogFile.frame(record, end);
      file.write(frame, end);
      end += frame.limit();
    }
    store.truncate(end); // Whole records may lie past a torn one, and must never come back.
    store.force();
    currentLsn = end;
    durableLsn = end;
  }

  /** Passes on each durable record after the redo point. Holds no lock, so redo may use the pool. */
  public void replay(Redo redo) throws IOException {
    for (long lsn = redoPoint, end = durableLsn; lsn < end; ) {
      ByteBuffer record = readRecord(lsn);
      lsn += LogFile.HEADER_BYTES + record.remaining();
      redo.apply(lsn, record);
    }
  }

  /**
   * Adds what remains of a buffer as one record, and returns its LSN. Does no I/O, so it cannot
   * fail halfway through a change; the record stays on the heap until a flush.
   */
  public long append(ByteBuffer record) {
    if (!record.hasRemaining() || record.remaining() > LogFile.MAX_PAYLOAD_BYTES) {
      throw new IllegalArgumentException("A record has 1 to " + LogFile.MAX_PAYLOAD_BYTES
          + " bytes: length=" + record.remaining());
    }
    synchronized (tail) {
      long start = currentLsn;
      byte[] frame = new byte[LogFile.HEADER_BYTES + record.remaining()];
      LogFile.frame(record, start).get(frame);
      tail.writeBytes(frame);
      currentLsn = start + frame.length;
      return start + frame.length;
    }
  }

  @Override
  public long currentLsn() {
    return currentLsn;
  }

  @Override
  public long durableLsn() {
    return durableLsn;
  }

  /** Flushes all that was appended. After one failure the log must be opened again. */
  @Override
  public void flushTo(long lsn) throws IOException {
    if (lsn > currentLsn) {
      throw new IllegalArgumentException(
          "Only what was appended can be flushed: lsn=" + lsn + ", currentLsn=" + currentLsn);
    }
    flushLock.lock();
    try {
      if (lsn > durableLsn) {
        byte[] frames = takeTail();
        long start = durableLsn;
        writeAndForce(() -> file.write(ByteBuffer.wrap(frames), start));
        durableLsn = start + frames.length;
      }
    } finally {
      flushLock.unlock();
    }
  }

  /** Returns where {@link #replay} starts. */
  public long redoPoint() {
    return redoPoint;
  }

  /** Durably moves the start of redo forward to an LSN that a checkpoint returned. */
  public void setRedoPoint(long lsn) throws IOException {
    flushTo(lsn);
    flushLock.lock();
    try {
      if (lsn > redoPoint) {
        writeAndForce(() -> file.writeMaster(nextMaster, lsn));
        nextMaster ^= 1;
        redoPoint = lsn;
      }
    } finally {
      flushLock.unlock();
    }
  }

  /**
   * Flushes the log, and copies it from a redo point to an empty store, for a backup. Records keep their LSNs, so the
   * copy begins with a hole. The store is forced and left open.
   */
  public void copyTo(PageStore target, long from) throws IOException {
    flushTo(currentLsn);
    LogFile copy = new LogFile(target);
    copy.claim();
    long start = Math.max(from, LogFile.FIRST_RECORD);
    for (long lsn = start, end = durableLsn; lsn < end; ) {
      ByteBuffer frame = LogFile.frame(readRecord(lsn), lsn);
      copy.write(frame, lsn);
      lsn += frame.limit();
    }
    copy.writeMaster(0, start);
    target.force();
  }

  private ByteBuffer readRecord(long lsn) throws IOException {
    ByteBuffer record = file.readFrame(lsn);
    if (record == null) {
      throw new IOException(store + " is damaged at " + lsn + "; restore it from a backup");
    }
    return record;
  }

  /** Closes the store. Records that were not flushed are lost, as in a crash. */
  @Override
  public void close() throws IOException {
    store.close();
  }

  private byte[] takeTail() {
    synchronized (tail) {
      byte[] frames = tail.toByteArray();
      tail.reset();
      return frames;
    }
  }

  private interface Write {
    void run() throws IOException;
  }

  /** A force that follows a failed one proves nothing, so the first failure is final. */
  private void writeAndForce(Write write) throws IOException {
    if (failure != null) {
      throw new IOException(store + " has failed; open it again and recover", failure);
    }
    try {
      write.run();
      store.force();
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }
}
