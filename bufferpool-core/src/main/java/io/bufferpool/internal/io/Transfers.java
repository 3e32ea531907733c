package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import io.bufferpool.internal.memory.DirectBuffers;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Repeats a store's short reads and writes until they are whole. */
public final class Transfers {
  private Transfers() {}

  /** Fills what remains of a buffer, with zeros for whatever lies past the store's end. */
  public static void readFully(PageStore store, ByteBuffer target, long position)
      throws IOException {
    int start = target.position();
    while (target.hasRemaining()) {
      int before = target.position();
      int count = store.read(target, position + before - start);
      if (count < 0) {
        DirectBuffers.zero(target, target.position(), target.remaining());
        return;
      }
      checkProgress("read", count, target.position() - before, position);
    }
  }

  /** Writes all that remains of a buffer. */
  public static void writeFully(PageStore store, ByteBuffer source, long position)
      throws IOException {
    int start = source.position();
    while (source.hasRemaining()) {
      int before = source.position();
      int count = store.write(source, position + before - start);
      checkProgress("write", count, source.position() - before, position);
    }
  }

  private static void checkProgress(String call, int count, int advanced, long position)
      throws IOException {
    if (count <= 0 || count != advanced) {
      throw new IOException(
          "PageStore." + call + " must move at least one byte and advance the buffer by as many:"
              + " returned=" + count + ", advanced=" + advanced + ", position=" + position);
    }
  }
}
