package io.bufferpool.internal.pool;

import io.bufferpool.FileOptions;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.cursor.Observer;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Crc32cHook;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.Registry;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.write.Checkpointer;
import io.bufferpool.internal.write.Flusher;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A pool's open files by their stores, so that all names of one file share its pages.
 *
 * <p>One thread at a time opens each file or store, and opens of different ones never wait for each other.
 */
final class OpenFiles {
  private final FileHandle.Factory handles;
  private final Residents residents;
  private final Groups groups;
  private final Flusher flusher;
  private final Checkpointer checkpointer;
  private final int pageSize;
  private final long timeoutNanos;
  private final ReentrantLock closeLock = new ReentrantLock();
  private final Map<StoreIdentity, SharedFile> byStore = new ConcurrentHashMap<>();

  /** Stands for the opens that are under way. That of a user's store is its identity. */
  private final Set<Object> opening = ConcurrentHashMap.newKeySet();

  private final Names names;
  private volatile boolean refusing;

  /** Makes a store equal only to itself, whatever its own {@code equals} says. */
  private record StoreIdentity(PageStore store) {
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
      return other instanceof StoreIdentity that && that.store == store;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(store);
    }
  }

  OpenFiles(
      FileHandle.Factory handles,
      Residents residents,
      Groups groups,
      Flusher flusher,
      Checkpointer checkpointer,
      int pageSize,
      long timeoutNanos) {
    this.handles = handles;
    this.residents = residents;
    this.flusher = flusher;
    this.groups = groups;
    this.checkpointer = checkpointer;
    this.pageSize = pageSize;
    this.timeoutNanos = timeoutNanos;
    this.names = new Names(this::sharedFor, flusher, timeoutNanos);
  }

  Names names() {
    return names;
  }

  private @Nullable SharedFile sharedFor(@Nullable PageStore store) {
    return store == null ? null : byStore.get(new StoreIdentity(store));
  }

  /** Opens a file; without options it takes the defaults, or those that it is already open with. */
  PagedFile open(Path path, @Nullable FileOptions options) throws IOException {
    FileOptions chosen = checked(options);
    return open(new Object(), deadline -> {
      try (Registry.Found found = Registry.find(path, chosen.createNew(), deadline)) {
        SharedFile shared = sharedFor(found.store());
        return shared == null
            ? tryOpen(found, chosen)
            : shared.anotherHandle(found.name(), options, deadline);
      }
    });
  }

  private @Nullable PagedFile tryOpen(Registry.Found found, FileOptions options)
      throws IOException {
    DoubleWrite doubleWrite = flusher.writer().doubleWrite();
    if (doubleWrite != null && found.identity() == null) {
      doubleWrite.prepare(found.name());
    }
    FileStore store =
        FileStore.tryOpen(found, options, options.directIo() ? pageSize : FileStore.BUFFERED);
    if (store == null) {
      return null;
    }
    try {
      return add(store, found.name(), found.identity() == null ? 0 : store.size(), options);
    } catch (IOException | RuntimeException | Error e) {
      FileStore.undoOpen(found, store, e);
      throw e;
    }
  }

  PagedFile open(PageStore store, @Nullable FileOptions options) throws IOException {
    FileOptions chosen = checked(options);
    if (chosen.directIo()) {
      throw new IllegalArgumentException(
          "Direct I/O is for files opened by path, not for " + store + "; leave it to the store");
    }
    DoubleWrite doubleWrite = flusher.writer().doubleWrite();
    if (doubleWrite != null) {
      doubleWrite.checkIsNot(store);
    }
    return open(new StoreIdentity(store), deadline -> {
      SharedFile shared = sharedFor(store);
      return shared == null
          ? add(store, null, sizeOf(store), chosen)
          : shared.anotherHandle(null, options, deadline);
    });
  }

  private interface Attempt {
    /** Returns null if the file has closed or changed meanwhile, and it must be tried again. */
    @Nullable
    PagedFile open(Deadline deadline) throws IOException;
  }

  private PagedFile open(Object token, Attempt attempt) throws IOException {
    Deadline deadline = new Deadline(timeoutNanos);
    if (!Backoff.until(() -> opening.add(token), deadline)) {
      throw deadline.timeout("another open of " + token, "Find the call that is stuck");
    }
    try {
      while (true) {
        checkOpen(); // Pairs with closeAll: either this sees the refusal, or that waits for this
        // open.
        PagedFile handle = attempt.open(deadline);
        if (handle != null) {
          return handle;
        }
      }
    } finally {
      opening.remove(token);
    }
  }

  private PagedFile add(PageStore store, @Nullable Path name, long size, FileOptions options)
      throws IOException {
    List<PageHook> hooks = options.hooks();
    // Only the last hook's work lies in the store as it was made.
    if (!hooks.isEmpty() && hooks.get(hooks.size() - 1) instanceof Crc32cHook checksum) {
      checksum.checkPageSize(store, size, pageSize);
    }
    CachedFile file = residents
        .files()
        .add(store, size, options, groups.of(options), residents.partitions().nodes());
    try {
      flusher.opened(file);
    } catch (IOException | RuntimeException | Error e) {
      residents.files().remove(file);
      throw e;
    }
    StoreIdentity identity = new StoreIdentity(store);
    SharedFile shared = new SharedFile(
        file,
        identity,
        handles,
        names,
        residents,
        flusher,
        checkpointer,
        closed -> byStore.remove(identity, closed));
    PagedFile first = shared.newHandle(name, options.readOnly());
    byStore.put(identity, shared);
    shared.refreshHandles(); // A recording may have begun or ended meanwhile.
    return first;
  }

  private FileOptions checked(@Nullable FileOptions options) {
    if (options == null) {
      return FileOptions.defaults();
    }
    groups.of(options); // Refuses a stranger before the file is made.
    if (options.createNew() && options.readOnly()) {
      throw new IllegalArgumentException(
          "A file that is opened read-only cannot be created; leave out withCreateNew");
    }
    if (options.nodeCopies()
        && (!options.readOnly()
            || options.node().isPresent()
            || options.placement().isPresent())) {
      throw new IllegalArgumentException(
          "Only a read-only file with no placement of its own can have copies on each node: options="
              + options + ". Add withReadOnly(true), and leave out withNode and withPlacement");
    }
    if (options.node().isPresent()) {
      List<Integer> nodes = residents.partitions().nodes();
      if (!nodes.contains(options.node().getAsInt())) {
        throw new IllegalArgumentException(
            "A file's node must have a partition: node=" + options.node().getAsInt()
                + ". Choose one of " + nodes + "; a node without CPUs needs memoryOnlyNodes(true)");
      }
    }
    for (PageHook hook : options.hooks()) {
      if (hook instanceof Crc32cHook checksum) {
        checksum.checkFits(pageSize);
        checksum.checkClearOf(options.lsnOffset());
      }
    }
    if (options.lsnOffset().orElse(0) > pageSize - Long.BYTES) {
      throw new IllegalArgumentException("An LSN's 8 bytes must lie within the page: offset="
          + options.lsnOffset().getAsInt() + ", pageSize=" + pageSize + ". Use a lower offset");
    }
    return options;
  }

  private static long sizeOf(PageStore store) throws IOException {
    long size = store.size();
    if (size < 0) {
      throw new IOException(
          "PageStore.size must not be negative: size=" + size + ", store=" + store);
    }
    return size;
  }

  void checkOpen() {
    if (refusing) {
      throw new IllegalStateException("The pool is closed or closing; build a new one");
    }
  }

  /** Runs a step that the pool must stay open for, and that no other such step runs beside. */
  void whileOpen(Failures.Step step) throws IOException {
    new Deadline(timeoutNanos).lock(closeLock, "a close or resize of the pool");
    try {
      checkOpen();
      step.run();
    } finally {
      closeLock.unlock();
    }
  }

  /** Closes every file that can be closed, and runs {@code whenEmpty} if that was all of them. */
  void closeAll(boolean abandon, Failures.Step whenEmpty) throws IOException {
    Deadline deadline = new Deadline(timeoutNanos);
    deadline.lock(closeLock, "another close of the pool");
    try {
      refusing = true;
      if (!Backoff.until(opening::isEmpty, deadline)) {
        refusing = false;
        throw deadline.timeout("a file to open", "Find the call that is stuck");
      }
      Failures failures = new Failures();
      for (SharedFile shared : List.copyOf(byStore.values())) {
        failures.run(() -> shared.closeAllHandles(abandon));
      }
      if (!abandon) {
        failures.run(flusher::closed);
      }
      if (byStore.isEmpty()) {
        failures.run(whenEmpty);
      } else {
        refusing = false;
      }
      failures.rethrow();
    } finally {
      closeLock.unlock();
    }
  }

  List<CachedFile> files() {
    return byStore.values().stream()
        .map(SharedFile::file)
        .sorted(Comparator.comparingInt(CachedFile::id))
        .toList();
  }

  List<PagedFile> handles() {
    return byStore.values().stream()
        .sorted(Comparator.comparingInt(shared -> shared.file().id()))
        .flatMap(shared -> shared.firstHandle().stream())
        .toList();
  }

  /** Starts a recording, and returns what ends it. */
  Closeable record(Observer observer, Path trace, boolean markWrites) throws IOException {
    Closeable[] recording = new Closeable[1];
    whileOpen(() -> recording[0] = observer.record(
        trace, markWrites, () -> byStore.values().forEach(SharedFile::refreshHandles)));
    return recording[0];
  }
}
