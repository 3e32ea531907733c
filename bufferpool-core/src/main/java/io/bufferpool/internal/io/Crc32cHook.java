package io.bufferpool.internal.io;

import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/** The checksum of {@link PageHook#crc32c}. Stored files depend on every detail of it. */
public record Crc32cHook(int offset) implements PageHook {
  private static final int SMALLEST_PAGE = 512;
  private static final int LARGEST_PAGE = 1 << 20;

  public Crc32cHook {
    if (offset < 0) {
      throw new IllegalArgumentException(
          "A checksum's offset must not be negative: offset=" + offset);
    }
  }

  /** Throws unless the checksum fits in a page. */
  public void checkFits(int pageSize) {
    if (offset > pageSize - Integer.BYTES) {
      throw new IllegalArgumentException("A checksum's 4 bytes must lie within the page: offset="
          + offset + ", pageSize=" + pageSize + ". Use a lower offset");
    }
  }

  /** Throws if a page's LSN would overlap the checksum. */
  public void checkClearOf(OptionalInt lsnOffset) {
    if (lsnOffset.isPresent()
        && lsnOffset.getAsInt() - Integer.BYTES < offset
        && offset - Long.BYTES < lsnOffset.getAsInt()) {
      throw new IllegalArgumentException(
          "An LSN's 8 bytes must not overlap the checksum's 4: lsnAt=" + lsnOffset.getAsInt()
              + ", checksum at " + offset + ". Move one of them");
    }
  }

  @Override
  public boolean afterRead(long page, ByteBuffer bytes) {
    return bytes.getInt(offset) == checksum(page, bytes);
  }

  @Override
  public void beforeWrite(long page, ByteBuffer copy) {
    copy.putInt(offset, checksum(page, copy));
  }

  private int checksum(long page, ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, page));
    crc.update(bytes.slice(0, offset));
    crc.update(bytes.slice(offset + Integer.BYTES, bytes.limit() - offset - Integer.BYTES));
    return (int) crc.getValue();
  }

  /**
   * Throws if a store's checksums show that it was written with another page size. A few pages are tried at each size,
   * since any of them may be torn or empty.
   */
  public void checkPageSize(PageStore store, long length, int pageSize) throws IOException {
    if (length == 0 || fits(store, length, pageSize)) {
      return;
    }
    for (int size = SMALLEST_PAGE; size <= Math.min(LARGEST_PAGE, length); size *= 2) {
      if (size != pageSize && offset <= size - Integer.BYTES && fits(store, length, size)) {
        throw new IOException(
            store + " has checksummed pages of " + size + " bytes, but the pool has" + " pageSize="
                + pageSize + ". Build the pool with pageSize(" + size + ")");
      }
    }
  }

  /** Tries the first page, the last, and some between that lie ever further apart. */
  private boolean fits(PageStore store, long length, int size) throws IOException {
    long last = length / size - 1;
    for (long page = 0;
        page <= last;
        page = page == last ? last + 1 : Math.min(last, 1 + page * 3 / 2)) {
      if (afterRead(page, Stores.read(store, page * size, size).order(ByteOrder.LITTLE_ENDIAN))) {
        return true;
      }
    }
    return false;
  }
}
