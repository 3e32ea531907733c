package io.bufferpool.internal.pool;

import io.bufferpool.FileInUseException;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.channel.ChannelLocks;
import io.bufferpool.internal.channel.PagedChannel;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.write.Checkpointer;
import io.bufferpool.internal.write.Flusher;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handles on one file, and the ends of its life. The last close goes:
 *
 * <ol>
 *   <li>Refuse new holds and loads.
 *   <li>Wait until each page has been idle once. No cursor can change one after that.
 *   <li>Flush. If this or the wait fails, allow holds again and throw: nothing is lost.
 *   <li>Seize and drop the pages, which invalidates their versions, and close the store.
 * </ol>
 *
 * <p>Abandoning and deleting go the same way, without the flush. Each channel has a handle of its
 * own, which closes with the handle that made it but outlives a delete.
 */
final class SharedFile {
  /** What becomes of changes that are not yet durable. */
  private enum Ending {
    FLUSH,
    ABANDON,
    FORGET
  }

  private final FileHandle.Factory factory;
  private final Names names;
  private final Residents residents;
  private final Flusher flusher;
  private final Checkpointer checkpointer;
  private final CachedFile file;
  private final Object storeIdentity;
  private final Consumer<SharedFile> onClosed;
  private final ReentrantLock lock = new ReentrantLock();
  private final ChannelLocks channelLocks = new ChannelLocks();

  /** Channels to close outside the lock, since one that is closing itself holds its monitor and waits for that. */
  private final Queue<PagedChannel> orphans = new ConcurrentLinkedQueue<>();

  // Changed under the lock.
  private final Set<FileHandle> handles = ConcurrentHashMap.newKeySet();
  private final Set<FileHandle> usersHandles = Collections.synchronizedSet(new LinkedHashSet<>());
  private final Map<FileHandle, FileHandle> channelOwners = new HashMap<>();
  private final Map<FileHandle, Set<FileHandle>> channelsByOwner = new HashMap<>();
  private final Map<FileHandle, PagedChannel> channels = new HashMap<>();
  private final Map<FileHandle, Path> paths = new ConcurrentHashMap<>();
  private int writers;

  SharedFile(
      CachedFile file,
      Object identity,
      FileHandle.Factory factory,
      Names names,
      Residents residents,
      Flusher flusher,
      Checkpointer checkpointer,
      Consumer<SharedFile> onClosed) {
    this.factory = factory;
    this.names = names;
    this.residents = residents;
    this.flusher = flusher;
    this.checkpointer = checkpointer;
    this.file = file;
    this.storeIdentity = identity;
    this.onClosed = onClosed;
    file.durability().onFailure(this::failed);
    file.copies().forEach(copy -> copy.extent().onRefusal(this::refreshHandles));
  }

  CachedFile file() {
    return file;
  }

  /** Returns what a later open of the same file or store will also have. */
  Object identity() {
    return file.store() instanceof FileStore local ? local.identity() : storeIdentity;
  }

  void refreshHandles() {
    handles.forEach(FileHandle::refresh);
  }

  private void failed(Throwable cause) {
    checkpointer.noteLoss(identity(), file, cause);
    refreshHandles();
    file.latches().wakeAll();
  }

  /** Makes a handle, under the lock or before any other thread can see this object. */
  FileHandle newHandle(@Nullable Path realPath, boolean readOnly) {
    FileHandle handle = addHandle(realPath, readOnly);
    usersHandles.add(handle);
    return handle;
  }

  /** Returns the earliest handle that a user opened and has not closed. */
  Optional<PagedFile> firstHandle() {
    synchronized (usersHandles) {
      return usersHandles.stream().<PagedFile>map(handle -> handle).findFirst();
    }
  }

  private FileHandle addHandle(@Nullable Path realPath, boolean readOnly) {
    FileHandle handle = factory.create(this, names, readOnly);
    writers += readOnly ? 0 : 1;
    handles.add(handle);
    if (realPath != null) {
      paths.put(handle, realPath);
    }
    handle.refresh();
    return handle;
  }

