package io.bufferpool.lucene;

import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Appends bytes to a new file, a page at a time. It holds no page between calls, since Lucene may have more outputs
 * open than the pool has frames.
 */
final class PageStream extends OutputStream {
  private final PagedFile file;
  private final PageScan pages;
  private final Closeable closeFile;
  private final @Nullable Closeable merging;
  private final ByteBuffer tail;
  private boolean closed;

  /**
   * Takes over a handle.
   *
   * @param closeFile closes the handle, and is used if all the bytes were taken
   */
  PageStream(PagedFile file, Advice advice, Closeable closeFile) {
    this.file = file;
    this.pages = file.append(Long.MAX_VALUE, advice.ring());
    this.closeFile = closeFile;
    this.tail = ByteBuffer.allocate(file.pageSize());
    this.merging = advice.merge() ? Merges.enter() : null;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    int pageSize = tail.capacity();
    for (int done = 0, step; done < length; done += step) {
      step = Math.min(length - done, tail.remaining());
      if (step == pageSize) {
        append(bytes, offset + done);
      } else if (!tail.put(bytes, offset + done, step).hasRemaining()) {
        append(tail.array(), 0);
        tail.clear();
      }
    }
  }

  private void append(byte[] bytes, int offset) throws IOException {
    pages.next();
    try {
      pages.putBytes(0, bytes, offset, tail.capacity());
    } finally {
      pages.release();
    }
  }

  /** Lucene never closes a file twice, so one that cannot be written is given up, as a full disk would leave it. */
  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (merging) {
      pages.close();
      try (FileChannel channel = file.channel()) {
        channel.write(tail.flip(), file.size());
      }
      closeFile.close();
    } catch (IOException | RuntimeException e) {
      try {
        file.abandon();
      } catch (IOException closing) {
        e.addSuppressed(closing);
      }
      throw e;
    }
  }
}
