package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;

/** Writes a file's dirty pages in order. It goes by page, not by frame, since pages migrate. */
public final class Flusher {
  private final PageWriter writer;
  private final LogGate gate;

  public Flusher(PageWriter writer, LogGate gate) {
    this.writer = writer;
    this.gate = gate;
  }

  /** Makes every change that was released before the call durable. */
  public void flush(CachedFile file) throws IOException {
    file.durability().check();
    if (file.isLogged()) {
      gate.pass(greatestDirtyLsn(file)); // One log flush, instead of one for each run.
    }
    writeAll(file, WriteCause.FLUSH, Pace.UNLIMITED);
    file.durability().force(file.deadline());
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
    boolean awaitsHolders = cause == WriteCause.CHECKPOINT && file.isLogged();
    PageTable table = file.table();
    for (long page = table.nextPage(from); page != PageTable.NONE && page < to; ) {
      long state = table.state(page);
      int written = PageState.isResident(state)
              && (PageState.isUnwritten(state) || (awaitsHolders && PageState.isExclusive(state)))
          ? writeFrom(file, page, to, cause)
          : 0;
      pace.wrote(written, file);
      page += Math.max(1, written);
      page = page < to ? table.nextPage(page) : PageTable.NONE;
    }
  }

  /** Sees one page to the store, with any dirty ones right after it; returns how many it wrote. */
  private int writeFrom(CachedFile file, long page, long end, WriteCause cause) throws IOException {

    Deadline deadline = file.deadline();
    long result = file.latches().acquire(page, Access.COPY, deadline, () -> false);
    if (result == PageState.BUSY) {
      throw file.timeout(page, deadline);
    }
    return PageWriter.isClaim(result)
        ? writer.write(file, page, true, end - page, cause, file.deadline())
        : 0;
  }

  private long greatestDirtyLsn(CachedFile file) {
    long[] greatest = {LogGate.UNKNOWN};
    file.table().forEachResident((page, state, address) -> {
      if (PageState.isDirty(state)) {
        greatest[0] = Math.max(greatest[0], writer.lsnOf(file, address));
      }
    });
    return greatest[0];
  }

  /** Returns once all that was logged so far is durable, if the file is logged. */
  public void flushLog(CachedFile file) throws IOException {
    if (file.isLogged()) {
      gate.passAll();
    }
  }
}