  /** Makes one more handle, or returns null if the file has closed meanwhile. */
  @Nullable
  PagedFile anotherHandle(@Nullable Path realPath, @Nullable FileOptions options, Deadline deadline)
      throws IOException {
    deadline.lock(lock, "another handle to close");
    try {
      if (handles.isEmpty()) {
        return null;
      }
      if (file.isDeleted()) {
        throw new IOException(file + " was deleted, but a channel still has it; close that first");
      }
      if (options == null ? !mayInheritOptions() : !agreesWith(options)) {
        throw new IllegalArgumentException(
            "All handles on a file have the same options: " + file + " is open with "
                + file.options() + ", not " + (options == null ? FileOptions.defaults() : options)
                + ". Pass the same, or close it first");
      }
      boolean readOnly = options != null && options.readOnly();
      if (!readOnly && writers == 0 && file.store() instanceof FileStore local) {
        if (file.isRepairable() && !local.isNamed(local.realPath())) {
          throw new FileInUseException(
              String.valueOf(realPath),
              "this pool still reads it as "
                  + local.realPath()
                  + ", and would keep its double-write copies under that name; close those handles first");
        }
        local.setWriting(true);
      }
      return newHandle(realPath, readOnly);
    } finally {
      lock.unlock();
    }
  }

  /** A read-only handle on a writable file need not repeat the options that only concern writing. */
  private boolean agreesWith(FileOptions wanted) {
    FileOptions own = file.options().withCreateNew(false);
    return (wanted.readOnly() && !own.readOnly())
        ? wanted
            .withReadOnly(false)
            .withUnlogged(own.unlogged())
            .withWriteThrough(own.writeThrough())
            .withLazyForce(own.lazyForce())
            .equals(own)
        : wanted.equals(own);
  }

  /** A caller who gave no options expects to write, and that the log goes first. */
  private boolean mayInheritOptions() {
    return !file.options().readOnly() && !file.options().unlogged();
  }

  FileChannel newChannel(FileHandle owner) {
    Deadline deadline = file.deadline();
    if (!deadline.tryLock(lock)) {
      throw new IllegalStateException("Waited " + deadline + " for a close or delete of " + file
          + ". Try again, or raise the pool's timeout");
    }
    try {
      owner.checkOpen();
      FileHandle own = addHandle(null, owner.isReadOnly());
      PagedChannel channel = new PagedChannel(flusher, own, own.entrance(), channelLocks);
      channelOwners.put(own, owner);
      channelsByOwner.computeIfAbsent(owner, key -> new HashSet<>()).add(own);
      channels.put(own, channel);
      return channel;
    } finally {
      lock.unlock();
    }
  }

  void close(FileHandle handle) throws IOException {
    locked(() -> {
      if (handles.contains(handle)) {
        closeOne(handle);
      }
    });
  }

  private void closeOne(FileHandle handle) throws IOException {
    List<FileHandle> going = new ArrayList<>(channelsByOwner.getOrDefault(handle, Set.of()));
    going.add(handle);
    if (going.size() == handles.size()) {
      end(Ending.FLUSH, () -> {});
      return;
    }
    boolean lastWriter =
        writers > 0 && going.stream().filter(each -> !each.isReadOnly()).count() == writers;
    if (!lastWriter && (channels.containsKey(handle) || handle.isReadOnly())) {
      remove(going);
      return;
    }
    if (lastWriter) {
      closeLastWriter(going);
    } else if (!file.durability().hasFailed()) {
      flusher.flushChanges(file);
    }
    remove(going);
    file.durability().check();
  }

  /** Only readers stay. Once the file is written for good, other pools and processes may read it too. */
  private void closeLastWriter(List<FileHandle> going) throws IOException {
    going.forEach(each -> each.setClosed(true));
    boolean mayStillChange = false;
    try {
      if (!file.durability().hasFailed()) {
        SeizedPages.awaitExclusiveHolds(file);
        mayStillChange = !file.withheld().isEmpty(); // A change set can commit without a handle.
        flusher.flushChanges(file);
      }
    } catch (Throwable e) {
      going.forEach(each -> each.setClosed(false));
      throw e;
    }
    if (!mayStillChange && file.store() instanceof FileStore local) {
      local.setWriting(false);
    }
  }

  /** Closes every handle, if any is left. */
  void closeAllHandles(boolean abandon) throws IOException {
    locked(() -> {
      if (!handles.isEmpty()) {
        end(abandon ? Ending.ABANDON : Ending.FLUSH, () -> {});
      }
    });
  }

  /** Returns the name that a handle was opened by, or null if it was not opened by path or has closed. */
  @Nullable
  Path nameOf(FileHandle handle) {
    return paths.get(handle);
  }

  /** Is told that one of the file's names has been changed. */
  void renamed(Path name, Path target) {
    paths.replaceAll((handle, old) -> old.equals(name) ? target : old);
    if (!file.options().readOnly()) {
      file.durability().wrote(0); // The next force makes the name durable.
    }
  }

