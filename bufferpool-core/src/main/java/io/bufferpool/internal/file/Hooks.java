package io.bufferpool.internal.file;

import io.bufferpool.CorruptPageException;
import io.bufferpool.PageHook;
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
    if (isAllZero(bytes)) {
      return;
    }
    for (int hook = hooks.size() - 1; hook >= 0; hook--) {
      if (!hooks.get(hook).afterRead(page, view(bytes, 0))) {
        throw new CorruptPageException(file.toString(), page);
      }
    }
  }

  public void beforeWrite(long firstPage, ByteBuffer pages) throws IOException {
    for (int index = 0; !hooks.isEmpty() && index < pages.limit() / pageSize; index++) {
      for (PageHook hook : hooks) {
        hook.beforeWrite(firstPage + index, view(pages, index));
      }
    }
  }

  private ByteBuffer view(ByteBuffer pages, int index) {
    return pages.slice(index * pageSize, pageSize).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static boolean isAllZero(ByteBuffer page) {
    for (int offset = 0; offset < page.limit(); offset += Long.BYTES) {
      if (page.getLong(offset) != 0) {
        return false;
      }
    }
    return true;
  }
}
