package io.bufferpool.internal.file;

import io.bufferpool.CorruptPageException;
import io.bufferpool.PageHook;
import io.bufferpool.internal.io.Crc32cHook;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Runs a file's hooks over buffers of whole pages: in order before a write, in reverse after a read. */
public final class Hooks {
  private final List<PageHook> hooks;
  private final int pageSize;

  Hooks(List<PageHook> hooks, int pageSize) {
    this.hooks = hooks;
    this.pageSize = pageSize;
  }

  public boolean isEmpty() {
    return hooks.isEmpty();
  }

  /** Checks or decodes one page that has just been read. */
  public void afterRead(CachedFile file, long page, ByteBuffer bytes) throws IOException {
    if (!accepts(page, bytes)) {
      throw new CorruptPageException(file.toString(), page);
    }
  }

  /** As {@link #afterRead}, but it tells whether the page is sound. */
  public boolean accepts(long page, ByteBuffer bytes) throws IOException {
    if (isAllZero(bytes)) {
      return true;
    }
    for (int hook = hooks.size() - 1; hook >= 0; hook--) {
      if (!hooks.get(hook).afterRead(page, view(bytes, 0))) {
        return false;
      }
    }
    return true;
  }

  public void beforeWrite(long firstPage, ByteBuffer pages) throws IOException {
    for (int index = 0; !hooks.isEmpty() && index < pages.limit() / pageSize; index++) {
      for (PageHook hook : hooks) {
        hook.beforeWrite(firstPage + index, view(pages, index));
      }
    }
  }

  /**
   * Tells whether the hooks would notice a torn page. A cipher alone would not, so hooks of the user's are shown two
   * made-up pages and a mix of them. The page's number is one that no real page has, in case a hook keeps notes by
   * number.
   *
   * @throws IOException if it cannot tell
   */
  public boolean noticeTears() throws IOException {
    if (hooks.isEmpty() || hooks.stream().anyMatch(Crc32cHook.class::isInstance)) {
      return !hooks.isEmpty();
    }
    long page = Long.MAX_VALUE / pageSize;
    ByteBuffer one = ByteBuffer.allocate(pageSize);
    ByteBuffer other = ByteBuffer.allocate(pageSize);
    one.put(pageSize / 4, (byte) 1).put(3 * pageSize / 4, (byte) 2);
    other.put(pageSize / 4, (byte) 3).put(3 * pageSize / 4, (byte) 7);
    Exception cause = null;
    try {
      beforeWrite(page, one);
      beforeWrite(page, other);
      boolean noticed =
          !acceptsQuietly(page, one.put(pageSize / 2, other, pageSize / 2, pageSize / 2));
      if (!noticed || accepts(page, other)) {
        return noticed;
      }
    } catch (IOException | RuntimeException e) {
      cause = e;
    }
    throw new IOException(
        "Double-write cannot tell whether the file's hooks notice a torn page, because they "
            + (cause == null ? "refuse a made-up page that they wrote" : "threw " + cause)
            + ". Open the file when they are ready, or add PageHook.crc32c",
        cause);
  }

  /** A hook may also throw at a damaged page, as a cipher with a tag does. */
  public boolean acceptsQuietly(long page, ByteBuffer bytes) {
    try {
      return accepts(page, bytes);
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private ByteBuffer view(ByteBuffer pages, int index) {
    return pages.slice(index * pageSize, pageSize).order(ByteOrder.LITTLE_ENDIAN);
  }

  public static boolean isAllZero(ByteBuffer page) {
    for (int offset = 0; offset < page.limit(); offset += Long.BYTES) {
      if (page.getLong(offset) != 0) {
        return false;
      }
    }
    return true;
  }
}
