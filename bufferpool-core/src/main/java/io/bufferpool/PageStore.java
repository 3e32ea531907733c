package io.bufferpool;

import io.bufferpool.internal.io.FileStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * Where the bytes of a {@link PagedFile} live. Implement it to put the pool over something other than a local file.
 *
 * <p>The pool calls a store from any thread, concurrently, and under latches, but never twice at once for one page,
 * except for {@linkplain FileOptions#withNodeCopies copies on several nodes}. A store must survive interrupts, must not
 * call the pool, and must not keep a buffer that it was given. Any method may block.
 */
public interface PageStore extends Closeable {
  /**
   * Opens and locks a file, creating it if it is missing, as the pool itself does. Unlike a {@code
   * FileChannel} it is not closed by an interrupt, so it also suits an engine's log.
   *
   * @throws IOException if it cannot be opened, or is open elsewhere in this or another process
   */
  static PageStore open(Path path) throws IOException {
    return FileStore.open(path);
  }

  /**
   * Returns the length in bytes.
   *
   * @throws IOException if the store fails
   */
  long size() throws IOException;

  /**
   * Reads bytes from a position into what remains of a buffer, and advances the buffer. Bytes
   * below the length that were never written read as zeros.
   *
   * @return the count, at least 1 but possibly short; or -1 at or past the end
   * @throws IOException if the store fails
   */
  int read(ByteBuffer target, long position) throws IOException;

  /**
   * Writes what remains of a buffer at a position, growing the store if needed, and advances the
   * buffer.
   *
   * @return the count, at least 1 but possibly short
   * @throws IOException if the store fails
   */
  int write(ByteBuffer source, long position) throws IOException;

  /**
   * Tells whether the store can keep transfers in flight by itself, as an object store's client can. The pool
   * then starts them with {@link #readAsync} and {@link #writeAsync}, and needs no thread for each. A transfer
   * that the pool would only wait for still goes through {@link #read} or {@link #write}. The pool asks once.
   */
  default boolean isAsynchronous() {
    return false;
  }

  /**
   * Starts a {@link #read}, and returns without waiting for it. The store may use the buffer until the future
   * completes, which it must do in the end, from any thread. That thread then runs the file's hooks.
   *
   * @return the count, as {@link #read} gives it, or the failure
   */
  default CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    return CompletableFuture.failedFuture(
        new UnsupportedOperationException("An asynchronous store must implement readAsync"));
  }

  /** Starts a {@link #write}, as {@link #readAsync} starts a read. */
  default CompletableFuture<Integer> writeAsync(ByteBuffer source, long position) {
    return CompletableFuture.failedFuture(
        new UnsupportedOperationException("An asynchronous store must implement writeAsync"));
  }

  /**
   * Is called now and then while an asynchronous store has transfers in flight, on any thread. A store that gathers
   * requests can send them here, and one that has results ready can complete their futures. It must neither block nor
   * throw.
   */
  default void poll() {}

  /**
   * Makes every write and truncation that has returned durable.
   *
   * @throws IOException if they may be lost
   */
  void force() throws IOException;

  /**
   * Cuts the store to a length, if it is longer.
   *
   * @throws IOException if the store fails
   */
  void truncate(long size) throws IOException;

  /**
   * Removes the store durably, for {@link PagedFile#delete}. As with an unlinked file, its bytes
   * must stay usable until it is closed.
   *
   * @throws IOException if the store fails
   * @throws UnsupportedOperationException unless this is overridden
   */
  default void delete() throws IOException {
    throw new UnsupportedOperationException(
        this + " cannot be deleted; implement PageStore.delete, or use abandon()");
  }

  /**
   * Releases the store, without a force. Closing it again must do nothing.
   *
   * @throws IOException if the store fails
   */
  @Override
  void close() throws IOException;
}
