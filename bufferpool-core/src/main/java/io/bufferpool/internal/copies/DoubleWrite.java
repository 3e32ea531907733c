package io.bufferpool.internal.copies;

import io.bufferpool.FileInUseException;
import io.bufferpool.PageStore;
import io.bufferpool.internal.copies.CopyFile.Change;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.Registry;
import io.bufferpool.internal.io.SafeChannels;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Workers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy of each page durable before the page is written in place, so that a torn page can be repaired.
 *
 * <ol>
 *   <li>A copy is valid from its write until its file has been forced and closed cleanly, or has been repaired.
 *   <li>A copy that may still be needed is never dropped, and follows its file's name.
 *   <li>If the pool cannot tell whether a file is protected or a page is sound, the open fails.
 * </ol>
 *
 * <p>One lock covers the double-write file and its I/O. No other store is called under that lock.
 */
public final class DoubleWrite {
  private final PageStore store;
  private final CopyLog log;
  private final Moves moves;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Map<CachedFile, ProtectedFile> open = new ConcurrentHashMap<>();

  /** Whoever gets the lock next writes all of these, so that they share a force. */
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();

  private static final class Request {
    final List<Copy> copies;

    // Guarded by the lock.
    boolean taken;

    @Nullable
    Throwable failure;

    Request(List<Copy> copies) {
      this.copies = copies;
    }
  }

  /** Opens the double-write file in a store, or starts one there if the store is empty. */
  public DoubleWrite(PageStore store, int pageSize, long poolBytes) throws IOException {
    this.store = store;
    CopyFile stored = CopyFile.read(store, pageSize);
    if (stored == null || stored.version < CopyFile.VERSION) {
      CopyFile next = CopyFile.plan(store, pageSize, poolBytes);
      if (stored != null) {
        Version1.convert(stored, next);
      }
      stored = next;
    }
    log = new CopyLog(stored);
    log.replay();
    Path home = store instanceof FileStore local ? SafeChannels.folderOf(local.realPath()) : null;
    moves = new Moves(
        log, this::locked, home == null ? FileSystems.getDefault() : home.getFileSystem());
    if (store instanceof FileStore local) {
      local.forceName();
    }
    moves.recover(home);
  }

  /** Opens or creates the file. Anything else that has its name is moved aside, since it may be somebody's data. */
  public static DoubleWrite open(Path path, int pageSize, long poolBytes) throws IOException {
    FileStore store = FileStore.open(path);
    try {
      if (!CopyFile.isForeign(store)) {
        return new DoubleWrite(store, pageSize, poolBytes);
      }
      Path name = store.realPath();
      Path aside = name;
      for (int number = 1; Files.exists(aside); number++) {
        aside = name.resolveSibling(name.getFileName() + ".foreign-" + number);
      }
      Registry.move(name, aside);
      store.close();
      System.getLogger("io.bufferpool")
          .log(
              System.Logger.Level.WARNING,
              path + " is no double-write file. It was moved to " + aside);
    } catch (IOException | RuntimeException | Error e) {
      store.close();
      throw e;
    }
    return open(path, pageSize, poolBytes);
  }

  /** Refuses the store of the double-write file itself. */
  @SuppressWarnings("ReferenceEquality")
  public void checkIsNot(PageStore other) {
    if (other == store) {
      throw new IllegalArgumentException(
          other + " is the pool's double-write file; give another store");
    }
  }

  /** Readies a claimed name, before a file is created under it. That file must not pass for one that has moved away. */
  public void prepare(Path name) throws IOException {
    moves.settle(name);
    commit();
  }

  /** Runs a rename, or with no target an unlink, of claimed names. It also tries to make that durable. */
  public void move(Path source, @Nullable Path target, Failures.Step act) throws IOException {
    moves.move(source, target, act);
  }

  /** Refuses to take a claimed name from a file that lives on under another, where its copies would not be found. */
  public void checkMayLose(Path name) throws IOException {
    moves.settle(name);
    locked(() -> {
      if (log.catalog.get(name.toString()) != null) {
        throw new FileInUseException(
            name.toString(),
            "it has other hard links, and its double-write copies are kept under this name;"
                + " close it cleanly first, after opening it if a crash came before");
      }
    });
  }

  /** Repairs a file that is being opened, and protects it from now on if its hooks can tell a torn page. */
  public void attach(CachedFile file, Workers workers) throws IOException {
    boolean readOnly = file.options().readOnly();
    boolean protectable = !readOnly && file.hooks().noticeTears();
    if (readOnly && file.hooks().isEmpty()) {
      return;
    }
    String name;
    if (file.store() instanceof FileStore local) {
      moves.settle(local.realPath());
      name = moves.nameOfCopies(local, readOnly);
    } else {
      name = Catalog.hashOf(file.name());
    }
    attach(file, name, protectable, workers);
  }

  private void attach(CachedFile file, String name, boolean protectable, Workers workers)
      throws IOException {
    List<Copy> copies = copiesOf(name, file, protectable);
    Repair repair = new Repair(file, protectable);
    for (Copy copy : copies) {
      ByteBuffer[] bytes = new ByteBuffer[1];
      locked(() -> bytes[0] = copy.isValid() ? log.read(copy) : null);
      if (bytes[0] != null && copy.page < file.extent().pageCount()) {
        repair.mend(copy.page, bytes[0]);
      }
    }
    if (file.options().readOnly()) {
      return;
    } else if (!copies.isEmpty()) {
      file.durability().force(file.deadline(), /* inherited= */ true);
    }
    if (protectable && file.store() instanceof FileStore local) {
      local.forceName(); // A power cut must not part the file from the name of its copies.
    }
    locked(() -> {
      if (!copies.isEmpty()) {
        log.change(new Change(name, "", 0));
      }
      log.commit();
      if (protectable) {
        checkUnique(log.catalog.get(name), file);
        ProtectedFile known = log.catalog.obtain(name);
        known.settler = new ProtectedFile.Settler(file, workers);
        open.put(file, known);
        file.setRepairable(true);
      }
    });
  }

