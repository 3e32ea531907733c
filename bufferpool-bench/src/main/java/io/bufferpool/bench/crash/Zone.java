package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Files that the same threads use, which may be a group and have kept pages. It changes their limits, and checks that
 * they hold.
 */
final class Zone {
  private static final int KEPT_CHECKED_AT_ONCE = 32;

  private final List<PagedFile> files;
  private final @Nullable FileGroup group;
  private final Setup setup;
  private final int threads;
  private final int holds;
  private final Ceiling ceiling = new Ceiling();
  private @Nullable KeptRange kept;
  private long minPages;
  private long maxPages;
  private int users;

  /** The part of its minimum that the group has had since its own threads last used it. */
  private long floor;

  /**
   * Takes a list to which the files are added as they are opened.
   *
   * @param holds the most pages that its threads hold at once
   */
  Zone(
      BufferPool pool,
      String name,
      List<PagedFile> files,
      Setup setup,
      int threads,
      int holds,
      SplittableRandom random) {
    this.files = files;
    this.setup = setup;
    this.threads = threads;
    this.holds = holds;
    this.group = random.nextBoolean() ? pool.group(name, 0, Long.MAX_VALUE) : null;
    this.maxPages = setup.mostFrames;
    changeLimits(random);
  }

  FileOptions join(FileOptions options) {
    return group == null ? options : options.withGroup(group);
  }

  /** Tells whether it can have a minimum. Loads that outlast their call would then hide who took a page. */
  boolean mayHaveMinimum() {
    return group != null && setup.budget > 0;
  }

  /** Runs work on its files, during which the group may give up its own pages. */
  void use(Ledger.Step work) throws IOException {
    users++;
    floor = 0;
    try {
      work.run();
    } finally {
      users--;
    }
  }

  void changeLimits(SplittableRandom random) {
    if (group != null) {
      minPages = random.nextInt(setup.budget + 1);
      long least = Math.max(Math.max(1, minPages), keptPages());
      maxPages = least + random.nextInt(setup.frames >> random.nextInt(3));
      floor = 0;
      group.setLimits(minPages * Setup.PAGE_SIZE, maxPages * Setup.PAGE_SIZE);
    }
  }

  /** Keeps another range in place of the last. */
  void changeKept(SplittableRandom random) {
    if (kept != null) {
      kept.check(kept.pages());
      kept.unkeep();
    }
    PagedFile file = files.get(random.nextInt(files.size()));
    long most = Math.min(Math.min(setup.budget, maxPages), file.pageCount());
    int pages = (int) random.nextLong(most + 1);
    kept = new KeptRange(file, random.nextLong(file.pageCount() - pages + 1), pages);
  }

  private int keptPages() {
    return kept == null ? 0 : kept.pages();
  }

  /**
   * Checks the rules.
   *
   * @param healthy whether the disk has not failed. A load that fails takes a page from its group
   */
  void check(boolean healthy) {
    if (kept != null) {
      kept.check(KEPT_CHECKED_AT_ONCE);
    }
    if (group == null) {
      return;
    }
    long pages = group.residentPages();
    if (healthy && pages < floor) {
      throw new Violation("others pushed group " + group.name() + " below its minimum: pages="
          + pages + ", minimum=" + minPages);
    }
    floor = users > 0 ? 0 : Math.min(pages, minPages);
    // A group may pass its maximum while all of its pages are held or kept. One file's dirty pages
    // may also fill it while another's kept pages come in.
    long limit = Math.max(maxPages + (files.size() > 1 ? keptPages() : 0), keptPages() + holds);
    if (!ceiling.allows(pages, limit, files.size() + threads)) {
      throw new Violation("group " + group.name() + " passed its maximum: pages=" + pages
          + ", maximum=" + maxPages + ", kept=" + keptPages() + ", files=" + files.size()
          + ", threads=" + threads);
    }
  }
}
