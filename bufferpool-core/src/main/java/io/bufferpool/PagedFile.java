package io.bufferpool;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A handle on a file whose pages are cached in a pool. Page {@code n} is the bytes from {@code n *
 * pageSize}; the pool adds no header.
 *
 * <p>All methods are thread-safe. Those that reach pages throw {@link IllegalStateException} once
 * the handle is closed, and those that change it do so if it is read-only. Only the library
 * implements this interface, and later releases may add methods.
 */
public interface PagedFile extends Closeable {
  /** Returns a cursor that is on no page. Reusing one avoids all allocation. Never blocks. */
  PageCursor cursor();

  /**
   * Returns a reader by byte position. Never blocks.
   *
   * @param ring {@link Ring#ALWAYS} for data that is read once: while the reader moves forward it then goes through a
   *     ring, and reads ahead. If it jumps about or reads pages again, or with any other choice, its accesses are
   *     ordinary ones
   */
  ByteReader reader(Ring ring);

  /**
   * Returns a new cursor that holds a page shared. Blocks as {@link PageCursor#read} does.
   *
   * @throws IOException as {@link PageCursor#read} does
   */
  PageCursor read(long page) throws IOException;

  /**
   * Returns a new cursor that holds a page exclusively. Blocks as {@link PageCursor#write} does.
   *
   * @throws IOException as {@link PageCursor#write} does
   */
  PageCursor write(long page) throws IOException;

  /**
   * Adds a zeroed, dirty page at the end, and returns a new cursor that holds it exclusively.
   * Blocks until a frame is free.
   *
   * @throws IOException if no frame can be freed; the file has then not grown
   */
  PageCursor allocate() throws IOException;

  /** As {@link #scan(long, long, Ring)} with {@link Ring#AUTO}. */
  PageScan scan(long from, long to);

  /**
   * Returns a scan that holds each page from {@code from} up to but not including {@code to} shared.
   * Never blocks.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= pageCount()}
   */
  PageScan scan(long from, long to, Ring ring);

  /**
   * Returns a scan that holds each of some pages shared, in the given order, and reads those to come while the
   * caller works. A page may be listed more than once. As with {@link Ring#AUTO}, a list longer than a quarter
   * of the pool goes through a ring. The array is copied. Never blocks.
   *
   * @throws IndexOutOfBoundsException if a page is outside the file
   */
  PageScan scan(long[] pages);

  /**
   * As {@link #scan(long, long, Ring)}, but it holds each page exclusively. A ring writes its
   * changed pages out as it reuses their frames.
   */
  PageScan scanForWrite(long from, long to, Ring ring);

  /**
   * Returns a scan of a range that several workers can share. It looks at each cached page of the range, and waits for
   * none.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= pageCount()}
   */
  ParallelScan parallelScan(long from, long to);

  /**
   * Returns a scan for bulk loading: each of its steps adds a page as {@link #allocate} does. Never
   * blocks.
   *
   * @param pages the most steps that it will take; the file grows only by those that it does take
   * @throws IllegalArgumentException if that is negative
   */
  PageScan append(long pages, Ring ring);

  /**
   * Starts loading a range of pages in the background, at most the pool's size. Never blocks. The evictor spares the
   * pages until they are used, or until new pages have filled most of the pool. It is a hint: failures are ignored, and
   * a busy pool may drop it.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= pageCount()}
   */
  void prefetch(long from, long to);

  /**
   * As {@link #prefetch(long, long)}, for pages in any order.
   *
   * @throws IndexOutOfBoundsException if one is outside the file
   */
  void prefetch(long[] pages);

  /**
   * Loads pages in the background, as {@link #prefetch(long[])} does, but drops none and tells when it is over.
   * The array is copied. Never blocks.
   *
   * @return a future that completes once each page has been resident. If a page cannot be loaded, or the file
   *     closes, it completes exceptionally, after the other pages have been tried. Its callbacks run under no
   *     latch, and may call the pool
   * @throws IndexOutOfBoundsException if a page is outside the file
   */
  CompletableFuture<Void> load(long[] pages);

  /**
   * Loads the file from its start, up to the pool's size, as pages worth keeping. Blocks on I/O.
   * Pages that are cached already stay as and where they are. In a full pool the evictor may
   * give up some of them for the later ones.
   *
   * @param placement where these pages go, unless the file has a fixed node
   * @return how many pages it loaded
   * @throws IOException if the store fails
   */
  long prewarm(Placement placement) throws IOException;

  /**
   * Hints that a page will not be needed again: its frame is freed now if it is clean and unheld,
   * and else the page is made the evictor's first choice, unless it is held exclusively. Loses no
   * change. Never blocks.
   *
   * @throws IndexOutOfBoundsException if it is outside the file
   */
  void dontNeed(long page);

  /**
   * Keeps the pages from {@code from} up to but not including {@code to} resident once they are loaded. They are not
   * held, so they can be changed, flushed and migrated. It loads nothing, and lasts until {@link #unkeep}, a truncation
   * or the file's close. Never blocks.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= pageCount()}
   * @throws IllegalArgumentException if kept pages and groups' minimums together would pass seven eighths of the pool,
   *     or the pages would pass their group's maximum
   */
  void keep(long from, long to);

  /**
   * Lets a range of pages be evicted again. Never blocks.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= pageCount()}
   */
  void unkeep(long from, long to);

  /** Returns the id of the node whose partition has a page, or -1 if the page is not cached. Never blocks. */
  int nodeOf(long page);

  /** Returns the number of pages, a partial last one included. Never blocks. */
  long pageCount();

