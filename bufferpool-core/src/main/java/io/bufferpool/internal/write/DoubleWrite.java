package io.bufferpool.internal.write;

import io.bufferpool.PageStore;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.write.DoubleWriteFile.Batch;
import io.bufferpool.internal.write.DoubleWriteFile.Copy;
import io.bufferpool.internal.write.DoubleWriteFile.Line;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a copy of each page durable before the page is written in place, so that a torn page can be repaired. It keeps three rules.
 *
 * <ol>
 *   <li>A write in place begins only when its copy is forced, and the table says that its file is not settled.
 *   <li>A region is reused only when every file that has copies there has been forced since. Copies of a file that has failed, or has not been opened
 *       since a crash, keep their regions, and the file grows instead.
 *   <li>A file is forced and its copies are durably voided before it is truncated, deleted or renamed.
 * </ol>
 *
 * <p>One lock covers all of it, I/O included. The end of a write in place does not take that lock.
 */
public final class DoubleWrite {
  /** So many regions are filled before the first is reused. */
  private static final int REGIONS_IN_USE = 4;

  private final DoubleWriteFile stored;
  private final ReentrantLock lock = new ReentrantLock(true);

  // Guarded by the lock.
  private final Map<UUID, ProtectedFile> byId = new LinkedHashMap<>();
  private final Map<CachedFile, ProtectedFile> open = new HashMap<>();
  private final List<List<Batch>> regions = new ArrayList<>();
  private List<Line> table;
  private int region = -1;
  private long position;
  private long nextSerial = 1;

  /** Whether a failure has left it unknown which table is stored. */
  private boolean tableInDoubt;

  /** Adjacent pages on their way to a store, and once protected, where their copies lie. */
  static final class Run {
    private final long first;
    private final ByteBuffer bytes;
    private final List<Copy> copies = new ArrayList<>();
    private @Nullable ProtectedFile owner;
    private long serial;

    Run(long first, ByteBuffer bytes) {
      this.first = first;
      this.bytes = bytes;
    }
  }

  private DoubleWrite(DoubleWriteFile stored) throws IOException {
    this.stored = stored;
    table = stored.readTable();
    for (Line line : table) {
      ProtectedFile known = new ProtectedFile(line.file());
      known.floor = line.floor();
      known.neededFrom = line.settled() ? ProtectedFile.NEVER : line.floor();
      byId.put(line.file(), known);
      nextSerial = Math.max(nextSerial, line.floor() + 1);
    }
    for (long size = stored.store().size();
        regions.size() < DoubleWriteFile.MAX_REGIONS && stored.startOf(regions.size()) < size; ) {
      regions.add(stored.readRegion(regions.size()));
    }
    regions.stream().flatMap(List::stream).forEach(batch -> {
      nextSerial = Math.max(nextSerial, batch.serial() + 1);
      ProtectedFile known = byId.get(batch.file());
      if (known != null) {
        known.last = Math.max(known.last, batch.serial());
      }
    });
  }

  /** Opens or creates the file. Anything else that has its name is moved aside, since it may be somebody's data. */
  public static DoubleWrite open(Path path, int pageSize, long poolBytes) throws IOException {
    FileStore store = FileStore.open(path, false, FileStore.BUFFERED);
    try {
      DoubleWriteFile stored = DoubleWriteFile.open(store, pageSize, poolBytes);
      if (stored != null) {
        return new DoubleWrite(stored);
      }
      Path aside = store.realPath();
      for (int number = 1; Files.exists(aside); number++) {
        aside = aside.resolveSibling(store.realPath().getFileName() + ".foreign-" + number);
      }
      store.rename(store.realPath(), aside);
      store.forceRenames();
      store.close();
      System.getLogger("io.bufferpool")
          .log(
              System.Logger.Level.WARNING,
              path + " is damaged, or no double-write file for this page size. It was moved to "
                  + aside);
    } catch (IOException | RuntimeException | Error e) {
      store.close();
      throw e;
    }
    return open(path, pageSize, poolBytes);
  }

  public static DoubleWrite open(PageStore store, int pageSize, long poolBytes) throws IOException {
    DoubleWriteFile stored = DoubleWriteFile.open(store, pageSize, poolBytes);
    if (stored == null) {
      throw new IOException(
          store + " is damaged, or no double-write file for this page size; give an empty store");
    }
    return new DoubleWrite(stored);
  }

