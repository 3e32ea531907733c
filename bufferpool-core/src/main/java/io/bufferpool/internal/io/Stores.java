package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Whole transfers between a store and a buffer, for the few that are not of cached pages. */
public final class Stores {
  private Stores() {}

  /** Returns so many bytes from a position, with zeros past the store's end. */
  public static ByteBuffer read(PageStore store, long position, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    for (int count = 1; bytes.hasRemaining() && count > 0; ) {
      count = store.read(bytes, position + bytes.position());
    }
    return bytes.clear();
  }

  /** Writes what remains of a buffer, without advancing it. */
  public static void write(PageStore store, ByteBuffer bytes, long position) throws IOException {
    for (ByteBuffer rest = bytes.slice(); rest.hasRemaining(); ) {
      int before = rest.position();
      int count = store.write(rest, position + before);
      if (count <= 0 || count != rest.position() - before) {
        throw new IOException(
            "PageStore.write must move at least one byte and advance the buffer by as many: returned="
                + count + ", store=" + store);
      }
    }
  }
}
