package io.bufferpool.internal.memory;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The 64 bytes, on a cache line of their own, that say what is in each frame. Hits do not touch
 * them.
 *
 * <pre>
 * 0         4           8      16       24                 56       64
 * | file id | next free | page |  LSN   | the {@link Field}s | unused |
 * </pre>
 *
 * <p>The file id and page are written by whoever owns the frame, before it is installed. To anyone
 * else they are a hint, which is true if that page's entry has this frame's address.
 */
public final class Descriptors {
  /** The file id of a frame that holds no page. */
  public static final int NO_FILE = 0;

  private static final int FILE = 0;
  private static final int NEXT_FREE = 4;
  private static final int PAGE = 8;
  private static final int LSN = 16;

  /** What sampling and reading ahead keep of a page. All start at 0, and anyone may write them at any time. */
  public enum Field {
    LOCAL_SAMPLES(24),
    REMOTE_SAMPLES(28),
    STREAK_NODE(32),
    STREAK(36),
    STREAK_START(40),
    NODE_CHANGES(44),
    IDLE_SINCE(48),
    /** Not 0 while a page that was loaded ahead is unused. It then tells when it was loaded. */
    AHEAD_SINCE(52);

    private final int offset;

    Field(int offset) {
      this.offset = offset;
    }
  }

  private static final VarHandle INTS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** Counts each thread's looks at descriptors, by its id, but only with assertions on. It lets a test prove that a call does not scan the pool. */
  private static final AtomicLongArray VISITS = new AtomicLongArray(1024);

  private final Frames frames;

  public Descriptors(Frames frames) {
    this.frames = frames;
  }

  public int fileId(long address) {
    return getInt(address, FILE);
  }

  public long page(long address) {
    return getLong(address, PAGE);
  }

  /** Says which page a frame is about to hold. */
  public void assign(long address, int fileId, long page) {
    ByteBuffer segment = frames.segmentOf(address);
    int offset = offset(address);
    INTS.set(segment, offset + FILE, fileId);
    LONGS.set(segment, offset + PAGE, page);
    for (int field = PAGE + Long.BYTES; field < Layout.DESCRIPTOR_BYTES; field += Long.BYTES) {
      LONGS.set(segment, offset + field, 0L);
    }
  }

  /** Trades the descriptors of two frames that the caller owns. */
  public void exchange(long first, long second) {
    DirectBuffers.exchange(
        frames.segmentOf(first),
        offset(first),
        frames.segmentOf(second),
        offset(second),
        Layout.DESCRIPTOR_BYTES);
  }

  public int get(long address, Field field) {
    return getInt(address, field.offset);
  }

  public void set(long address, Field field, int value) {
    putInt(address, field.offset, value);
  }

  /** Returns the greatest LSN that a frame's page has had since it was loaded, or 0. */
  public long lsn(long address) {
    return getLong(address, LSN);
  }

  /** Sets the LSN of a page that the caller holds exclusively. */
  public void setLsn(long address, long lsn) {
    LONGS.set(frames.segmentOf(address), offset(address) + LSN, lsn);
  }

  public int nextFree(long address) {
    return getInt(address, NEXT_FREE);
  }

  /** Marks a frame as empty, and links it to the next one of its free list. */
  public void free(long address, int nextFree) {
    putInt(address, FILE, NO_FILE);
    putInt(address, NEXT_FREE, nextFree);
  }

  private int getInt(long address, int field) {
    return (int) INTS.get(frames.segmentOf(address), offset(address) + field);
  }

  private void putInt(long address, int field, int value) {
    INTS.set(frames.segmentOf(address), offset(address) + field, value);
  }

  private long getLong(long address, int field) {
    return (long) LONGS.get(frames.segmentOf(address), offset(address) + field);
  }

  /** Returns a count that rises with each of the calling thread's looks at a descriptor, if assertions are on. */
  public static long visits() {
    return VISITS.get(visitor());
  }

  private static int visitor() {
    return (int) (Thread.currentThread().getId() % VISITS.length());
  }

  private int offset(long address) {
    assert VISITS.incrementAndGet(visitor()) > 0;
    return frames.descriptorOffset(address);
  }
}
