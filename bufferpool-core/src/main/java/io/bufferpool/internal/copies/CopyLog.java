package io.bufferpool.internal.copies;

import io.bufferpool.internal.copies.CopyFile.Batch;
import io.bufferpool.internal.copies.CopyFile.Change;
import io.bufferpool.internal.copies.CopyFile.Entry;
import io.bufferpool.internal.copies.CopyFile.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The double-write file as a log of batches, each with copies of pages and with changes to the names of earlier copies.
 * Reading it from its oldest batch gives the {@link Catalog} again. Guarded by the lock of {@link DoubleWrite}.
 *
 * <p>Only the oldest region is ever given up. So an older copy never outlives a newer one, or a change that concerns
 * it. The copies there that are still needed are first written again, and if many are needed the file grows instead. It
 * therefore never waits for a protected file's store.
 */
final class CopyLog {
  private static final int REGIONS_IN_USE = 4;
  private static final int MAX_BATCH_PAGES = 256;
  private static final int MAX_BATCH_BYTES = 4 << 20;

  final Catalog catalog = new Catalog();

  /** The renames and unlinks whose outcome is not durable yet. Every batch lists them. */
  final List<Change> moves = new ArrayList<>();

  private final CopyFile stored;

  /** The changes that the catalog has, and that the next batch will have. */
  private final Deque<Change> changes = new ArrayDeque<>();

  /** Oldest first. */
  private final Deque<Region> regions = new ArrayDeque<>();

  private final BitSet taken = new BitSet();
  private String home = "";
  private long position;
  private long lastSerial;
  private long lastForced;

  /** Whether reading the file again might give more copies than the catalog has, or other moves. */
  private boolean behind;

  private static final class Region {
    final int index;
    final long firstSerial;
    final List<Copy> copies = new ArrayList<>();

    Region(int index, long firstSerial) {
      this.index = index;
      this.firstSerial = firstSerial;
    }
  }

  /** The next batch, with the copies that it takes. */
  private record Draft(Head head, List<Copy> copies) {
    boolean isEmpty() {
      return copies.isEmpty() && head.changes().isEmpty();
    }
  }

  CopyLog(CopyFile stored) {
    this.stored = stored;
  }

  /** Reads the file, and makes what it found durable. */
  void replay() throws IOException {
    TreeMap<Long, Batch> batches = new TreeMap<>();
    for (int region = stored.regions() - 1; region >= 0; region--) {
      stored.readRegion(region).forEach(batch -> batches.put(batch.head().serial(), batch));
    }
    lastSerial = batches.isEmpty() ? 0 : batches.lastKey();
    // The writes in place of a torn batch never began.
    while (!batches.isEmpty() && !isWhole(batches.lastEntry().getValue())) {
      batches.pollLastEntry();
    }
    if (!batches.isEmpty()) {
      Batch newest = batches.lastEntry().getValue();
      Deque<Batch> chain = new ArrayDeque<>();
      for (Batch batch = newest;
          batch != null && batch.head().serial() >= newest.head().oldest();
          batch = batches.get(batch.head().previous())) {
        chain.addFirst(batch);
      }
      chain.forEach(this::replay);
      home = newest.head().home();
      moves.addAll(newest.head().moves());
      stored.rewrite(newest);
    }
    stored.writeHeader();
  }

  private boolean isWhole(Batch batch) throws IOException {
    long at = batch.firstCopy();
    for (Entry entry : batch.head().entries()) {
      if (stored.readCopy(at, entry.checksum()) == null) {
        return false;
      }
      at += stored.pageSize;
    }
    return true;
  }

  private void replay(Batch batch) {
    int index = stored.regionOf(batch.start());
    if (!taken.get(index)) {
      taken.set(index);
      regions.add(new Region(index, batch.head().serial()));
    }
    for (Change change : batch.head().changes()) {
      catalog.apply(change);
      ProtectedFile named = catalog.get(change.newName());
      if (named != null) {
        named.home = batch.head().home();
      }
    }
    List<Copy> copies = new ArrayList<>();
    String name = "";
    for (Entry entry : batch.head().entries()) {
      name = entry.name().isEmpty() ? name : entry.name();
      ProtectedFile owner = catalog.obtain(name);
      owner.home = batch.head().home();
      copies.add(new Copy(owner, entry.page(), null));
    }
    place(batch, copies);
  }

  private void place(Batch batch, List<Copy> copies) {
    for (int index = 0; index < copies.size(); index++) {
      Copy copy = copies.get(index);
      copy.position = batch.firstCopy() + (long) index * stored.pageSize;
      copy.checksum = batch.head().entries().get(index).checksum();
      copy.bytes = null;
      copy.owner.copies.put(copy.page, copy);
    }
    regions.getLast().copies.addAll(copies);
    position = batch.end();
    lastForced = batch.head().serial();
  }

  /** Keeps new batches off the first so many regions. Call it before any is written. */
  void reserve(int count) {
    taken.set(0, count);
  }

  String home() {
    return home;
  }

  void setHome(String folder) {
    behind |= lastForced > 0 && !home.equals(folder);
    home = folder;
  }

  /** Makes a change, which is durable once anything later is. */
  void change(Change change) {
    catalog.apply(change);
    changes.add(change);
  }

  /** Makes the next {@link #commit} write a batch, so that it records the moves. */
  void touch() {
    behind = true;
  }

  /** Returns a copy's bytes, or null if they are damaged. */
  @Nullable
  ByteBuffer read(Copy copy) throws IOException {
    return stored.readCopy(copy.position, copy.checksum);
  }

