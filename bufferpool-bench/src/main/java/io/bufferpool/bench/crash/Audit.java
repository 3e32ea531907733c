package io.bufferpool.bench.crash;

import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Script.Addition;
import io.bufferpool.bench.crash.Script.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/** Checks a recovered {@link Ledger} against its {@link Script}, without looking at the log. */
final class Audit {
  /** The pool gave the wrong pages, or broke one of its rules. */
  static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    Violation(String message) {
      super(message);
    }
  }

  private Audit() {}

  /**
   * Requires the pages to hold the first changes of each writer, each whole and once, and no fewer
   * than were acknowledged. Returns how many those are.
   */
  static long[] check(Ledger ledger, Script script, long[] acknowledged) throws IOException {
    long[][] found = new long[script.pages()][script.cells()];
    PagedFile cells = ledger.files.get(Ledger.CELLS);
    // The even pages come first, so that many reads are in flight at once.
    long[] numbers = LongStream.range(0, Math.min(script.pages(), cells.pageCount()))
        .boxed()
        .sorted(Comparator.comparing(number -> number % 2))
        .mapToLong(Long::longValue)
        .toArray();
    try (PageScan page = cells.scan(numbers)) {
      while (page.next()) {
        Arrays.setAll(found[(int) page.pageNumber()], cell -> PageRecords.cell(page, cell));
      }
    }
    long[] made = new long[script.writers()];
    long[][] expected = new long[script.pages()][script.cells()];
    List<Long> stamps = new ArrayList<>();
    for (int writer = 0; writer < made.length; writer++) {
      made[writer] = found[writer][0];
      if (made[writer] < acknowledged[writer]) {
        throw new Violation("writer " + writer + " had " + acknowledged[writer]
            + " changes acknowledged, and only " + made[writer] + " survived");
      }
      for (long number = 1; number <= made[writer]; number++) {
        Change change = script.change(writer, number);
        for (Addition addition : change.additions()) {
          expected[(int) addition.page()][addition.cell()] += addition.amount();
        }
        if (change.stamp() != 0) {
          stamps.add(change.stamp());
        }
      }
    }
    for (int page = 0; page < found.length; page++) {
      if (!Arrays.equals(expected[page], found[page])) {
        throw new Violation(
            "page " + page + " is not the sum of the surviving changes " + Arrays.toString(made));
      }
    }
    checkStamps(ledger.files.get(script.files() - 1), script, stamps);
    return made;
  }

  private static void checkStamps(PagedFile file, Script script, List<Long> expected)
      throws IOException {
    List<Long> found = new ArrayList<>();
    long first = script.files() == 1 ? script.pages() : 0;
    for (long number = first; number < file.pageCount(); number++) {
      try (PageCursor page = file.read(number)) {
        found.add(PageRecords.cell(page, script.cells() - 1));
      }
    }
    found.removeIf(stamp -> stamp == 0); // Allocated for a change that did not survive.
    Collections.sort(found);
    Collections.sort(expected);
    if (!found.equals(expected)) {
      throw new Violation("the allocated pages are not those of the surviving changes: found="
          + found.size() + ", expected=" + expected.size());
    }
  }
}