  /** Repairs a file that is being opened, and protects it from now on, if it is one that can be. */
  public void attach(CachedFile file) throws IOException {
    if (file.options().readOnly() || !file.hooks().noticeTears()) {
      return;
    }
    locked(() -> {
      UUID id = DoubleWriteFile.idOf(file.name());
      ProtectedFile earlier = byId.get(id);
      if (earlier != null && earlier.file != null) {
        if (!(file.store() instanceof FileStore)) {
          throw new IllegalArgumentException(
              "A double-write file tells stores apart by toString, and two that are open give "
                  + file + ". Give each a lasting name of its own");
        }
        retire(earlier, /* deleting= */ true);
        earlier.file =
            null; // It has lost its name to this one, so nobody could open it to repair it.
      }
      ProtectedFile known = new ProtectedFile(id);
      if (earlier != null) {
        known.floor = earlier.floor;
        known.neededFrom = earlier.neededFrom;
        known.last = earlier.last;
        known.repair(
            file,
            regions.stream()
                .flatMap(List::stream)
                .filter(batch -> batch.file().equals(id) && batch.serial() >= known.floor)
                .sorted(Comparator.comparingLong(Batch::serial).reversed())
                .toList(),
            stored);
      }
      known.file = file;
      byId.put(id, known);
      open.put(file, known);
      file.setRepairable(true);
    });
  }

  /** Makes copies of some runs durable. Each must then be {@linkplain #ended ended}, unless this throws. */
  void protect(CachedFile file, List<Run> runs) throws IOException {
    locked(() -> {
      ProtectedFile known = open.get(file);
      if (known == null || known.file == null) {
        return;
      }
      List<Long> pages = new ArrayList<>();
      List<ByteBuffer> contents = new ArrayList<>();
      List<Run> owners = new ArrayList<>();
      for (Run run : runs) {
        for (int offset = 0; offset < run.bytes.limit(); offset += file.pageSize()) {
          pages.add(run.first + offset / file.pageSize());
          contents.add(run.bytes.slice(offset, file.pageSize()));
          owners.add(run);
        }
      }
      // Counts as a write in flight, so that making room for a later batch cannot free an earlier
      // one.
      long first = nextSerial;
      known.began(first, List.of());
      try {
        for (int done = 0; done < pages.size(); ) {
          int end = Math.min(pages.size(), done + makeRoom());
          for (Copy copy : append(known, pages.subList(done, end), contents.subList(done, end))
              .copies()) {
            owners.get(done++).copies.add(copy);
          }
        }
        for (Run run : runs) {
          run.owner = known;
          run.serial = first;
          known.began(first, run.copies);
        }
      } finally {
        known.ended(first, List.of(), false);
      }
    });
  }

  /** Notes the end of a run's write in place, on any thread. */
  void ended(Run run, boolean failed) {
    if (run.owner != null) {
      run.owner.ended(run.serial, run.copies, failed);
    }
  }

  private Batch append(ProtectedFile known, List<Long> pages, List<ByteBuffer> contents)
      throws IOException {
    long serial = nextSerial++;
    if (known.floor > known.last) {
      makeRoomInTable();
    }
    if (!known.written || known.floor == ProtectedFile.NEVER) {
      known.floor = serial;
      known.neededFrom = serial;
      known.written = true;
    }
    known.neededFrom = Math.min(known.neededFrom, serial);
    known.last = serial;
    Batch batch = stored.write(position, serial, known.id, pages, contents);
    force();
    regions.get(region).add(batch);
    position = stored.after(position, pages.size());
    return batch;
  }

  /** Forces the double-write file, with the table if that has changed. */
  private void force() throws IOException {
    byId.values().removeIf(known -> known.file == null && known.floor > known.last);
    List<Line> lines = lines();
    boolean changed = tableInDoubt || !lines.equals(table);
    tableInDoubt = changed;
    stored.force(changed ? lines : null);
    table = lines;
    tableInDoubt = false;
  }

  private List<Line> lines() {
    return byId.values().stream()
        .filter(known -> known.floor <= known.last)
        .map(known -> new Line(known.id, known.floor, known.neededFrom == ProtectedFile.NEVER))
        .toList();
  }

  /** Moves to another region if this one is full, and returns how many pages the next batch can have. */
  private int makeRoom() throws IOException {
    if (region >= 0 && stored.room(region, position) > 0) {
      return stored.room(region, position);
    }
    int next = regions.size() < REGIONS_IN_USE ? -1 : reusableRegion();
    if (next < 0 && regions.size() == DoubleWriteFile.MAX_REGIONS) {
      throw full();
    } else if (next < 0) {
      next = regions.size();
      regions.add(new ArrayList<>());
    }
    // An older copy of a page must not outlive a newer one.
    for (Batch batch : regions.get(next)) {
      ProtectedFile known = byId.get(batch.file());
      if (known != null && known.floor <= batch.serial()) {
        known.floor = batch.serial() + 1;
      }
    }
    regions.get(next).clear();
    region = next;
    position = stored.startOf(next);
    return stored.room(region, position);
  }