  void commit() throws IOException {
    write(new ArrayDeque<>());
  }

  /** Makes every change durable, and some new copies. Those of a file that has lost its name are left out. */
  void write(Deque<Copy> copies) throws IOException {
    copies.removeIf(copy -> copy.owner.name == null);
    while (behind || !changes.isEmpty() || !copies.isEmpty()) {
      Draft draft = draft(copies, stored.regionBytes);
      if (lengthOf(draft) > room()) {
        turn();
        append(copies, draft(copies, room()));
      } else {
        append(copies, draft);
      }
    }
  }

  private long room() {
    return regions.isEmpty() ? 0 : stored.startOf(regions.getLast().index + 1) - position;
  }

  private long lengthOf(Draft draft) {
    return stored.lengthOf(draft.head().bytes(), draft.copies().size());
  }

  /** Takes as much as fits, the changes first. */
  private Draft draft(Deque<Copy> waiting, long room) {
    long serial = lastSerial + 1;
    long oldest = regions.isEmpty() ? serial : regions.getFirst().firstSerial;
    Draft draft = new Draft(
        new Head(
            serial,
            lastForced,
            oldest,
            home,
            List.copyOf(moves),
            new ArrayList<>(),
            new ArrayList<>()),
        new ArrayList<>());
    int bytes = draft.head().bytes();
    for (Change change : changes) {
      bytes += change.bytes();
      if (stored.lengthOf(bytes, 0) > room) {
        return draft;
      }
      draft.head().changes().add(change);
    }
    ProtectedFile last = null;
    for (Copy copy : waiting) {
      Entry entry = new Entry(
          copy.owner.equals(last) ? "" : Objects.requireNonNull(copy.owner.name),
          copy.page,
          stored.checksum(Objects.requireNonNull(copy.bytes)));
      int count = draft.copies().size() + 1;
      bytes += entry.bytes();
      if (count > pagesInBatch() || stored.lengthOf(bytes, count) > room) {
        break;
      }
      draft.head().entries().add(entry);
      draft.copies().add(copy);
      last = copy.owner;
    }
    return draft;
  }

  private int pagesInBatch() {
    return Math.min(MAX_BATCH_PAGES, MAX_BATCH_BYTES / stored.pageSize);
  }

  /** Writes one batch, in a new region if nothing fits in this one. */
  private void append(Deque<Copy> waiting, Draft wanted) throws IOException {
    Draft draft = wanted;
    boolean hasContent = !waiting.isEmpty() || !changes.isEmpty();
    while (lengthOf(draft) > room() || (hasContent && draft.isEmpty())) {
      if (room() == stored.regionBytes) {
        throw new IOException("The names of the files are too long for " + stored.store);
      }
      beginRegion();
      draft = draft(waiting, room());
    }
    lastSerial++;
    behind = true;
    Batch batch = stored.write(
        position,
        draft.head(),
        draft.copies().stream().map(copy -> Objects.requireNonNull(copy.bytes)).toList());
    behind = false;
    place(batch, draft.copies());
    draft.head().changes().forEach(change -> changes.remove());
    draft.copies().forEach(copy -> waiting.remove());
  }

  private void beginRegion() {
    int index = taken.nextClearBit(0);
    taken.set(index);
    regions.add(new Region(index, lastSerial + 1));
    position = stored.startOf(index);
  }

  /** Moves on to another region, and gives up the oldest if there are enough. */
  private void turn() throws IOException {
    while (regions.size() >= REGIONS_IN_USE && neededIn(regions.getFirst()).isEmpty()) {
      dropOldest();
    }
    if (room() < stored.regionBytes) {
      beginRegion();
    }
    long needed = regions.stream().mapToLong(region -> neededIn(region).size()).sum();
    if (regions.size() > REGIONS_IN_USE + 2 * needed * stored.pageSize / stored.regionBytes) {
      carryForward(neededIn(regions.getFirst()));
      dropOldest();
    }
    // These are the next to go. Any later ones go soon after them.
    regions.stream()
        .limit(Math.max(0, regions.size() + 1 - REGIONS_IN_USE))
        .flatMap(region -> neededIn(region).stream())
        .flatMap(copy -> Stream.ofNullable(copy.owner.settler))
        .forEach(ProtectedFile.Settler::urge);
  }

  private List<Copy> neededIn(Region region) {
    return region.copies.stream()
        .filter(copy -> isIn(copy, region) && copy.isNeeded())
        .toList();
  }

  private boolean isIn(Copy copy, Region region) {
    return stored.regionOf(copy.position) == region.index;
  }

  private void carryForward(List<Copy> needed) throws IOException {
    Deque<Copy> waiting = new ArrayDeque<>();
    for (int index = 0; index < needed.size(); index++) {
      Copy copy = needed.get(index);
      copy.bytes = read(copy);
      if (copy.bytes != null) {
        waiting.add(copy);
      }
      while (waiting.size() >= (index == needed.size() - 1 ? 1 : pagesInBatch())) {
        append(waiting, draft(waiting, room()));
      }
    }
  }

  private void dropOldest() {
    Region oldest = regions.remove();
    for (Copy copy : oldest.copies) {
      if (isIn(copy, oldest) && copy.owner.copies.remove(copy.page, copy)) {
        catalog.forgetIfUnused(copy.owner);
      }
    }
    taken.clear(oldest.index);
    behind = true;
  }
}
