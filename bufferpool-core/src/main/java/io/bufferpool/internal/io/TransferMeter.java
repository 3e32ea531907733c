package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.stats.Counters;
import io.bufferpool.internal.stats.Distribution;
import io.bufferpool.internal.stats.Events;
import io.bufferpool.internal.stats.Ledger;
import io.bufferpool.internal.support.Host;
import java.util.Objects;

/**
 * Counts and times one file's transfers, for the file and for a partition.
 *
 * <p>Reading the clock would double the cost of a miss, and all nodes share the cells of a file's histograms. So of a
 * thread's many reads of single pages only a sample is timed, and each of those stands for the others.
 */
final class TransferMeter {
  private static final int ALWAYS_TIMED = 256;
  private static final int SAMPLE_SHIFT = 6;

  private final PageStore store;
  private final Counters counters;
  private final Ledger ledger;
  private final int pageSize;

  TransferMeter(PageStore store, Counters counters, IoSystem system) {
    this.store = store;
    this.counters = counters;
    this.ledger = system.ledger();
    this.pageSize = system.frames().pageSize();
  }

  @SuppressWarnings("ReferenceEquality")
  void began(Transfer transfer) {
    Counters partition = ledger.here();
    if (transfer.partition != partition) {
      transfer.partition = partition; // Storing a reference costs a collector's barrier.
    }
    partition.add(Counter.IN_FLIGHT, 1);
    counters.add(Counter.IN_FLIGHT, 1);
    transfer.weight = transfer.bytes > 0 ? 1 : 0;
    if (isPageRead(transfer)) {
      partition.add(Counter.PAGE_READS, 1);
      long count = counters.add(Counter.PAGE_READS, 1);
      if (count > ALWAYS_TIMED) {
        // The choice is scattered, so that no loop falls into step with it.
        transfer.weight = ((int) count * 0x9E37_79B9) >>> (Integer.SIZE - SAMPLE_SHIFT) == 0
            ? 1 << SAMPLE_SHIFT
            : 0;
      }
    }
    transfer.event = Events.beginIo();
    transfer.startNanos = transfer.weight > 0 ? Host.nanoTime() : 0;
  }

  private boolean isPageRead(Transfer transfer) {
    return !transfer.isWrite() && transfer.bytes == pageSize;
  }

  void ended(Transfer transfer) {
    Counters partition = Objects.requireNonNull(transfer.partition);
    partition.add(Counter.IN_FLIGHT, -1);
    counters.add(Counter.IN_FLIGHT, -1);
    Distribution kind = transfer.isWrite() ? Distribution.WRITE : Distribution.READ;
    if (transfer.weight > 0) {
      long nanos = Host.nanoTime() - transfer.startNanos;
      record(counters, transfer, kind, nanos);
      record(partition, transfer, kind, nanos);
    }
    if (transfer.event != null) {
      transfer.event.finish(kind, store, transfer.position / pageSize, transfer.bytes);
    }
  }

  private void record(Counters into, Transfer transfer, Distribution kind, long nanos) {
    into.record(kind, nanos, transfer.weight);
    if (!isPageRead(transfer)) {
      into.record(
          transfer.isWrite() ? Distribution.WRITE_BYTES : Distribution.READ_BYTES, transfer.bytes);
    }
  }
}