  /** Returns the oldest region whose copies are not needed once their files are forced, or -1. */
  private int reusableRegion() {
    Set<ProtectedFile> tried = new HashSet<>();
    return IntStream.range(0, regions.size())
        .filter(each -> each != region)
        .boxed()
        .sorted(Comparator.comparingLong(
            each -> regions.get(each).isEmpty() ? 0 : regions.get(each).get(0).serial()))
        .filter(each -> regions.get(each).stream().allMatch(batch -> isSpare(batch, tried)))
        .findFirst()
        .orElse(-1);
  }

  private boolean isSpare(Batch batch, Set<ProtectedFile> tried) {
    ProtectedFile known = byId.get(batch.file());
    if (known != null && batch.serial() >= known.neededFrom && tried.add(known)) {
      trySettle(known);
    }
    return known == null || batch.serial() < known.neededFrom;
  }

  private void trySettle(ProtectedFile known) {
    try {
      if (known.file != null) {
        known.settle(stored);
      }
    } catch (IOException | RuntimeException e) {
      // Its copies stay needed. The file's own users meet the failure.
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.DEBUG, "A protected file could not be forced", e);
    }
  }

  private void makeRoomInTable() throws IOException {
    if (lines().size() >= DoubleWriteFile.MAX_FILES) {
      for (ProtectedFile known : byId.values()) {
        if (known.neededFrom != ProtectedFile.NEVER) {
          trySettle(known);
        }
        if (known.neededFrom == ProtectedFile.NEVER) {
          known.floor = ProtectedFile.NEVER;
        }
      }
      if (lines().size() >= DoubleWriteFile.MAX_FILES) {
        throw full();
      }
    }
  }

  private IOException full() {
    return new IOException(
        stored.store()
            + " is full of copies for files that fail, or have not been opened since a crash. Open those, or delete the double-write file while the pool is closed");
  }

  /** Runs a truncation, deletion or rename of a file, with no copy of its pages left to come back. */
  public void reshape(CachedFile file, boolean deleting, Failures.Step change) throws IOException {
    locked(() -> {
      ProtectedFile known = open.get(file);
      if (known == null || known.file == null) {
        change.run();
        return;
      }
      retire(known, deleting);
      try {
        change.run();
      } finally {
        UUID id = DoubleWriteFile.idOf(file.name());
        if (file.isDeleted() || !id.equals(known.id)) {
          byId.remove(known.id);
          known.file = null;
        }
        if (!file.isDeleted() && !id.equals(known.id)) {
          ProtectedFile renamed = new ProtectedFile(id);
          renamed.file = file;
          open.put(file, renamed);
          ProtectedFile replaced = byId.put(id, renamed);
          if (replaced != null) {
            replaced.file = null;
            force();
          }
        }
      }
    });
  }

  /** Forces a file and voids its copies. A file that has failed for good cannot be forced, and so can only be deleted. */
  private void retire(ProtectedFile known, boolean deleting) throws IOException {
    CachedFile file = Objects.requireNonNull(known.file);
    file.io().await(() -> known.firstInFlight() == ProtectedFile.NEVER, Deadline.never());
    if (known.neededFrom != ProtectedFile.NEVER
        && !(deleting && file.durability().hasFailed())) {
      known.settle(stored);
    }
    known.floor = ProtectedFile.NEVER;
    known.neededFrom = ProtectedFile.NEVER;
    if (tableInDoubt || !lines().equals(table)) {
      force();
    }
  }

  /** Voids the copies of the closed file that has a name. */
  public void forget(String name) throws IOException {
    locked(() -> {
      ProtectedFile known = byId.get(DoubleWriteFile.idOf(name));
      if (known != null && known.file == null) {
        byId.remove(known.id);
        force();
      }
    });
  }

  /** Lets go of a file that is closing, and has no write in flight. Unless it was flushed, its copies stay needed until it is opened again. */
  public void detach(CachedFile file, boolean flushed) {
    takeLock();
    try {
      ProtectedFile known = open.remove(file);
      if (known != null && known.file != null) {
        if (flushed && known.written) {
          trySettle(known);
        }
        known.file = null;
      }
    } finally {
      lock.unlock();
    }
  }

  /** Closes the store.
   * @param record whether to store first which files are settled */
  public void close(boolean record) throws IOException {
    locked(() -> {
      try {
        if (record && !lines().equals(table)) {
          force();
        }
      } finally {
        stored.store().close();
      }
    });
  }

  /** Its holder waits only for stores, so this wait, like theirs, has no deadline. */
  private void takeLock() {
    Deadline.never().await(nanos -> lock.tryLock(nanos, TimeUnit.NANOSECONDS));
  }

  private void locked(Failures.Step step) throws IOException {
    takeLock();
    try {
      step.run();
    } finally {
      lock.unlock();
    }
  }
}
