package io.bufferpool.bench.crash;

import io.bufferpool.bench.crash.Audit.Violation;
import java.io.IOException;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The redo of a simulated recovery. Between records it renames files and moves the redo point on. */
final class Redo {
  private static final int RENAME_ONE_IN = 40;
  private static final int CHECKPOINT_ONE_IN = 24;

  private Redo() {}

  /** Without a shelf, as in the restore of a backup, it skips the shelf's records. */
  static void run(Ledger ledger, @Nullable Shelf shelf, SplittableRandom random)
      throws IOException {
    long bytes = ledger.log.currentLsn() - ledger.log.redoPoint();
    int rarity =
        1 + (int) (bytes / (128 * Setup.PAGE_SIZE)); // So that a long redo gets no more of them.
    ledger.replay((lsn, record) -> {
      if (!Shelf.owns(record)) {
        PageRecords.redo(ledger.files::get, lsn, record);
      } else if (shelf != null) {
        shelf.redo(lsn, record);
      }
      if (shelf != null && random.nextInt(rarity * RENAME_ONE_IN) == 0) {
        shelf.renameAny();
      }
      if (random.nextInt(rarity * CHECKPOINT_ONE_IN) == 0) {
        long point = ledger.pool.checkpointTo(lsn);
        if (point > lsn) {
          throw new Violation("a checkpoint passed records that were not redone: lsn=" + lsn
              + ", redo point=" + point);
        }
        ledger.storeRedoPoint(point);
      }
    });
    if (shelf != null) {
      shelf.audit();
    }
  }
}
