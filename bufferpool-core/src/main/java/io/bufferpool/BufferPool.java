package io.bufferpool;

import io.bufferpool.internal.pool.PoolBuilder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Off-heap frames that cache the pages of any number of files.
 *
 * <p>All methods are thread-safe. No wait inside the pool ends on an interrupt, and the interrupt
 * flag is kept; every wait ends at the {@linkplain Builder#timeout timeout}. Only the library
 * implements this interface, and later releases may add methods.
 */
public interface BufferPool extends Closeable {
  /** Returns a builder with every setting at its default. Never blocks. */
  static Builder builder() {
    return new PoolBuilder();
  }

  /**
   * Opens and locks a file, creating it if it is missing. Blocks on the file system. A file that is
   * already open in this pool, under any name, gives another counted handle on the same pages, with
   * the options that it is open with.
   *
   * @throws FileInUseException if another pool or process has it open. Only read-only opens can share a file
   * @throws IOException if it cannot be opened
   * @throws IllegalArgumentException if it is already open read-only or unlogged
   * @throws IllegalStateException if the pool is closed
   */
  PagedFile open(Path path) throws IOException;

  /**
   * As {@link #open(Path)}, with options. A file that is open for writing can also be opened read-only, with options
   * that read it in the same way, and the handles share its pages.
   *
   * @throws IOException as that does
   * @throws IllegalArgumentException if the options do not suit the pool, or the file is already open with others
   */
  PagedFile open(Path path, FileOptions options) throws IOException;

  /**
   * Caches the pages of a store, and closes the store with the last handle on it. Blocks on {@link
   * PageStore#size}. If this method throws, the store stays the caller's to close. A store
   * must not be open in two pools at once; in one, it is shared as by {@link #open(Path)}.
   *
   * @throws IOException if the store fails
   * @throws IllegalArgumentException if it is already open read-only or unlogged
   * @throws IllegalStateException if the pool is closed
   */
  PagedFile open(PageStore store) throws IOException;

  /**
   * As {@link #open(PageStore)}, with options.
   *
   * @throws IOException as that does
   * @throws IllegalArgumentException if the options do not suit the pool, or the store is already
   *     open with others
   */
  PagedFile open(PageStore store, FileOptions options) throws IOException;

  /**
   * Removes a file's name, whether or not the file is open. Handles that are open go on working, and the file's bytes
   * go with the last of them. It is not durable until the folder is forced. Blocks on the file system, and on the log
   * for an open file that is logged.
   *
   * @throws FileInUseException if another pool, store or process is writing the file, or it is a double-write file
   * @throws IOException if there is no such file, or the system refuses
   */
  void unlink(Path path) throws IOException;

  /**
   * Gives a file another name atomically, whether or not it is open. A file that had the new name loses it, as by
   * {@link #unlink}. Handles on both go on working. Without a double-write file it forces nothing: an open file's next
   * {@link PagedFile#flush} makes its new name durable. Blocks on the file system.
   *
   * @throws FileInUseException if {@link #unlink} would refuse either name
   * @throws IOException if there is no such file, or the system refuses
   */
  void rename(Path source, Path target) throws IOException;

  /**
   * Makes every change that was logged or released before the call durable, in all open files, beside running writers.
   * Blocks on the log, on I/O and on pages that are held exclusively, so the caller must hold none in that way.
   *
   * @return the LSN at which redo starts: records that end at or before it are no longer needed. 0 without a log
   * @throws PoolTimeoutException if a page or another checkpoint outlasts the timeout
   * @throws IOException if the log or a store fails; and always once a force has failed or a file was abandoned with
   *     changes, unless that file is {@linkplain FileOptions#withUnlogged unlogged} or {@link PagedFile#delete} removed
   *     it. Keep the whole log then
   * @throws IllegalStateException if the pool is closed
   */
  long checkpoint() throws IOException;

  /**
   * As {@link #checkpoint()}, pausing between writes to keep to a rate. It stops pausing once a checkpoint with no rate
   * waits for it.
   *
   * @throws IOException as that does
   * @throws IllegalArgumentException unless the rate is positive
   */
  long checkpoint(long bytesPerSecond) throws IOException;

  /**
   * Moves the redo point to an LSN or past it, but not past the log's end. It writes and forces only the logged pages
   * that hold the point back, oldest first. Like a whole checkpoint, it makes the next change of each page need an
   * image. Blocks as {@link #checkpoint()} does.
   *
   * <p>During a recovery, pass the LSN of the last record that was redone. The result is then never past it. If those
   * records rely on images, the point stays where it was. A recovery ends with a whole checkpoint or a new change.
   *
   * @return the redo point, which is the end of a record. If it is there already, nothing is done
   * @throws IOException as {@link #checkpoint()} does
   */
  long checkpointTo(long lsn) throws IOException;

  /** Returns the redo point of this pool's last checkpoint that succeeded, or 0. Never blocks. */
  long redoLsn();

  /**
   * Returns a point from which redo would restore every page that is dirty now, or the log's end if there is none. It
   * tells how far behind the pages are. Only a checkpoint's result lets the log be trimmed, since written pages may not
   * be forced yet. It looks at each dirty page, and waits for none.
   */
  long oldestDirtyLsn();

  /**
   * Starts a set of changes that can be committed or rolled back. Never blocks.
   *
   * @throws IllegalStateException if the pool is closed
   */
  ChangeSet changeSet();

  /** Returns one of the handles on each open file, the earliest that is still open. Never blocks. */
  List<PagedFile> files();

  /**
   * Changes the pool's size, rounded down to whole pages, beside running readers and writers. Partitions keep their
   * proportions. Shrinking keeps the hottest pages, writes the dirty ones that must go, and gives the memory back if
   * {@code bufferpool-numa} mapped it. Blocks on memory, on I/O and on holds, so the caller must hold no page.
   *
   * @throws IllegalArgumentException if the size is past {@link Builder#maxCapacityBytes}, or too small for the
   *     partitions, for the open change sets, or for what groups and kept pages have been promised
   * @throws PoolMemoryException if the memory cannot be had
   * @throws PoolTimeoutException if a page is still held at the timeout
   * @throws IOException if a page cannot be written. After any failure the pool has its old size, and nothing is lost
   */
  void resize(long bytes) throws IOException;

  /**
   * Makes a group for files to join by {@link FileOptions#withGroup}. If one has that name already, this changes its
   * limits and returns it. Waits for no page.
   *
   * @param maxBytes at least the minimum and one page; {@code Long.MAX_VALUE} is no limit
   * @throws IllegalArgumentException if the limits contradict each other, or all minimums and kept pages together would
   *     pass seven eighths of the pool
   */
  FileGroup group(String name, long minBytes, long maxBytes);

  /** Returns the groups, in the order of their making. Never blocks. */
  List<FileGroup> groups();

  /**
   * Estimates the hit ratio at half, twice and four times the pool's size, since it was built or last resized. It is
   * empty unless {@link Builder#advice} is on. Never blocks.
   */
  List<SizeAdvice> advice();

  /** Returns the size of a page in bytes. Never blocks. */
  int pageSize();

  /** Returns how many pages the pool can hold at once. Never blocks. */
  int frames();

  /** Returns the evictor in use. Never blocks. */
  Eviction eviction();

  /** Returns the placement of files that have none of their own. Never blocks. */
  Placement placement();

  /** Returns the method of I/O that the pool obtained, which is never {@link IoMethod#AUTO}. Never blocks. */
  IoMethod ioMethod();

  /** Returns the nodes that the pool was laid out for. Never blocks. */
  Topology topology();

  /** Returns a snapshot of the counters, also after close. Never blocks. */
  PoolStats stats();

  /**
   * Describes every frame that holds a page, as PostgreSQL's {@code pg_buffercache} does. Each is
   * read as the stream reaches it, so they are not of one moment. Never blocks.
   *
   * @throws IllegalStateException if the pool is closed
   */
  Stream<FrameInfo> inspect();

  /**
   * Reports the memory that the pool obtained. Blocks while the kernel walks its page tables.
   *
   * @throws IllegalStateException if the pool is closed
   */
  MemoryReport memory();

  /**
   * Saves which pages of the open files are cached, and on which nodes, for {@link #warmUp}. Blocks
   * on writing the list, which replaces any older one atomically.
   *
   * @throws IOException if the list cannot be written
   * @throws IllegalStateException if the pool is closed
   */
  void saveResidentPages(Path list) throws IOException;

  /**
   * Loads the pages of a saved list in the background, into free frames on the nodes that had them. If there are too
   * few, the hottest pages get them. Open the files first: they are matched by real path, and stores by
   * {@code toString}. What is missing, damaged or stale is skipped with a logged warning. Never blocks.
   *
   * @return the number of pages loaded, once that is over; it never completes exceptionally
   * @throws IllegalStateException if the pool is closed
   */
  CompletableFuture<Long> warmUp(Path list);

  /**
   * Records every access to a file, one page number a line, until the result or the pool is closed.
   * Pages of the second file to be accessed have 2^40 added, and so on. While it runs, accesses
   * take turns and block on the trace; otherwise it costs nothing.
   *
   * @return what ends the recording; its close throws any error met in writing the trace
   * @throws IOException if the file cannot be created
   * @throws IllegalStateException if the pool is closed or is already recording
   */
  Closeable recordTrace(Path trace) throws IOException;

  /**
   * As {@link #recordTrace(Path)}. If asked to, it marks each exclusive hold as a write, with {@code " w"} after the
   * number.
   *
   * @throws IOException as that does
   */
  Closeable recordTrace(Path trace, boolean markWrites) throws IOException;

  /**
   * Flushes and closes every file, then gives the memory back. Refuses new holds, and blocks on
   * present ones and on I/O. Does nothing if the pool is closed.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout
   * @throws IOException if a file cannot be written. In both cases that file and the pool stay
   *     open, with nothing lost, and the call can be repeated; the other files are closed. A file
   *     that has failed for good is closed too, and does not keep the pool open
   */
  @Override
  void close() throws IOException;

  /**
   * Closes the pool as {@link #close} does, but {@linkplain PagedFile#abandon abandons} every file.
   *
   * @throws PoolTimeoutException if a page is still held at the timeout; its file stays open
   * @throws IOException if a store fails to close
   */
  void abandon() throws IOException;

  /**
   * The settings of a pool. Only the size is required. Setters never block, and throw {@link IllegalArgumentException}
   * for a value outside their range. Not thread-safe. Only the library implements this interface.
   */
  interface Builder {
    /** Sets the size in bytes, rounded down to whole pages. Replaces {@link #frames}. */
    Builder capacityBytes(long bytes);

    /** Sets the size in pages. Replaces {@link #capacityBytes}. */
    Builder frames(int frames);

    /**
     * Sets the most that {@link BufferPool#resize} may grow the pool to. The default is its first size. Room that is
     * not used takes no memory.
     */
    Builder maxCapacityBytes(long bytes);

    /**
     * Sets whether the pool samples accesses for {@link BufferPool#advice}. Hits on about 4,096 of its pages then take
     * the slow path. Off by default.
     */
    Builder advice(boolean enabled);

    /** Sets the page size: a power of two from 512 B to 1 MiB. The default is 8 KiB. */
    Builder pageSize(int bytes);

    /** Sets the evictor. The default is {@link Eviction#ADAPTIVE}. */
    Builder eviction(Eviction eviction);

    /** Sets where missing pages go. The default is {@link Placement#LOCAL_FIRST}. */
    Builder placement(Placement placement);

    /**
     * Sets whether about one hit in 64 asks which node its thread is on, for the local and remote
     * counts and for migration. On by default; a pool on one node never samples.
     */
    Builder sampling(boolean enabled);

    /** Sets whether pages move to the node that uses them. On by default; needs sampling. */
    Builder migration(boolean enabled);

    /** Sets whether nodes with memory but no CPUs get partitions. Off by default. */
    Builder memoryOnlyNodes(boolean enabled);

    /** Sets how many hand positions a thread claims at once, from 1, the default, to 255. */
    Builder handBatch(int positions);

    /**
     * Sets the number of partitions, which are dealt round the nodes. The default is one for each
     * node and for each further 16 CPUs of a node, as far as each gets 1,024 frames. Their sizes
     * follow their nodes' memory.
     */
    Builder partitions(int partitions);

    /**
     * Sets the nodes to lay the pool out for. The default is {@link Topology#system()}; with any
     * other the pool makes no native call and binds no memory.
     */
    Builder topology(Topology topology);

    /** Sets how long a call waits for a page or a frame. The default is 30 seconds. */
    Builder timeout(Duration timeout);

    /** Sets what makes the pool's threads, which the pool then names. By default they are daemons. */
    Builder threadFactory(ThreadFactory factory);

    /**
     * Sets the log that must be durable before a page is written. Every file that is not opened
     * {@linkplain FileOptions#withUnlogged unlogged} then needs {@link PageCursor#setLsn} for each
     * change. By default there is none.
     */
    Builder writeAheadLog(WriteAheadLog log);

    /**
     * Sets how several transfers are kept in flight. The default is {@link IoMethod#AUTO}; if the system refuses
     * io_uring, {@link MemoryReport#fallbacks} then says why.
     */
    Builder ioMethod(IoMethod method);

    /**
     * Names a file in which pages are made durable before they are written in place, so that a torn one is repaired
     * when its file is next opened. It protects the writable files whose hooks can tell a torn page, and those need no
     * images in the log. Files are matched by path, and stores by {@code toString}. {@link #build} creates and locks
     * it, or throws {@link java.io.UncheckedIOException}. By default there is none.
     */
    Builder doubleWrite(Path file);

    /** As {@link #doubleWrite(Path)}, in a store. The pool closes it, unless {@link #build} throws. */
    Builder doubleWrite(PageStore store);

    /** Sets whether threads of the pool's write dirty victims, and misses evict in batches. On by default. */
    Builder backgroundWriter(boolean enabled);

    /**
     * Sets the share of a partition's frames that may be dirty, above 0 and up to 1. The default is 1, which is no
     * limit. Past it, pages that are still in use are written too, and a cursor waits for one of its file's writes
     * before it holds a clean page exclusively. A try fails when its own time is over. After an upgrade, the thread
     * waits at its next move.
     */
    Builder dirtyLimit(double share);

    /**
     * Sets what is told of a background writer's errors. It must not call the pool. By default they
     * are logged as warnings.
     */
    Builder errorListener(Consumer<? super IOException> listener);

    /**
     * Registers the pool's {@link PoolMXBean} under a name until it closes. By default it is not
     * registered. {@link #build} fails if an open pool has that name.
     */
    Builder jmxName(String name);

    /**
     * Sets whether each hold remembers where it was taken. A timeout, such as that of closing a file
     * with an unreleased page, then names those places. For tests: it makes every hold slow.
     */
    Builder leakDetection(boolean enabled);

    /**
     * Turns on a mode for an engine's tests, in which peeks read garbage, validations and upgrades
     * of peeks fail, and unheld pages are evicted, each at random. No data is lost.
     *
     * @param rate the chance of each at each opportunity, from 0, the default, to 0.5
     * @param seed with which a run on one thread repeats
     */
    Builder chaos(double rate, long seed);

    /** Sets whether frames lie in huge pages. The default is {@link Demand#PREFERRED}. */
    Builder hugePages(Demand demand);

    /**
     * Sets whether each partition's memory is bound to its node. The default is {@link
     * Demand#PREFERRED}, under which a full node spills to others.
     */
    Builder binding(Demand demand);

    /**
     * Names a hugetlbfs folder to map huge pages from where {@code bufferpool-numa} is absent or
     * cannot load. The files made there are unlinked at once.
     */
    Builder hugetlbfs(Path folder);

    /**
     * Builds the pool. Blocks while all of its memory is allocated and touched.
     *
     * @throws IllegalArgumentException if no size is set, or the settings contradict each other
     * @throws PoolMemoryException if there is too little memory, or a {@link Demand#REQUIRED}
     *     property of it cannot be had
     * @throws IllegalStateException if {@link IoMethod#IO_URING} was asked for and cannot be had
     */
    BufferPool build();
  }
}
