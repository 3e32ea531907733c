package io.bufferpool.internal.cache;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.write.LogGate;
import io.bufferpool.internal.write.PageWriter;
import io.bufferpool.internal.write.WriteBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * The dirty pages that one reclaimer has picked, and their way to the stores: sorted, merged, and with many in flight. It never
 * waits long for a store. One that has stalled or has just failed is left out, and its pages stay dirty.
 */
final class WriteBehind {
  /** A store that ends no transfer for this long counts as stalled. */
  private static final long PATIENCE_NANOS = 10_000_000;

  private static final int BATCH = 64;

  private final PageWriter writer;
  private final Consumer<IOException> report;
  private final Runnable dirtiedAgain;
  private final List<Candidate> picked = new ArrayList<>();
  private final List<WriteBatch> begun = new ArrayList<>();

  private record Candidate(CachedFile file, long page, long lsn) {}

  WriteBehind(PageWriter writer, Consumer<IOException> report, Runnable dirtiedAgain) {
    this.dirtiedAgain = dirtiedAgain;
    this.writer = writer;
    this.report = report;
  }

  /** Tells whether a file's pages cannot be expected to reach its store soon. */
  static boolean isHeldUp(CachedFile file) {
    return isStuck(file) || hasStalledWrites(file);
  }

  /** Tells whether a file is held up so that no further write of it is worth beginning. */
  static boolean isStuck(CachedFile file) {
    return file.durability().hasFailed()
        || file.durability().isResting()
        || (file.io().room() == 0 && hasStalled(file));
  }

  /** Tells whether a new write of a file would wait long, because its writes have stalled or stalled transfers have all its slots. */
  static boolean hasStalled(CachedFile file) {
    return hasStalledWrites(file)
        || (file.io().room() == 0 && file.io().slotsHaveStalledFor(PATIENCE_NANOS));
  }

  private static boolean hasStalledWrites(CachedFile file) {
    return file.io().writesHaveStalledFor(PATIENCE_NANOS);
  }

  /** Tells whether nothing suggests that a write of a file would wait: no slot is in use, and no write has stalled. */
  static boolean isQuiet(CachedFile file) {
    return file.io().isIdle() && !hasStalledWrites(file);
  }

  /** Picks a dirty page, and tells whether that was worth it. */
  boolean add(CachedFile file, long page) {
    if (isStuck(file)) {
      return false;
    }
    return picked.add(new Candidate(file, page, writer.lsnOf(file, file.table().address(page))));
  }

  int size() {
    return picked.size();
  }

  boolean isFull() {
    return picked.size() >= BATCH;
  }

  /** Begins the writes of the pages that were picked, and returns how many pages those have. */
  int begin() {
    begun.clear();
    picked.sort(Comparator.comparingInt((Candidate each) -> each.file().id())
        .thenComparingLong(Candidate::page));
    int pages = 0;
    try {
      for (int first = 0, end = 0; first < picked.size(); first = end) {
        CachedFile file = picked.get(first).file();
        while (end < picked.size() && picked.get(end).file().equals(file)) {
          end++;
        }
        pages += begin(file, picked.subList(first, end));
      }
    } finally {
      picked.clear();
    }
    return pages;
  }

  private int begin(CachedFile file, List<Candidate> sorted) {
    WriteBatch batch = new WriteBatch(file, WriteCause.BACKGROUND, error -> failed(file, error));
    begun.add(batch);
    int pages = 0;
    try {
      writer.gate().pass(sorted.stream().mapToLong(Candidate::lsn).max().orElse(LogGate.UNKNOWN));
      for (int first = 0; first < sorted.size() && !batch.hasFailed() && awaitRoom(file); ) {
        long page = sorted.get(first).page();
        int adjacent = 1;
        while (first + adjacent < sorted.size()
            && sorted.get(first + adjacent).page() == page + adjacent) {
          adjacent++;
        }
        int written = writer.tryBegin(batch, page, adjacent);
        pages += written;
        first += Math.max(1, written);
      }
    } catch (Throwable e) { // A log in another JVM language can throw any kind.

      failed(file, e);
    } finally {
      writer.send(batch);
      file.io().submit();
    }
    return pages;
  }

  private static boolean awaitRoom(CachedFile file) {
    return file.io().await(() -> file.io().room() > 0, new Deadline(PATIENCE_NANOS));
  }

  /** Waits briefly for the writes that were last begun. */
  void await() {
    Deadline patience = new Deadline(PATIENCE_NANOS);
    begun.forEach(batch -> batch.await(patience));
    begun.clear();
  }

  private void failed(CachedFile file, Throwable cause) {
    IOException error = new IOException(
        "A background write of " + file + " failed, and its pages stayed dirty: " + cause, cause);
    if (file.durability().noteBackgroundError(error)) {
      report.accept(error);
    }
    dirtiedAgain.run();
  }
}
