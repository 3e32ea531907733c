package io.bufferpool.internal.io;

import io.bufferpool.PageHook;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/** The checksum of {@link PageHook#crc32c}. Stored files depend on every detail of it. */
public record Crc32cHook(int offset) implements PageHook {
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
}
