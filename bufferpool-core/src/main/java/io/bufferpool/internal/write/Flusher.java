package io.bufferpool.internal.write;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.WriteCause;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Stack;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import java.util.Objects;
import java.util.function.LongPredicate;

/**
 * Writes a file's dirty pages in order, with neighbours merged and as many writes in flight as the file's depth allows.
 * It goes by page, not by frame, since pages migrate.
 */
public final class Flusher {
  private final PageWriter writer;
  private final Writers writers;
  private final LogGate gate;

  public Flusher(PageWriter writer, Writers writers, LogGate gate) {
    this.writers = writers;
    this.writer = writer;
    this.gate = gate;
  }

  /** Makes the file durable as it was before the call, with whatever an earlier process left unforced. */
  public void flush(CachedFile file) throws IOException {
    writeAll(file);
    // The file may have ended meanwhile. Only a deleted one has nothing left to make durable.
    if (!file.durability().forceAll(file.deadline()) && !file.isDeleted()) {
      throw file.closed();
    }
  }

  /** Writes the changes of a file whose handle is closing, and forces what its options call for. */
  public void flushChanges(CachedFile file) throws IOException {
    writeAll(file);
    // Even a lazy file must be forced before the double-write file can let go of its copies.
    if (!file.options().lazyForce() || file.isRepairable()) {
      // Checkpoints pass over a closed file, yet let the log go for what an earlier process wrote.
      file.durability().force(file.deadline(), /* inherited= */ file.isLogged());
    }
  }

  private void writeAll(CachedFile file) throws IOException {
    file.durability().check();
    if (file.isLogged()) {
      gate.pass(greatestDirtyLsn(file)); // One log flush, instead of one for each run.
    }
    WriteBatch batch = new WriteBatch(file, WriteCause.FLUSH);
    finish(batch, () -> beginAll(batch, Pace.UNLIMITED));
  }

  private void finish(WriteBatch batch, Failures.Step begin) throws IOException {
    try {
      begin.run();
    } finally {
      writer.send(batch.stage);
    }
    batch.finish();
  }

  /** Sees the changes that were released in a range of pages to the store, without a force. */
  public void write(CachedFile file, long from, long to) throws IOException {
    WriteBatch batch = new WriteBatch(file, WriteCause.FLUSH);
    finish(batch, () -> beginRange(batch, from, to, Pace.UNLIMITED, true));
  }

  /** Readies a file that is being opened for writing back, and repairs its torn pages. */
  public void opened(CachedFile file) throws IOException {
    if (file.isLogged() && file.options().lazyForce()) {
      throw new IllegalArgumentException(
          "A logged file must be forced at its close, or checkpoints would miss it: file=" + file
              + ". Open it unlogged, or without withLazyForce");
    }
    if (file.isLogged()) {
      gate.opened(file);
    }
    DoubleWrite doubleWrite = writer.doubleWrite();
    if (doubleWrite != null) {
      doubleWrite.attach(file, writers.workers);
    }
    writers.opened(file);
  }

  /** Is told that a file is about to close its store, and whether it was flushed. */
  public void closing(CachedFile file, boolean flushed) throws IOException {
    writers.closing(file);
    if (file.isRepairable()) {
      Objects.requireNonNull(writer.doubleWrite()).detach(file, flushed);
    }
  }

  /** Makes it durable that the files which were closed cleanly have no copies. */
  public void closed() throws IOException {
    DoubleWrite doubleWrite = writer.doubleWrite();
    if (doubleWrite != null) {
      doubleWrite.commit();
    }
  }

  /**
   * Begins the writes of a whole file. It leaves out the pages that are added meanwhile, so that it ends. The caller
   * must send the batch's stage.
   */
  void beginAll(WriteBatch batch, Pace pace) throws IOException {
    CachedFile file = batch.file();
    file.durability()
        .flushing(() -> beginRange(batch, 0, file.extent().holdablePages(), pace, true));
  }

  /** As {@link #beginAll}, for some pages in the given order. */
  void beginListed(WriteBatch batch, long[] pages) throws IOException {
    batch.file().durability().flushing(() -> {
      for (int first = 0, end = 1; first < pages.length; first = end++) {
        while (end < pages.length && pages[end] == pages[end - 1] + 1) {
          end++;
        }
        beginRange(batch, pages[first], pages[end - 1] + 1, Pace.UNLIMITED, end == pages.length);
      }
    });
  }

  /**
   * Stops at the first write that fails, and leaves that failure in the batch.
   *
   * @param last whether the caller will only wait after this range
   */
  private void beginRange(WriteBatch batch, long from, long to, Pace pace, boolean last)
      throws IOException {
    Stack.checkRoomForTransfers();
    CachedFile file = batch.file();
    // A clean page that is held may have a change that is logged already, before the redo point.
    boolean awaitsHolders = batch.cause() == WriteCause.CHECKPOINT && file.isLogged();
    LongPredicate inline = after -> file.io().prefersSerialWrites()
        || (last && file.io().isIdle() && next(file, after, to) == PageTable.NONE);
    long page = next(file, from, to);
    StagedWrites stage = batch.stage;
    while (page != PageTable.NONE && !batch.hasFailed()) {
      long state = file.table().state(page);
      int written = 0;
      if (!PageState.isResident(state)
          || !(PageState.isUnwritten(state) || (awaitsHolders && PageState.isExclusive(state)))) {
        file.dirty().settle(page);
      } else if (claim(batch, page)) {
        written = writer.write(batch, page, true, to, inline);
        file.io().submit();
        stage.unpaid += written;
        if (stage.pages == 0) {
          pace.wrote(stage.unpaid, file);
          stage.unpaid = 0;
        }
      }
      page = next(file, page + Math.max(1, written), to);
    }
  }

  private static long next(CachedFile file, long from, long to) {
    long page = from < to ? file.dirty().next(from) : PageTable.NONE;
    return page < to ? page : PageTable.NONE;
  }

  /** Waits until a page is neither held exclusively nor being written, and takes it for a write if it is then dirty. */
  private boolean claim(WriteBatch batch, long page) throws PoolTimeoutException {
    CachedFile file = batch.file();
    writer.catchUp(batch);
    Deadline deadline = file.deadline();
    long result = file.latches().tryAcquire(page, Access.COPY);
    if (result == PageState.BUSY) {
      // The page's holder may be waiting for a frame that one of these writes still has.
      writer.send(batch.stage);
      batch.await();
      result = file.acquire(page, Access.COPY, deadline);
    }
    if (result == PageState.BUSY) {
      throw file.timeout(page, deadline);
    }
    return PageState.isBeingWritten(result);
  }

  private long greatestDirtyLsn(CachedFile file) {
    long greatest = LogGate.UNKNOWN;
    for (long page = file.dirty().next(0);
        page != PageTable.NONE;
        page = file.dirty().next(page + 1)) {
      if (PageState.isDirty(file.table().state(page))) {
        greatest = Math.max(greatest, writer.lsnOf(file, file.table().address(page)));
      }
    }
    return greatest;
  }

  public PageWriter writer() {
    return writer;
  }
}
