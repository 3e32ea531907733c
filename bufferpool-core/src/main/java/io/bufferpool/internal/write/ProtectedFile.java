package io.bufferpool.internal.write;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Stores;
import io.bufferpool.internal.write.DoubleWriteFile.Batch;
import io.bufferpool.internal.write.DoubleWriteFile.Copy;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the double-write file has of one file, by the serial numbers of its batches. A copy is <em>needed</em> until its page has been written in place and forced.
 * After that it may still repair the page, until its region is reused. Guarded by the lock of {@link DoubleWrite}, except where it says otherwise.
 */
final class ProtectedFile {
  /** Stands for no serial number, and is after all of them. */
  static final long NEVER = Long.MAX_VALUE;

  final UUID id;

  /** The file while it is open. */
  @Nullable
  CachedFile file;

  /** The first batch whose copies are not void, the first that is needed, and the last. */
  long floor = NEVER;

  long neededFrom = NEVER;
  long last;

  /** Whether the file has been written since it was opened. It may have been changed while it was closed, so the first write voids older copies. */
  boolean written;

  // Guarded by this: how many writes in place are in flight from each batch on, and the copies of
  // pages whose write failed.
  private final TreeMap<Long, Integer> inFlight = new TreeMap<>();
  private final Map<Long, Copy> mayBeTorn = new HashMap<>();

  ProtectedFile(UUID id) {
    this.id = id;
  }

  /** Notes a write in place. It replaces any that failed on the same pages. */
  synchronized void began(long serial, List<Copy> copies) {
    inFlight.merge(serial, 1, Integer::sum);
    copies.forEach(copy -> mayBeTorn.remove(copy.page()));
  }

  synchronized void ended(long serial, List<Copy> copies, boolean failed) {
    if (failed) {
      copies.forEach(copy -> mayBeTorn.put(copy.page(), copy));
    }
    inFlight.computeIfPresent(serial, (key, count) -> count == 1 ? null : count - 1);
  }

  synchronized long firstInFlight() {
    return inFlight.isEmpty() ? NEVER : inFlight.firstKey();
  }

  private synchronized List<Copy> failedCopies() {
    return List.copyOf(mayBeTorn.values());
  }

  private synchronized void mended(Copy copy) {
    mayBeTorn.remove(copy.page(), copy);
  }

  /** Forces an open file, after which only the copies of writes that were in flight are needed. */
  void settle(DoubleWriteFile stored) throws IOException {
    CachedFile open = Objects.requireNonNull(file);
    long stillNeeded = firstInFlight();
    // A page whose write failed stays dirty, but may be torn until its next write. So its copy goes
    // in place now.
    for (Copy copy : failedCopies()) {
      ByteBuffer bytes = stored.read(copy);
      if (bytes != null) {
        writeInPlace(open, copy, bytes);
      }
      mended(copy);
    }
    if (open.durability().force(open.deadline(), false)) { // An abandon may have come first.
      neededFrom = stillNeeded;
    }
  }

  /** Restores each page of a file that is being opened from its newest copy, if the hooks refuse the page and accept the copy. */
  void repair(CachedFile opening, List<Batch> newestFirst, DoubleWriteFile stored)
      throws IOException {
    Set<Long> seen = new HashSet<>();
    boolean whole = true;
    boolean repaired = false;
    for (Batch batch : newestFirst) {
      for (Copy copy : batch.copies()) {
        if (copy.page() >= opening.extent().pageCount() || !seen.add(copy.page())) {
          continue;
        }
        ByteBuffer found = Stores.read(
            opening.store(), opening.extent().position(copy.page()), opening.pageSize());
        if (isSound(opening, copy.page(), found)) {
          // After a failed force, Linux may have it in its cache alone, and the device a torn one.
          if (batch.serial() >= neededFrom) {
            writeInPlace(opening, copy, found);
          }
          continue;
        }
        ByteBuffer bytes = stored.read(copy);
        if (bytes == null && batch.serial() == last) {
          seen.remove(
              copy.page()); // The crash tore this batch, so its writes in place never began.
        } else if (bytes != null && isSound(opening, copy.page(), bytes)) {
          writeInPlace(opening, copy, bytes);
          repaired = true;
          System.getLogger("io.bufferpool")
              .log(
                  System.Logger.Level.DEBUG,
                  "Page " + copy.page() + " of " + opening
                      + " was restored from the double-write file");
        } else if (bytes != null) {
          whole =
              false; // The hooks may be the wrong ones, so the copies are kept for another open.
        }
      }
    }
    if (repaired || neededFrom != NEVER) {
      opening.durability().force(opening.deadline(), true);
    }
    if (whole) {
      neededFrom = NEVER;
    }
  }

  /** Shows the hooks a copy, since they may decode it. */
  private static boolean isSound(CachedFile opening, long page, ByteBuffer bytes) {
    return opening
        .hooks()
        .acceptsQuietly(page, ByteBuffer.allocate(bytes.limit()).put(0, bytes, 0, bytes.limit()));
  }

  private static void writeInPlace(CachedFile open, Copy copy, ByteBuffer bytes)
      throws IOException {
    Stores.write(open.store(), bytes, open.extent().position(copy.page()));
    open.durability().wrote(LogGate.UNKNOWN);
  }
}