  /** Returns the length in bytes, with changes that are not yet written. Never blocks. */
  long size();

  /** Returns the size of a page in bytes. Never blocks. */
  int pageSize();

  /** Returns how many of its pages are cached. Never blocks. */
  long residentPages();

  /** Counts this file's cached pages by the node of their partition. Waits for no page. */
  Map<Integer, Long> residentPagesByNode();

  /** Returns a snapshot of this file's counters since it was opened. Never blocks. */
  FileStats stats();

  /**
   * Makes every change that was released before the call durable. Blocks on I/O and on pages that are held exclusively,
   * so the caller must hold none of this file's in that way.
   *
   * @throws PoolTimeoutException if a page is still held exclusively at the timeout
   * @throws IOException if the store fails; pages that were not written stay dirty. Also, once, if a background write
   *     has failed since the last flush. A failed force fails the file for good, and so does a
   *     {@link FileChangedException}
   */
  void flush() throws IOException;

  /**
   * Copies the file to a store in its stored form, with the hooks applied, beside running writers. Each page is whole,
   * and has every change that was released before the call. Redo from a {@linkplain BufferPool#redoLsn redo point} that
   * was taken before the call makes the copy consistent. The pages go through a ring. The target is cut to the copy's
   * length, forced and left open. Blocks on I/O, on the log and on pages that are held exclusively.
   *
   * @throws IOException if the file, the log or the target fails; the copy is then of no use
   * @throws IllegalArgumentException if the target is open in this pool
   */
  void copyTo(PageStore target) throws IOException;

  /**
   * Returns a new channel over the cached pages, with a position of its own. Blocks only on a
   * close, delete or rename of the file, and throws {@link IllegalStateException} at the timeout.
   *
   * <p><b>Unlike a real file's, its writes do not outlive the process until {@code force}</b> or a
   * flush, unless the file was opened {@linkplain FileOptions#withWriteThrough write-through}. It
   * holds no page between calls, so a transfer across pages is not atomic, and its pages may reach
   * the store in any order. Interrupts do not close it, its locks are within this process, and it
   * cannot {@code map}. Closing it leaves the file open. It closes with this handle, but outlives
   * {@link #delete}. A file that is logged or has hooks refuses its writes.
   */
  FileChannel channel();

  /**
   * Cuts the file to a length in bytes, if it is longer, and drops the pages past it with their
   * changes. Makes new holds there wait, and blocks on present ones, on the log and on I/O. If the store
   * does not reach the cut yet, it first takes the new last page exclusively and writes it. It is
   * durable after the next flush or checkpoint.
   *
   * @throws IllegalArgumentException if the length is negative, or is not of whole pages in a file
   *     that is logged or has hooks
   * @throws PoolTimeoutException if a page is still held at the timeout
   * @throws IOException if the store fails. In both cases nothing has changed
   */
  void truncate(long size) throws IOException;

  /**
   * As {@link #truncate(long)}, but it first has the logger append the cut's record. No checkpoint passes that record
   * before the cut is durable. The logger is not called if the file is no longer than that, or if the call fails
   * sooner.
   *
   * @throws IOException as that does, or if the logger does. If the cut fails after it was logged, the file fails for
   *     good
   */
  void truncate(long size, Logger logger) throws IOException;

  /**
   * Drops a page that the engine has freed, with any changes that are not yet written. It then
   * reads as it was last written, or as zeros. Blocks on its holds and its I/O.
   *
   * @throws IndexOutOfBoundsException if it is outside the file
   * @throws IOException if it is still held at the timeout, or the store fails
   */
  void discard(long page) throws IOException;

  /**
   * Flushes the file and then gives it a new name, atomically and durably, in place of any file that
   * has that name. Its pages and handles stay. Blocks as {@link #flush} does.
   *
   * @throws IOException if the flush or the move fails, or the target is itself open
   * @throws UnsupportedOperationException if it was not opened by path
   */
  void rename(Path target) throws IOException;

  /**
   * Deletes the file durably, drops its pages and closes all its handles. Refuses new holds, and
   * blocks on present ones, on the log and on I/O. Open channels go on using the nameless file.
   * A file with other hard links is flushed, and loses only this name.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout
   * @throws IOException if the store fails. In both cases the file stays open, with its pages
   */
  void delete() throws IOException;

  /**
   * As {@link #delete()}, but it first has the logger append the deletion's record, as {@link #truncate(long, Logger)}
   * does.
   *
   * @throws IOException as that does
   */
  void delete(Logger logger) throws IOException;

  /**
   * Closes all handles on the file without writing or forcing anything, as a crash would. If that may lose a change,
   * every later checkpoint of this pool fails until the file is deleted, unless it is
   * {@linkplain FileOptions#withUnlogged unlogged}. Refuses new holds and blocks on present ones. Does nothing if this
   * handle is closed. A read-only handle only closes itself.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout; the file then stays open
   * @throws IOException if the store fails to close
   */
  void abandon() throws IOException;

  /**
   * Flushes and closes this handle. The last handle also refuses new holds, blocks on present
   * ones, frees the file's frames and closes the store. Does nothing if the handle is closed.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout
   * @throws IOException if the flush fails. In both cases the handle stays open, with nothing lost;
   *     but a file that has failed for good closes, and then throws
   */
  @Override
  void close() throws IOException;

  /** Appends the record of a truncation or deletion to the engine's log. It must not call the pool. */
  @FunctionalInterface
  interface Logger {
    /**
     * Appends the record. The pool then flushes the log.
     *
     * @throws IOException if nothing was appended
     */
    void log() throws IOException;
  }
}
