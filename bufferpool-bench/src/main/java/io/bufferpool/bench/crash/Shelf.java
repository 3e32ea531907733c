package io.bufferpool.bench.crash;

import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import io.bufferpool.bench.crash.Script.Addition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;

/**
 * Small files that share the ledger's log, and that one thread changes, truncates, removes, creates again and renames.
 * That thread renames the ledger's files too. After a recovery the files must be as they were at the log's end.
 *
 * <p>Each file is opened only when it is first needed. In some lives none is, and the log is kept for a later one.
 * The record of a cut is the file's number and the pages that stay, a byte each.
 */
final class Shelf {
  static final String NAME = "shelf";
  static final int PAGES = 6;
  static final int HOLDS = 1;

  /** The cell that changes lies in another sector than the checksum, so that a torn page shows. */
  static final int CELL = PageRecords.cells(Setup.PAGE_SIZE) - 1;

  private static final int FILES = 2;
  private static final int FIRST_ID = 100;
  private static final int CUT_BYTES = 2;
  private static final int REMOVED = -1;

  private final Ledger ledger;
  private final NavigableMap<Long, long[]> history;
  private final SplittableRandom random;
  private final boolean shut;

  /** Its own files, and then the ledger's. */
  private final List<NamedFile> files = new ArrayList<>();

  Shelf(
      Ledger ledger,
      Site site,
      Path home,
      List<NamedFile> ledgerFiles,
      UnaryOperator<FileOptions> more,
      SplittableRandom random)
      throws IOException {
    this.ledger = ledger;
    this.random = random;
    history = site.shelfHistory;
    history.putIfAbsent(0L, new long[FILES * PAGES]);
    history.tailMap(ledger.log.currentLsn(), false).clear();
    shut = !site.lastLife && random.nextInt(6) == 0;
    ledger.keepsLog = shut;
    for (int file = 0; file < FILES; file++) {
      String name = (file == 0 ? "" : SimulatedProvider.SUBFOLDER + "/") + NAME + file;
      files.add(
          new NamedFile(ledger, site, home, List.of(name, name + "b", name + "c"), more, random));
    }
    files.addAll(ledgerFiles);
  }

  static boolean owns(ByteBuffer record) {
    return record.get(record.position()) >= FIRST_ID;
  }

  void redo(long lsn, ByteBuffer record) throws IOException {
    if (shut) {
      return;
    }
    NamedFile named = files.get(record.get(record.position()) - FIRST_ID);
    int pages = record.get(record.position() + 1);
    if (record.remaining() > CUT_BYTES) {
      PagedFile file = named.open();
      PageRecords.redo(id -> file, lsn, record);
    } else if (pages == REMOVED) {
      named.remove(null);
    } else {
      named.open().truncate((long) pages * Setup.PAGE_SIZE);
    }
  }

  void renameAny() throws IOException {
    files.get(random.nextInt(files.size())).rename();
  }

  void step() throws IOException {
    int file = random.nextInt(FILES);
    int page = random.nextInt(PAGES);
    NamedFile named = files.get(file);
    switch (random.nextInt(shut ? 3 : 24)) {
      case 0, 1 -> renameAny();
      case 2 -> named.renameOverDecoy();
      case 3 -> named.renameOutside();
      case 4 -> named.close();
      case 5, 6 -> named.remove(() -> logCut(file, REMOVED));
      case 7, 8 -> named.open().truncate((long) page * Setup.PAGE_SIZE, () -> logCut(file, page));
      default -> {
        Addition addition = new Addition(page, CELL, random.nextLong());
        long lsn =
            ledger.applyTo(named.open(), FIRST_ID + file, addition, () -> Crew.dawdle(random));
        stateAt(lsn)[file * PAGES + page] += addition.amount();
      }
    }
  }

  private void logCut(int file, int pages) {
    long lsn = ledger.append(ByteBuffer.wrap(new byte[] {(byte) (FIRST_ID + file), (byte) pages}));
    Arrays.fill(stateAt(lsn), file * PAGES + Math.max(0, pages), (file + 1) * PAGES, 0);
    Crew.linger(random, 2);
    if (ledger.log.redoPoint() >= lsn) {
      throw new Violation(
          "a checkpoint passed a truncation or deletion that was not yet made: lsn=" + lsn);
    }
  }

  /** Adds a state to the history, as a copy of the last. */
  private long[] stateAt(long lsn) {
    long[] state = history.lastEntry().getValue().clone();
    history.put(lsn, state);
    return state;
  }

  /** Compares every page with the model. Pages past the end of a file count as zeros. */
  void audit() throws IOException {
    if (shut) {
      return;
    }
    long[] found = new long[FILES * PAGES];
    for (int index = 0; index < FILES; index++) {
      PagedFile file = files.get(index).open();
      for (int number = 0; number < file.pageCount(); number++) {
        try (PageCursor page = file.read(number)) {
          found[index * PAGES + number] = PageRecords.cell(page, CELL);
        }
      }
    }
    int wrong = Arrays.mismatch(found, history.lastEntry().getValue());
    if (wrong >= 0) {
      throw new Violation("page " + wrong % PAGES + " of " + NAME + wrong / PAGES
          + " is not as its records left it");
    }
  }
}
