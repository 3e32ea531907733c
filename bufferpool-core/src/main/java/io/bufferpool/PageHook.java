package io.bufferpool;

import io.bufferpool.internal.io.Crc32cHook;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Transforms or checks pages between their frames and their store, as checksums and encryption do.
 * A file with hooks is made of whole pages. A stored page of all zeros counts as new, and is not
 * shown to {@link #afterRead}, so hooks must not encode any other page as all zeros.
 *
 * <p>The pool calls a hook from any thread, concurrently, and under latches. It must survive
 * interrupts, never call the pool, and not keep the buffer, which is little-endian and one page long.
 */
public interface PageHook {
  /**
   * Returns a hook that keeps a checksum in the four bytes at an offset of each stored page: the
   * CRC32C of the page's number as 8 bytes, then of the rest of the page, all little-endian. The
   * number is covered so that a misplaced page is caught. Never blocks.
   *
   * @throws IllegalArgumentException if the offset is negative; one past the page is refused at open
   */
  static PageHook crc32c(int offset) {
    return new Crc32cHook(offset);
  }

  /**
   * Checks or decodes a page in place, before anyone can see it.
   *
   * @return false if it is damaged, which fails the access with a {@link CorruptPageException}
   * @throws IOException if it cannot tell; the access fails with that
   */
  boolean afterRead(long page, ByteBuffer bytes) throws IOException;

  /**
   * Changes a copy of a page on its way to the store.
   *
   * @throws IOException if it cannot; nothing is written, and the page stays dirty
   */
  void beforeWrite(long page, ByteBuffer copy) throws IOException;
}
