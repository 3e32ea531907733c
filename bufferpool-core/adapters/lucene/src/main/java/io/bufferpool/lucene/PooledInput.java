package io.bufferpool.lucene;

import io.bufferpool.ByteReader;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.BitUtil;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A file, or a slice of one. Each clone has a reader of its own, which holds nothing, since Lucene never closes
 * clones. Small reads that move forward come from a window on the heap, so that a page is validated once for many of
 * them. The window cannot go stale, because Lucene writes each file once. All positions count from the slice's start.
 *
 * <p>Public methods with no {@code @Override} are Lucene 10's. {@code OverridesTest} checks their signatures.
 */
final class PooledInput extends IndexInput implements RandomAccessInput {
  /** After a jump it copies little, since a lookup reads little. Each further copy is longer. */
  private static final int FIRST_FILL = 64;

  private static final int GROWTH = 4;
  private static final int MAX_FILL = 1024;

  /** A read that begins at most this many bytes after the mark is moving forward. */
  private static final int MAX_GAP = 1024;

  /**
   * After a read by position that jumps, so many go straight to the pool. Only the next is compared with the mark,
   * because a test of each would be predicted badly.
   */
  private static final int DIRECT_READS = 16;

  private static final byte[] NO_BYTES = {};

  private final PagedFile file;
  private final long start;
  private final long length;
  private Ring ring;

  /** Is made at the first read, because many clones never read, and only then is the reading thread known. */
  private @Nullable ByteReader reader;

  /** The input that closes the handle, which may be this one. */
  private final PooledInput owner;

  private final Closeable handle;

  /** Is also read on the owner, so that no clone serves its window after the file is closed. */
  private boolean closed;

  private long position;

  /** A copy of {@code filled} bytes from {@code windowStart} on. */
  private byte[] window = NO_BYTES;

  private long windowStart;
  private int filled;
  private int fillBytes = FIRST_FILL;

  /** The end of the last fill, or the last read by position that jumped, whichever came later. */
  private long mark = Long.MIN_VALUE / 2;

  /** How many more reads by position go straight to the pool. */
  private int directReads;

  private PooledInput(
      String description,
      PagedFile file,
      Closeable handle,
      long start,
      long length,
      Ring ring,
      @Nullable PooledInput owner) {
    super(description);
    this.file = file;
    this.handle = handle;
    this.start = start;
    this.length = length;
    this.ring = ring;
    this.owner = owner == null ? this : owner;
  }

  /** Returns an input on a whole file. It takes over the handle, also if it fails. */
  static PooledInput open(String description, PagedFile file, Closeable handle, Advice advice) {
    try {
      if (advice.preload()) {
        file.prefetch(0, file.pageCount());
      }
      return new PooledInput(
          description, file, handle, 0, file.size(), advice.ring(), /* owner= */ null);
    } catch (RuntimeException | Error e) {
      IOUtils.closeWhileHandlingException(handle);
      throw e;
    }
  }

  private ByteReader reader() {
    ByteReader made = reader;
    return made != null ? made : newReader();
  }

  private ByteReader newReader() {
    checkOpen();
    reader = file.reader(Merges.includeCaller() ? Ring.ALWAYS : ring);
    return reader;
  }

  @Override
  public byte readByte() throws IOException {
    int index = take(Byte.BYTES);
    return window[index];
  }

