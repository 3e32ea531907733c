package io.bufferpool.bench.crash;

import io.bufferpool.bench.crash.Audit.Violation;
import io.bufferpool.bench.crash.TimedStore.Transfer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** The rules that a transfer must keep at the moment when it begins. */
final class StoreRules {
  private StoreRules() {}

  /** No two transfers cover one byte at once, and no more are in flight than a depth that was set. */
  static void checkInFlight(String name, Transfer transfer, List<Transfer> others, int depth) {
    if (others.size() >= depth) {
      throw new Violation(
          name + " has " + (others.size() + 1) + " transfers in flight, at a depth of " + depth);
    }
    for (Transfer other : others) {
      if (other.from() < transfer.to() && transfer.from() < other.to()) {
        throw new Violation(name + " has two transfers in flight at once for page "
            + Math.max(other.from(), transfer.from()) / Setup.PAGE_SIZE);
      }
    }
  }

  /** No page of a {@link Ledger} is written before the log is durable up to its LSN. */
  static void checkLogFirst(String name, Transfer transfer, long durableLsn) {
    if (!transfer.write()) {
      return;
    }
    ByteBuffer bytes = transfer.bytes().slice().order(ByteOrder.LITTLE_ENDIAN);
    for (int at = Math.floorMod(PageRecords.LSN_OFFSET - transfer.from(), Setup.PAGE_SIZE);
        at + Long.BYTES <= bytes.limit();
        at += Setup.PAGE_SIZE) {
      if (bytes.getLong(at) > durableLsn) {
        throw new Violation("page " + (transfer.from() + at) / Setup.PAGE_SIZE + " of " + name
            + " is written before its log: lsn=" + bytes.getLong(at) + ", durable=" + durableLsn);
      }
    }
  }
}
