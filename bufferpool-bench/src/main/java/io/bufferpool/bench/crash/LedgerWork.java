package io.bufferpool.bench.crash;

import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import io.bufferpool.bench.crash.Script.Change;
import io.bufferpool.internal.spi.Simulator.Actor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The steps of a ledger's concurrent writers and readers. A model follows the cells, and every read must agree with it.
 */
final class LedgerWork {
  /** A change that is being made. One in a set has its pages to itself, as an engine's own locks would see to. */
  private record Claim(Change change, boolean inSet) {
    boolean covers(long page) {
      return change.additions().stream().anyMatch(addition -> addition.page() == page);
    }

    /** A small pool has room for only one set. */
    boolean excludes(Claim other) {
      return (inSet && other.inSet)
          || ((inSet || other.inSet)
              && other.change.additions().stream().anyMatch(addition -> covers(addition.page())));
    }
  }

  private static final int LONG_HOLD_ONE_IN = 32;

  private final Ledger ledger;
  private final Script script;
  private final long[] made;
  private final long[] acknowledged;
  private final long[][] cells;
  private final List<Claim> claims = new ArrayList<>();
  private final List<Actor> waiters = new ArrayList<>();

  /** Goes on from the changes that a recovery found, and raises those numbers as more are acknowledged. */
  LedgerWork(Ledger ledger, Script script, long[] acknowledged) {
    this.ledger = ledger;
    this.script = script;
    this.acknowledged = acknowledged;
    this.made = acknowledged.clone();
    this.cells = new long[script.pages()][script.cells()];
    for (int writer = 0; writer < made.length; writer++) {
      for (long number = 1; number <= made[writer]; number++) {
        model(script.change(writer, number));
      }
    }
  }

  private void model(Change change) {
    change.additions().forEach(each -> cells[(int) each.page()][each.cell()] += each.amount());
  }

  /**
   * Makes a writer's next change, plainly or through a set that commits or aborts, and now and then waits for the log.
   */
  void write(int writer, SplittableRandom random) throws IOException {
    Change change = script.change(writer, made[writer] + 1);
    Claim claim = new Claim(change, change.stamp() == 0 && random.nextInt(8) == 0);
    while (claims.stream().anyMatch(claim::excludes)) {
      waiters.add(Crew.self());
      Crew.self().park(Long.MAX_VALUE);
    }
    claims.add(claim);
    long lsn;
    try {
      lsn = claim.inSet()
          ? ledger.applyInSet(change, random.nextBoolean(), () -> besideSet(random))
          : ledger.apply(change, () -> Crew.linger(random, LONG_HOLD_ONE_IN));
      // No other thread has had a turn since the pages were released.
      if (lsn != 0) {
        checkNotPassed(lsn);
        model(change);
        made[writer]++;
      }
    } finally {
      claims.remove(claim);
      waiters.forEach(Actor::unpark);
      waiters.clear();
    }
    if (lsn != 0 && random.nextInt(4) == 0) {
      ledger.log.flushTo(lsn);
      acknowledged[writer] = made[writer];
    }
  }

  /** A change that has only just been released is in no store, so redo still needs it. */
  private void checkNotPassed(long lsn) {
    if (ledger.pool.redoLsn() >= lsn) {
      throw new Violation("a checkpoint passed a change whose pages were still held: lsn=" + lsn
          + ", redo point=" + ledger.pool.redoLsn());
    }
  }

  private void besideSet(SplittableRandom random) throws IOException {
    switch (random.nextInt(script.pages() < Setup.LARGE_FRAMES ? 8 : 200)) {
      case 0 -> ledger.checkpoint();
      case 1 -> ledger.files.get(Ledger.CELLS).flush();
      default -> Crew.dawdle(random);
    }
  }

  void read(SplittableRandom random) throws IOException {
    PagedFile file = ledger.files.get(Ledger.CELLS);
    int number = random.nextInt(script.pages());
    if (number < file.pageCount()) {
      try (PageCursor page = file.read(number)) {
        // A set on a file that has failed ends without a rollback, so it may end during this hold.
        boolean inSet = claims.stream().anyMatch(claim -> claim.inSet() && claim.covers(number));
        Crew.dawdle(random);
        if (!inSet) {
          check(page);
        }
      }
    }
  }

  /** Audits the running ledger, once its writers have ended. Every change that was made must be there. */
  void readAll() throws IOException {
    Audit.check(ledger, script, made);
  }

  private void check(PageCursor page) {
    long[] expected = cells[(int) page.pageNumber()];
    for (int cell = 0; cell < expected.length; cell++) {
      if (PageRecords.cell(page, cell) != expected[cell]) {
        throw new Violation(
            "page " + page.pageNumber() + " of the ledger is stale at cell " + cell);
      }
    }
  }
}