  @Override
  public byte readByte(long offset) throws IOException {
    int index = directReads > 0 ? -1 : find(offset, Byte.BYTES);
    if (index >= 0) {
      return window[index];
    }
    try {
      directReads--;
      return reader().getByte(locate(offset, Byte.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public short readShort() throws IOException {
    int index = take(Short.BYTES);
    return shortAt(index);
  }

  @Override
  public short readShort(long offset) throws IOException {
    int index = directReads > 0 ? -1 : find(offset, Short.BYTES);
    if (index >= 0) {
      return shortAt(index);
    }
    try {
      directReads--;
      return reader().getShort(locate(offset, Short.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public int readInt() throws IOException {
    return intAt(take(Integer.BYTES));
  }

  @Override
  public int readInt(long offset) throws IOException {
    int index = directReads > 0 ? -1 : find(offset, Integer.BYTES);
    if (index >= 0) {
      return intAt(index);
    }
    try {
      directReads--;
      return reader().getInt(locate(offset, Integer.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public long readLong() throws IOException {
    return longAt(take(Long.BYTES));
  }

  @Override
  public long readLong(long offset) throws IOException {
    int index = directReads > 0 ? -1 : find(offset, Long.BYTES);
    if (index >= 0) {
      return longAt(index);
    }
    try {
      directReads--;
      return reader().getLong(locate(offset, Long.BYTES));
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  private short shortAt(int index) {
    return (short) BitUtil.VH_LE_SHORT.get(window, index);
  }

  private int intAt(int index) {
    return (int) BitUtil.VH_LE_INT.get(window, index);
  }

  private long longAt(int index) {
    return (long) BitUtil.VH_LE_LONG.get(window, index);
  }

  @Override
  public void readBytes(byte[] target, int offset, int count) throws IOException {
    if (count >= 0 && count <= FIRST_FILL) {
      int index = take(count);
      System.arraycopy(window, index, target, offset, count);
    } else {
      readBytes(position, target, offset, count);
      position += count;
    }
  }

  @SuppressWarnings("MissingOverride")
  public void readBytes(long from, byte[] target, int offset, int count) throws IOException {
    long index = from - windowStart;
    if (isInWindow(index, count)) {
      System.arraycopy(window, (int) index, target, offset, count);
    } else {
      copy(from, target, offset, count);
    }
  }

  private void copy(long from, byte[] target, int offset, int count) throws IOException {
    try {
      reader().getBytes(locate(from, count), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  @Override
  public void readInts(int[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Integer.BYTES;
    try {
      reader().getInts(locate(position, bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    position += bytes;
  }

  @Override
  public void readLongs(long[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Long.BYTES;
    try {
      reader().getLongs(locate(position, bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    position += bytes;
  }

  @Override
  public void readFloats(float[] target, int offset, int count) throws IOException {
    long bytes = (long) count * Float.BYTES;
    try {
      reader().getFloats(locate(position, bytes), target, offset, count);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
    position += bytes;
  }

  private boolean isInWindow(long index, int bytes) {
    return index >= 0 && index <= filled - bytes && !owner.closed;
  }

  /** Moves past the next few bytes, and returns where they are in the window. */
  private int take(int bytes) throws IOException {
    long index = position - windowStart;
    if (!isInWindow(index, bytes)) {
      fillNext(bytes);
      index = 0;
    }
    position += bytes;
    return (int) index;
  }

  private void fillNext(int needed) throws IOException {
    boolean grows = filled > 0 && isMovingForward(position);
    fill(position, needed, grows ? Math.min(GROWTH * fillBytes, MAX_FILL) : FIRST_FILL);
  }

  /** Returns where a read by position is in the window, which follows it forward, or -1 if it has jumped. */
  private int find(long offset, int bytes) throws IOException {
    long index = offset - windowStart;
    return isInWindow(index, bytes) ? (int) index : follow(offset, bytes);
  }

  private int follow(long offset, int bytes) throws IOException {
    if (isMovingForward(offset)) {
      fill(offset, bytes, MAX_FILL);
      return 0;
    }
    mark = offset;
    directReads = DIRECT_READS;
    return -1;
  }

  /** A read may also begin a little before the mark, when the window has only its first bytes. */
  private boolean isMovingForward(long offset) {
    return offset - mark >= -FIRST_FILL && offset - mark <= MAX_GAP;
  }

  /** Fills the window from a position. It enters a further page only for bytes that are needed. */
  private void fill(long from, int needed, int wanted) throws IOException {
    long leftInPage = file.pageSize() - (locate(from, needed) & (file.pageSize() - 1));
    int bytes = (int) Math.max(needed, Math.min(wanted, Math.min(leftInPage, length - from)));
    if (window.length < wanted) {
      window = new byte[wanted];
    }
    filled = 0;
    copy(from, window, 0, bytes);
    windowStart = from;
    filled = bytes;
    fillBytes = wanted;
    mark = from + bytes;
    directReads = 0;
  }

  /** Checks that some bytes lie in the slice, and returns where they are in the file. */
  private long locate(long offset, long bytes) throws EOFException {
    if (offset < 0 || offset > length - bytes) {
      throw outside(offset);
    }
    return start + offset;
  }

  @Override
  public long getFilePointer() {
    return position;
  }

  @Override
  public void seek(long offset) throws IOException {
    locate(offset, 0);
    position = offset;
  }

  @Override
  public long length() {
    return length;
  }

  /** Starts loading the pages of a range that are not cached. */
  public void prefetch(long offset, long count) {
    Objects.checkFromIndexSize(offset, count, length);
    try {
      long first = firstAbsent(offset, count);
      if (first >= 0) {
        file.prefetch(first, pageOf(offset + count - 1) + 1);
      }
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  /** Tells whether the pool has every page of this input. */
  public Optional<Boolean> isLoaded() {
    try {
      return Optional.of(firstAbsent(0, length) < 0);
    } catch (IllegalStateException e) {
      throw closed(e);
    }
  }

  private long firstAbsent(long offset, long count) {
    for (long page = pageOf(offset); count > 0 && page <= pageOf(offset + count - 1); page++) {
      if (file.nodeOf(page) < 0) {
        return page;
      }
    }
    return -1;
  }

  private long pageOf(long offset) {
    return (start + offset) >> Integer.numberOfTrailingZeros(file.pageSize());
  }

  /** Follows new advice from the next read on. */
  public void updateIOContext(IOContext context) {
    checkOpen();
    ring = Advice.of(context).ring();
    closeReader();
  }

  @Override
  public PooledInput clone() {
    checkOpen();
    PooledInput copy = (PooledInput) super.clone();
    copy.window = NO_BYTES;
    copy.filled = 0;
    copy.reader = null;
    return copy;
  }

  @Override
  public PooledInput slice(String description, long offset, long count) {
    return slice(description, offset, count, ring);
  }

  /** Makes a slice with advice of its own, as the parts of a compound file have. */
  public IndexInput slice(String description, long offset, long count, IOContext context) {
    return slice(description, offset, count, Advice.of(context).ring());
  }

  private PooledInput slice(@Nullable String description, long offset, long count, Ring choice) {
    checkOpen();
    if (offset < 0 || count < 0 || count > length - offset) {
      throw new IllegalArgumentException("slice() " + description + " is out of bounds: offset="
          + offset + ", length=" + count + ", fileLength=" + length + ": " + this);
    }
    return new PooledInput(
        getFullSliceDescription(description), file, handle, start + offset, count, choice, owner);
  }

  /** Gives the slice no description of its own, because a search makes many and would build a string for each. */
  @Override
  public RandomAccessInput randomAccessSlice(long offset, long count) {
    return slice(null, offset, count, ring);
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() throws IOException {
    closed = true;
    filled = 0;
    closeReader();
    if (owner == this) {
      handle.close();
    }
  }

  private void closeReader() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private void checkOpen() {
    if (closed || owner.closed) {
      throw new AlreadyClosedException("Already closed: " + this);
    }
  }

  private EOFException outside(long offset) {
    if (offset < 0) {
      throw new IllegalArgumentException(
          "A position must not be negative: position=" + offset + ": " + this);
    }
    return new EOFException("read past EOF: position=" + offset + ": " + this);
  }

  private AlreadyClosedException closed(IllegalStateException cause) {
    return cause instanceof AlreadyClosedException own
        ? own
        : new AlreadyClosedException("Already closed: " + this, cause);
  }
}