  private List<Copy> copiesOf(String name, CachedFile file, boolean protectable)
      throws IOException {
    List<Copy> copies = new ArrayList<>();
    locked(() -> {
      ProtectedFile earlier = log.catalog.get(name);
      if (earlier != null && earlier.settler == null) {
        copies.addAll(earlier.copies.values());
      } else if (earlier != null && protectable && file.store() instanceof FileStore) {
        // Another program has given that file's name to this one, so nobody could open it to repair
        // it.
        log.change(new Change(name, "", 0));
        log.catalog.unname(name);
      }
    });
    copies.sort(Comparator.comparingLong(copy -> copy.page));
    return copies;
  }

  private static void checkUnique(@Nullable ProtectedFile earlier, CachedFile file) {
    if (earlier != null) {
      throw new IllegalArgumentException(
          "A double-write file tells stores apart by toString, and two that are open give " + file
              + ". Give each a lasting name of its own");
    }
  }

  /** Tells whether a file should be {@linkplain #settle settled} before it gets more copies. */
  public boolean isOverdue(CachedFile file) {
    ProtectedFile.Settler settler = settlerOf(file);
    return settler != null && settler.isDue();
  }

  /** Forces a file, so that its writers cannot outrun its store. */
  public void settle(CachedFile file) {
    ProtectedFile.Settler settler = settlerOf(file);
    if (settler != null) {
      settler.step();
    }
  }

  private ProtectedFile.@Nullable Settler settlerOf(CachedFile file) {
    ProtectedFile known = open.get(file);
    return known == null ? null : known.settler;
  }

  /** Returns copies of some adjacent pages, for {@link #write}. The bytes must not change until that returns. */
  public List<Copy> copy(CachedFile file, long first, ByteBuffer pages) {
    ProtectedFile known = Objects.requireNonNull(open.get(file));
    int size = file.pageSize();
    return IntStream.range(0, pages.limit() / size)
        .mapToObj(index -> new Copy(known, first + index, pages.slice(index * size, size)))
        .toList();
  }

  /** Makes copies durable. Their writes in place may then begin. */
  public void write(List<Copy> copies) throws IOException {
    Request own = new Request(copies);
    requests.add(own);
    locked(() -> {
      if (!own.taken) {
        writeRequests();
      }
      Failures.rethrow(own.failure);
    });
  }

  private void writeRequests() {
    List<Request> group = new ArrayList<>();
    try {
      Deque<Copy> all = new ArrayDeque<>();
      for (Request next = requests.peek(); next != null; next = requests.peek()) {
        group.add(next);
        next.taken = true;
        all.addAll(requests.remove().copies);
      }
      log.write(all);
    } catch (Throwable e) { // A store in another JVM language can throw any kind.
      group.forEach(each -> each.failure = e);
    }
  }

  /**
   * Voids the copies from a page up, of a file that has just been cut there and has no write in flight past the cut.
   */
  public void truncated(CachedFile file, long pages) throws IOException {
    ProtectedFile known = Objects.requireNonNull(open.get(file));
    try {
      // A power cut could otherwise bring the pages back, torn.
      file.durability().force(Deadline.never(), /* inherited= */ false);
    } finally {
      if (!file.durability().hasFailed()) {
        locked(() -> voidFrom(known, pages));
      }
    }
    try {
      commit();
    } catch (IOException e) {
      // The cut is made, and the file cannot grow again before a later batch has recorded it.
    }
  }

  private void voidFrom(ProtectedFile known, long page) {
    if (known.name != null && !known.copies.isEmpty()) {
      log.change(new Change(known.name, "", page));
    }
  }

  /** Voids the copies of a store that has been deleted. */
  public void deleted(CachedFile file) throws IOException {
    ProtectedFile known = open.get(file);
    locked(() -> {
      if (known != null && known.name != null) {
        String name = known.name;
        voidFrom(known, 0);
        log.catalog.unname(name);
      }
    });
  }

  /**
   * Lets go of a file that is closing, and has no write in flight. Call {@link #commit} after the last.
   *
   * @param flushed false to keep its copies valid until it is opened again
   */
  public void detach(CachedFile file, boolean flushed) throws IOException {
    ProtectedFile known = Objects.requireNonNull(open.remove(file));
    locked(() -> {
      known.settler = null;
      // A page whose write failed may be torn though it is not dirty, since it may have been
      // discarded.
      if (flushed && known.copies.values().stream().noneMatch(Copy::isNeeded)) {
        voidFrom(known, 0);
      }
      log.catalog.forgetIfUnused(known);
    });
  }

  /** Makes it durable that copies are void. */
  public void commit() throws IOException {
    locked(log::commit);
  }

  /** Closes the store. */
  public void close() throws IOException {
    locked(store::close);
  }

  /** Its holder waits only for a store, so this wait, like that one, has no deadline. */
  private void locked(Failures.Step step) throws IOException {
    Deadline.never().await(nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS));
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }
}
