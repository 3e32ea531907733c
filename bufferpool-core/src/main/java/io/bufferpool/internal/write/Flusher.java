package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.LatchWait;
import io.bufferpool.internal.table.Latches;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.table.StateWord;
import java.io.IOException;

/** Writes a file's dirty pages in order. It goes by page, not by frame, since pages migrate. */
public final class Flusher {
  private static final long UNWRITTEN = StateWord.DIRTY | StateWord.WRITING;

  private final PageWriter writer;
  private final LogGate gate;
  private final long timeoutNanos;

  public Flusher(PageWriter writer, LogGate gate, long timeoutNanos) {
    this.writer = writer;
    this.gate = gate;
    this.timeoutNanos = timeoutNanos;
  }

  /** Makes every change that was released before the call durable. */
  public void flush(CachedFile file) throws IOException {
    file.durability().check();
    if (file.isLogged()) {
      gate.pass(greatestDirtyLsn(file)); // One log flush, instead of one for each run.
    }
    writeAll(file, WriteCause.FLUSH, Pace.UNLIMITED);
    file.durability().force(new Deadline(timeoutNanos));
  }

  /** Sees the changes that were released in a range of pages to the store, without a force. */
  public void write(CachedFile file, long from, long to) throws IOException {
    write(file, from, to, WriteCause.FLUSH, Pace.UNLIMITED);
  }

  /** Leaves out the pages that are added meanwhile, so that it ends. */
  void writeAll(CachedFile file, WriteCause cause, Pace pace) throws IOException {
    file.durability().flushing(() -> write(file, 0, file.pageCount(), cause, pace));
  }

  private void write(CachedFile file, long from, long to, WriteCause cause, Pace pace)
      throws IOException {
    // A clean page that is held may have a change that is logged already, before the redo point.
    long awaited = cause == WriteCause.CHECKPOINT && file.isLogged()
        ? UNWRITTEN | StateWord.EXCLUSIVE
        : UNWRITTEN;
    PageTable table = file.table();
    for (long page = table.nextPage(from); page != PageTable.NONE && page < to; ) {
      long state = table.state(page);
      int written = StateWord.isResident(state) && (state & awaited) != 0
          ? writeFrom(file, page, to, cause)
          : 0;
      pace.wrote(written, file);
      page += Math.max(1, written);
      page = page < to ? table.nextPage(page) : PageTable.NONE;
    }
  }

  /** Sees one page to the store, with any dirty ones right after it; returns how many it wrote. */
  private int writeFrom(CachedFile file, long page, long end, WriteCause cause) throws IOException {
    long[] chunk = file.table().chunk(page);
    if (chunk == null) {
      return 0;
    }
    Deadline deadline = new Deadline(timeoutNanos);
    long result = LatchWait.await(file.latches(), chunk, page, Access.COPY, deadline, () -> false);
    if (result == Latches.BUSY) {
      throw file.timeout(page, deadline);
    }
    return PageWriter.isClaim(result)
        ? writer.write(file, page, true, end - page, cause, new Deadline(timeoutNanos))
        : 0;
  }

  private long greatestDirtyLsn(CachedFile file) {
    long[] greatest = {LogGate.UNKNOWN};
    file.table().forEachResident((page, state, address) -> {
      if ((state & StateWord.DIRTY) != 0) {
        greatest[0] = Math.max(greatest[0], writer.lsnOf(file, address));
      }
    });
    return greatest[0];
  }
}
