package io.bufferpool.internal.pool;

import io.bufferpool.FileOptions;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.internal.cursor.Observer;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Crc32cHook;
import io.bufferpool.internal.io.FileNames;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.NameClaim;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.write.Checkpointer;
import io.bufferpool.internal.write.Flusher;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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
 * <p>Its lock is never held while a file is flushed or waited for.
 */
@SuppressWarnings("try") // A claim does its work by being held.
final class OpenFiles {
  private final FileHandle.Factory handles;
  private final Residents residents;
  private final Groups groups;
  private final Flusher flusher;
  private final Checkpointer checkpointer;
  private final int pageSize;
  private final long timeoutNanos;
  private final ReentrantLock lock = new ReentrantLock();
  private final ReentrantLock renameLock = new ReentrantLock();
  private final ReentrantLock closeLock = new ReentrantLock();
  private final Map<StoreIdentity, SharedFile> byStore = new ConcurrentHashMap<>();

  /** The users' stores that a thread is opening now. One thread at a time opens each. */
  private final Set<Object> opening = ConcurrentHashMap.newKeySet();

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
  }

  /** Opens a file; without options it takes the defaults, or those that it is already open with. */
  PagedFile open(Path path, @Nullable FileOptions options) throws IOException {
    checkOpen();
    FileOptions chosen = checked(options);
    Path name = NameClaim.nameOf(path);
    // A link's target is claimed too. Where the link leads is certain only under the claim.
    for (Path realPath = name, found; ; realPath = found) {
      try (NameClaim claim = claim(name, realPath)) {
        found = chosen.createNew() ? name : FileNames.realPathOf(name);
        if (found.equals(realPath)) {
          create(path, chosen);
          return openExisting(path, realPath, options);
        }
      }
    }
  }

  /** Makes a missing file, outside the pool's lock. The claim keeps out a reader, which would lock the creator out if it came first. */
  private static void create(Path path, FileOptions options) throws IOException {
    if (options.readOnly()) {
      return;
    }
    if (options.lazyForce()) {
      FileNames.createLazily(path, options.createNew());
    } else if (options.createNew()) {
      FileNames.createNew(path);
    } else {
      FileNames.identify(path, true);
    }
  }

  private NameClaim claim(Path... names) throws IOException {
    return NameClaim.take(new Deadline(timeoutNanos), names);
  }

  private PagedFile openExisting(Path path, Path realPath, @Nullable FileOptions options)
      throws IOException {
    FileOptions chosen = options == null ? FileOptions.defaults() : options;
    return open(
        () -> FileNames.storeOf(FileNames.identify(path, !chosen.readOnly())),
        realPath,
        options,
        () -> register(path, chosen));
  }

  PagedFile open(PageStore store, @Nullable FileOptions options) throws IOException {
    FileOptions chosen = checked(options);
    if (chosen.directIo()) {
      throw new IllegalArgumentException(
          "Direct I/O is for files opened by path, not for " + store + "; leave it to the store");
    }
    StoreIdentity identity = new StoreIdentity(store);
    Deadline deadline = new Deadline(timeoutNanos);
    if (!Backoff.until(() -> opening.add(identity), deadline)) {
      throw deadline.timeout("another open of " + store, "Find the call that is stuck");
    }
    try {
      while (true) {
        checkOpen();
        SharedFile shared = byStore.get(identity);
        if (shared == null) {
          long size = sizeOf(store); // Outside the lock, since the store may stall.
          return open(() -> store, null, options, () -> add(store, size, chosen));
        }
        PagedFile handle = shared.anotherHandle(null, options, deadline);
        if (handle != null) {
          return handle;
        }
      }
    } finally {
      opening.remove(identity);
    }
  }

  private interface Identifier {
    /** Returns the store that would be open already, or null. */
    @Nullable
    PageStore identify() throws IOException;
  }

  private interface Opener {
    CachedFile open() throws IOException;
  }

  private PagedFile open(
      Identifier name, @Nullable Path realPath, @Nullable FileOptions options, Opener opener)
      throws IOException {
    Deadline deadline = new Deadline(timeoutNanos);
    while (true) {
      SharedFile shared;
      deadline.lock(lock, "another file to open");
      try {
        checkOpen();
        PageStore found = name.identify(); // A delete may have given the name to another file.
        shared = found == null ? null : byStore.get(new StoreIdentity(found));
        if (shared == null) {
          CachedFile file = opener.open();
          StoreIdentity identity = new StoreIdentity(file.store());
          shared = new SharedFile(
              file,
              identity,
              handles,
              residents,
              flusher,
              checkpointer,
              closed -> byStore.remove(identity, closed));
          PagedFile first = shared.newHandle(realPath, file.options().readOnly());
          byStore.put(identity, shared);
          shared.refreshHandles(); // A recording may have ended meanwhile.

          return first;
        }
      } finally {
        lock.unlock();
      }
      PagedFile handle = shared.anotherHandle(realPath, options, deadline);
      if (handle != null) {
        return handle;
      }
    }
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
    if (options.node().isPresent()) {
      List<Integer> nodes =
          residents.partitions().all().stream().map(Partition::node).distinct().toList();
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

  private CachedFile register(Path path, FileOptions options) throws IOException {
    PageStore store = FileStore.open(
        path, options.readOnly(), options.directIo() ? pageSize : FileStore.BUFFERED);
    try {
      return add(store, sizeOf(store), options);
    } catch (IOException | RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private CachedFile add(PageStore store, long size, FileOptions options) throws IOException {
    CachedFile file = residents.files().add(store, size, options, groups.of(options));
    try {
      flusher.opened(file);
      return file;
    } catch (IOException | RuntimeException | Error e) {
      residents.files().remove(file);
      throw e;
    }
  }

  private static long sizeOf(PageStore store) throws IOException {
    long size = store.size();
    if (size < 0) {
      throw new IOException(
          "PageStore.size must not be negative: size=" + size + ", store=" + store);
    }
    return size;
  }

  void unlink(Path path) throws IOException {
    checkOpen();
    try (NameClaim claim = claim(NameClaim.nameOf(path))) {
      unname(path, sharedAt(path), () -> Files.delete(path));
    }
  }

  void rename(Path source, Path target) throws IOException {
    checkOpen();
    try (NameClaim claim = claim(NameClaim.nameOf(source), NameClaim.nameOf(target))) {
      // The system leaves two names of one file alone.
      if (!Files.exists(target) || !Files.isSameFile(source, target)) {
        move(source, target);
      }
    }
  }

  private void move(Path source, Path target) throws IOException {
    // A rename takes two files' locks, so only one runs at a time.
    new Deadline(timeoutNanos).lock(renameLock, "another rename");
    try {
      SharedFile replaced = sharedAt(target);
      if (replaced == null) {
        moveOnto(source, target, null);
      } else { // Both files' locks come before the double-write lock, which the move takes.
        replaced.locked(() -> moveOnto(source, target, replaced));
      }
    } finally {
      renameLock.unlock();
    }
  }

  private void moveOnto(Path source, Path target, @Nullable SharedFile replaced)
      throws IOException {
    Path name = NameClaim.nameOf(source);
    FileStore store = storeAt(source);
    SharedFile moved = sharedFor(store);
    if (moved == null && store != null) {
      store.checkNoWriter(); // It would go on under the old name.
    }
    Failures.Step replace = () ->
        unname(target, replaced, () -> Files.move(source, target, StandardCopyOption.ATOMIC_MOVE));
    if (moved == null || !moved.changeName(source.toRealPath(), target, replace)) {
      replace.run();
      FileNames.vacate(name);
      flusher.forget(name);
    }
  }

  /** Runs a call that takes a path from its file, which is {@code shared} if this pool has it open. */
  private void unname(Path path, @Nullable SharedFile shared, Failures.Step call)
      throws IOException {
    Path name = NameClaim.nameOf(path);
    if (shared == null || !shared.changeName(name, null, call)) {
      flusher.forget(name);
      call.run();
    }
    FileNames.vacate(name);
  }

  private @Nullable SharedFile sharedAt(Path path) throws IOException {
    return sharedFor(storeAt(path));
  }

  private @Nullable SharedFile sharedFor(@Nullable FileStore store) {
    return store == null ? null : byStore.get(new StoreIdentity(store));
  }

  private static @Nullable FileStore storeAt(Path path) throws IOException {
    return Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)
        ? FileNames.storeOf(FileNames.identify(path, false))
        : null;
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
      deadline.lock(lock, "a file to open");
      refusing = true;
      lock.unlock();
      Failures failures = new Failures();
      for (SharedFile shared : List.copyOf(byStore.values())) {
        failures.run(() -> shared.closeAllHandles(abandon));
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
    new Deadline(timeoutNanos).lock(lock, "a file to open");
    try {
      checkOpen();
      return observer.record(
          trace, markWrites, () -> byStore.values().forEach(SharedFile::refreshHandles));
    } finally {
      lock.unlock();
    }
  }
}
