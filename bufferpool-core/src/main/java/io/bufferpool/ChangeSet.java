package io.bufferpool;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * Changes that are kept from the store until they are committed, for an engine that has no undo. The pool keeps each
 * page as it was before, on the heap, and flushes, checkpoints and backups write that version. So they never wait for a
 * set.
 *
 * <p>Other threads see a change as soon as its page is released, and whatever they change in such a page joins the set.
 * Keeping them apart is the engine's job: outside the commit, {@link PageCursor#setLsn} and
 * {@link PageCursor#needsFullImage} throw {@link IllegalStateException} on such a page. One thread uses a set at a
 * time. Only the library implements this interface, and later releases may add methods.
 */
public interface ChangeSet extends Closeable {
  /** Logs the changes of a set. */
  interface Logger {
    /**
     * Appends one record for all the pages, and returns its LSN, or 0 for none. The record must have an image of each
     * page for which {@link PageCursor#needsFullImage} is true after the append. Images of all pages always do.
     *
     * @param pages cursors that hold the pages exclusively, in the order of their adding. They must not be moved,
     *     released or kept
     */
    long log(List<PageCursor> pages) throws IOException;
  }

  /**
   * Adds the page that a cursor holds exclusively, before its first change. It then stays resident, and its holds need
   * no {@link PageCursor#setLsn}. Does nothing if the set has the page. Never blocks.
   *
   * @throws PoolExhaustedException if the pool's sets together would have more than an eighth of its frames, or 4
   *     pages in a small pool, or would leave less than a sixteenth beside groups' minimums and kept pages. The set
   *     stays as it was
   * @throws IllegalStateException if the set has ended, or the page is not held exclusively, has been changed under
   *     this hold, or is in another set
   * @throws IllegalArgumentException if the cursor is of another pool
   */
  void add(PageCursor page) throws PoolExhaustedException;

  /**
   * Holds all the pages, has them logged, lets them be written, and ends the set. The caller must hold none of them. To
   * make the commit durable, flush the log to the result. Blocks on holds.
   *
   * @return the LSN that the logger gave
   * @throws IOException if a page is still held at the timeout, its file has failed, or the logger throws. The set then
   *     stays as it was
   * @throws IllegalStateException if the set has ended, or one of its files is closed
   */
  long commit(Logger logger) throws IOException;

  /**
   * Rolls every page back to what it was when it was added, and ends the set. The caller must hold none of them. Does
   * nothing after a commit. Blocks on holds.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout; the call can be repeated
   */
  @Override
  void close() throws IOException;
}