  /** Is told that the file has lost its last name, so that nothing is owed to it any more. */
  void deleted(Object identity) {
    file.markDeleted();
    checkpointer.forget(identity);
  }

  /** Runs a truncation or deletion after its record is in the log. */
  void shrink(PagedFile.@Nullable Logger logger, Failures.Step change) throws IOException {
    checkpointer.shrink(file, logger, change);
  }

  /**
   * Closes every handle but the channels, and removes the file while no page is in use.
   *
   * @param livesOn whether it has another name, and so keeps its changes
   */
  void delete(FileHandle handle, boolean livesOn, Failures.Step remove) throws IOException {
    locked(() -> {
      handle.checkOpen();
      if (channels.isEmpty()) {
        end(livesOn ? Ending.FLUSH : Ending.FORGET, remove);
        return;
      }
      List<FileHandle> going =
          handles.stream().filter(each -> !channels.containsKey(each)).toList();
      going.forEach(each -> each.setClosed(true));
      try {
        SeizedPages.awaitHolds(file);
        if (livesOn) {
          flusher.flushChanges(file);
        }
        remove.run();
      } catch (Throwable e) {
        going.forEach(each -> each.setClosed(false));
        throw e;
      }
      remove(going);
    });
  }

  /** Closes the file, running {@code whileSeized} when no page is in use and none is dropped yet. */
  private void end(Ending wanted, Failures.Step whileSeized) throws IOException {
    Ending ending = file.isDeleted() ? Ending.FORGET : wanted;
    Failures failures = new Failures();
    setClosing();
    try {
      for (CachedFile copy : file.copies().subList(1, file.copies().size())) {
        try (SeizedPages all = SeizedPages.from(copy, 0)) {
          all.drop(residents);
        }
      }
      SeizedPages.awaitHolds(file);
      if (ending == Ending.FLUSH) {
        flushUnlessFailed(failures);
      }
      try (SeizedPages all = SeizedPages.from(file, 0)) {
        whileSeized.run();
        boolean droppingChanges = all.anyDirty();
        if (ending == Ending.ABANDON
            && (droppingChanges || file.durability().hasUnforcedWrites(file.deadline()))) {
          checkpointer.noteLoss(identity(), file, new IOException("it was abandoned with changes"));
        }
        file.durability().retire(file.deadline(), droppingChanges);
        flusher.closing(file, ending == Ending.FLUSH);
        all.drop(residents);
      }
    } catch (Throwable e) {
      file.copies().forEach(copy -> copy.extent().setClosing(false));
      throw e;
    }
    remove(List.copyOf(handles));
    residents.files().remove(file);
    failures.run(file.io()::close);
    onClosed.accept(this);
    failures.rethrow();
  }

  /** A file that has failed for good can never be flushed, so it closes all the same. */
  private void flushUnlessFailed(Failures failures) throws IOException {
    failures.run(() -> flusher.flushChanges(file));
    if (!file.durability().hasFailed()) {
      failures.rethrow();
    }
  }

  /** Nothing changes the file's length once it is closing, so undoing this needs no lock. */
  private void setClosing() throws PoolTimeoutException {
    file.deadline().lock(file.extent().shapeLock(), "a change of the file's length");
    try {
      file.copies().forEach(copy -> copy.extent().setClosing(true));
    } finally {
      file.extent().shapeLock().unlock();
    }
  }

  private void remove(List<FileHandle> going) {
    for (FileHandle handle : going) {
      handle.setClosed(true);
      writers -= handles.remove(handle) && !handle.isReadOnly() ? 1 : 0;
      usersHandles.remove(handle);
      paths.remove(handle);
      channelsByOwner.remove(handle);
      Set<FileHandle> siblings = channelsByOwner.get(channelOwners.remove(handle));
      if (siblings != null) {
        siblings.remove(handle);
      }
      PagedChannel channel = channels.remove(handle);
      if (channel != null) {
        orphans.add(channel);
      }
    }
  }

  /** Runs a step that no close or delete of this file runs beside. */
  private void locked(Failures.Step step) throws IOException {
    file.deadline().lock(lock, "another close or delete of the file");
    try {
      step.run();
    } finally {
      lock.unlock();
      for (PagedChannel orphan;
          !lock.isHeldByCurrentThread() && (orphan = orphans.poll()) != null; ) {
        orphan.closeWithFile();
      }
    }
  }
}
