package io.bufferpool.internal.memory;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The 64 bytes, on a cache line of their own, that say what is in each frame. Hits do not touch
 * them.
 *
 * <pre>
 * 0         4           8      16       24                 64
 * | file id | next free | page |  LSN   | the {@link Field}s |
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

  /**
   * What sampling, reading ahead and eviction keep of a page. All start at 0, and anyone may write them at any time.
   */
  public enum Field {
    LOCAL_SAMPLES(24),
    REMOTE_SAMPLES(28),
    STREAK_NODE(32),
    STREAK(36),
    STREAK_START(40),
    NODE_CHANGES(44),
    IDLE_SINCE(48),
    /** Not 0 while a page that was loaded ahead is unused. It then tells when it was loaded. */
    AHEAD_SINCE(52),
    /** The place that a dirty page was given in its file's line of victims to write. */
    HANDED(56),
    /** What the evictor remembers of the page. */
    NOTE(60);

    private final int offset;

    Field(int offset) {
      this.offset = offset;
    }
  }

  private static final int VISITORS = 1024;

  /** Each thread's count has a cache line of its own. */
  private static final int STRIDE = 8;

  /**
   * Counts each thread's looks at descriptors, by its id, but only with assertions on. It lets a test prove that a call
   * does not scan the pool.
   */
  private static final AtomicLongArray VISITS = new AtomicLongArray(VISITORS * STRIDE);

  private final Frames frames;

  public Descriptors(Frames frames) {
    this.frames = frames;
  }

  /** Returns the file id in a descriptor, which {@link Span#descriptor} gave. */
  public int fileIdAt(long descriptor) {
    assert visit();
    return Memory.getInt(frames.memory(), descriptor + FILE);
  }

  public long pageAt(long descriptor) {
    return Memory.getLong(frames.memory(), descriptor + PAGE);
  }

  public int getAt(long descriptor, Field field) {
    return Memory.getInt(frames.memory(), descriptor + field.offset);
  }

  public void setAt(long descriptor, Field field, int value) {
    Memory.putInt(frames.memory(), descriptor + field.offset, value);
  }

  /** Says which page a frame is about to hold, and for which node. */
  public void assign(long address, int fileId, long page, int node) {
    Memory memory = frames.memory();
    long descriptor = of(address);
    Memory.putInt(memory, descriptor + FILE, fileId);
    Memory.putLong(memory, descriptor + PAGE, page);
    for (int field = PAGE + Long.BYTES; field < Layout.DESCRIPTOR_BYTES; field += Long.BYTES) {
      Memory.putLong(memory, descriptor + field, 0);
    }
    Memory.putInt(memory, descriptor + Field.STREAK_NODE.offset, node);
  }

  /** Trades the descriptors of two frames that the caller owns. */
  public void exchange(long first, long second) {
    DirectBuffers.exchange(
        frames.segmentOf(first),
        frames.memory().indexOf(of(first)),
        frames.segmentOf(second),
        frames.memory().indexOf(of(second)),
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
    return Memory.getLong(frames.memory(), of(address) + LSN);
  }

  /** Sets the LSN of a page that the caller holds exclusively. */
  public void setLsn(long address, long lsn) {
    Memory.putLong(frames.memory(), of(address) + LSN, lsn);
  }

  public int nextFree(long address) {
    return getInt(address, NEXT_FREE);
  }

  /** Marks a frame as empty, and links it to the next one of its free list. */
  public void free(long address, int nextFree) {
    putInt(address, FILE, NO_FILE);
    putInt(address, NEXT_FREE, nextFree);
  }

  /** Returns a count that rises with each of the calling thread's looks at a descriptor, if assertions are on. */
  public static long visits() {
    return VISITS.get(visitor());
  }

  private static int visitor() {
    return (int) (Thread.currentThread().getId() % VISITORS) * STRIDE;
  }

  /** An atomic addition would be a fence, which could hide a race from the tests. */
  private static boolean visit() {
    int visitor = visitor();
    VISITS.setPlain(visitor, VISITS.getPlain(visitor) + 1);
    return true;
  }

  private int getInt(long address, int field) {
    return Memory.getInt(frames.memory(), of(address) + field);
  }

  private void putInt(long address, int field, int value) {
    Memory.putInt(frames.memory(), of(address) + field, value);
  }

  private long of(long address) {
    assert visit();
    return frames.spanOf(address).descriptor(address);
  }
}
