package io.bufferpool.internal.write;

import io.bufferpool.internal.copies.Copy;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Withheld;
import io.bufferpool.internal.io.Staging;
import io.bufferpool.internal.io.Transfer;
import io.bufferpool.internal.memory.Descriptors;
import io.bufferpool.internal.memory.Frames;
import io.bufferpool.internal.stats.Counter;
import io.bufferpool.internal.support.Spares;
import io.bufferpool.internal.support.Workers;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.table.PageState;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The one path by which pages reach a store. It writes a copy, so a page can be changed while its write is in flight.
 *
 * <ol>
 *   <li>Trade DIRTY for WRITING. A change from now on sets DIRTY again.
 *   <li>Copy the frame, read its LSN, and validate both as a peek would, so that no cursor's try or upgrade fails for a
 *       writer's sake. A flush, which cannot skip a page, takes a shared hold.
 *   <li>Flush the log to the greatest LSN of the run.
 *   <li>Run the hooks on the copy, and hand it to the file's queue. If the double-write file protects the page, the
 *       copy first waits for others of its batch, and goes there with them.
 *   <li>When the write ends, on any thread, note that the file needs a force and clear WRITING. If anything failed, set
 *       DIRTY in the same step.
 * </ol>
 */
public final class PageWriter {
  private static final long NOT_COPIED = -1;
  private static final int KEPT_WRITES = 1024;
  private static final int MAX_STAGED_PAGES = 256;
  private static final int MAX_STAGED_BYTES = 2 << 20;

  private final Frames frames;
  private final Descriptors descriptors;
  private final LogGate gate;
  private final Staging staging;
  private final Workers workers;
  private final @Nullable DoubleWrite doubleWrite;
  private final Spares<Write> spares = new Spares<>(KEPT_WRITES);

  private volatile Consumer<CachedFile> dirtyAgain = file -> {};

  public PageWriter(
      Frames frames,
      Descriptors descriptors,
      LogGate gate,
      Staging staging,
      Workers workers,
      @Nullable DoubleWrite doubleWrite) {
    this.doubleWrite = doubleWrite;
    this.frames = frames;
    this.descriptors = descriptors;
    this.gate = gate;
    this.staging = staging;
    this.workers = workers;
  }

  /** Sets what is told of a file when a write gives its pages back unwritten. Call it before any file opens. */
  public void onDirtyAgain(Consumer<CachedFile> action) {
    dirtyAgain = action;
  }

  /**
   * Copies a run of pages, sees it on its way, and returns how many pages it has.
   *
   * @param claimed whether the caller has already taken {@link Access#COPY} of the first page
   * @param inline tells, from the page after the run, whether to write it on this thread
   */
  int write(WriteBatch batch, long first, boolean claimed, long end, LongPredicate inline) {
    CachedFile file = batch.file();
    Write write = null;
    boolean held = claimed;
    int pages = 0;
    boolean onThisThread;
    batch.began();
    try {
      write = Objects.requireNonNullElseGet(spares.poll(), Write::new);
      boolean single = end - first == 1 || !PageState.isDirty(file.table().state(first + 1));
      ByteBuffer copies = write.open(batch, first, takeBuffer(batch, single ? 1 : end - first));
      long maxPages = Math.min(
          Math.min(end - first, file.io().maxWritePages()), copies.capacity() / file.pageSize());
      long lsn = LogGate.UNKNOWN;
      if (held) {
        lsn = copy(file, first, copies, 0);
        pages++;
        held = false;
        file.latches().releaseShared(first);
      }
      for (long copied;
          pages < maxPages
              && (copied = tryCopy(file, first + pages, copies, pages * file.pageSize()))
                  != NOT_COPIED;
          pages++) {
        lsn = Math.max(lsn, copied);
      }
      if (pages > 0) {
        // After the copies: a half-made change fails its file before it lets go of its page.
        file.checkBeforeWrite(claimed && batch.isFirstWrite());
        gate.pass(lsn);
        file.hooks().beforeWrite(first, copies.limit(pages * file.pageSize()));
      }
      onThisThread = pages > 0 && inline.test(first + pages);
    } catch (Throwable e) { // Whatever it is, the pages must stop counting as being written.
      if (held) {
        file.meter().countAt(file.table().address(first), Counter.DIRTY, -1);
        file.latches().releaseShared(first);
        pages = 1;
      }
      end(write, batch, first, pages, e);
      return pages;
    }
    write.cover(pages, file.extent().position(first), file.extent().bytesIn(first, pages));
    if (pages == 0) {
      write.end(null);
    } else if (file.isRepairable()) {
      stage(batch, write);
    } else if (onThisThread) {
      file.io().run(write);
    } else {
      file.io().begin(write);
    }
    return pages;
  }

  /** Forces a protected file whose copies are in the way of new ones. Call it before pages of the file are claimed. */
  void catchUp(WriteBatch batch) {
    if (doubleWrite != null && doubleWrite.isOverdue(batch.file())) {
      send(batch.stage);
      doubleWrite.settle(batch.file());
    }
  }

  private void stage(WriteBatch batch, Write write) {
    StagedWrites stage = batch.stage;
    stage.writes.add(write);
    stage.pages += write.count();
    if (stage.pages >= Math.min(MAX_STAGED_PAGES, MAX_STAGED_BYTES / frames.pageSize())) {
      send(stage);
    }
  }

  /** Makes staged copies durable in the double-write file, and begins their writes in place. */
  void send(StagedWrites stage) {
    if (stage.writes.isEmpty()) {
      return;
    }
    List<Write> writes = List.copyOf(stage.writes);
    stage.writes.clear();
    stage.pages = 0;
    try {
      List<Copy> copies = new ArrayList<>();
      writes.forEach(write -> copies.addAll(write.protect()));
      Objects.requireNonNull(doubleWrite).write(copies);
    } catch (Throwable e) {
      writes.forEach(write -> write.end(e));
      return;
    }
    Map<CachedFile, List<Write>> byFile = writes.stream()
        .collect(Collectors.groupingBy(Write::file, LinkedHashMap::new, Collectors.toList()));
    // Each of several files gets a thread, so that a store which is stuck holds up no other file's
    // pages.
    byFile.forEach((file, own) -> {
      if (byFile.size() == 1 || !workers.offer(() -> begin(file, own))) {
        begin(file, own);
      }
    });
  }

  private static void begin(CachedFile file, List<Write> writes) {
    for (Write write : writes) {
      if (writes.size() == 1 || file.io().prefersSerialWrites()) {
        file.io().run(write);
      } else {
        file.io().begin(write);
      }
    }
    file.io().submit();
  }

  /** Before it waits for a buffer, it sends the batch's own on their way. */
  private Staging.Buffer takeBuffer(WriteBatch batch, long pages) {
    Staging.Buffer buffer = staging.tryTakeUpTo(pages);
    if (buffer != null) {
      return buffer;
    }
    send(batch.stage);
    return staging.takeUpTo(pages, batch.file().io());
  }

  /** One write, from its copy to its end. */
  final class Write extends Transfer {
    private List<Copy> protection = List.of();
    private @Nullable WriteBatch batch;
    private long first;

    Write() {
      super(0);
    }

    ByteBuffer open(WriteBatch owner, long firstPage, Staging.Buffer copies) {
      batch = owner;
      first = firstPage;
      buffer = copies;
      return copies.bytes();
    }

    int count() {
      return pages;
    }

    CachedFile file() {
      return Objects.requireNonNull(batch).file();
    }

    List<Copy> protect() {
      protection = Objects.requireNonNull(doubleWrite)
          .copy(file(), first, Objects.requireNonNull(buffer).bytes().slice(0, bytes));
      return protection;
    }

    void cover(int count, long start, int length) {
      pages = count;
      position = start;
      bytes = length;
    }

    @Override
    protected void end(@Nullable Throwable failure) {
      for (int index = 0; failure == null && index < protection.size(); index++) {
        protection.get(index).landed(file().durability());
      }
      PageWriter.this.end(this, Objects.requireNonNull(batch), first, pages, failure);
    }

    void recycle() {
      protection = List.of();
      if (buffer != null) {
        staging.giveBack(buffer);
      }
      buffer = null;
      batch = null;
      spares.offer(this);
    }
  }

  private void end(
      @Nullable Write write, WriteBatch batch, long first, int pages, @Nullable Throwable failure) {
    CachedFile file = batch.file();
    for (int index = 0; failure == null && index < pages; index++) {
      file.durability()
          .wrote(file.isLogged() ? file.dirty().redoFrom(first + index) : LogGate.UNKNOWN);
      if (file.isLogged()) {
        file.dirty().written(first + index);
      }
    }
    if (write != null) {
      write.recycle();
    }
    for (int index = 0; index < pages; index++) {
      endWrite(file, first + index, failure == null ? batch : null);
    }
    batch.ended(failure);
    if (failure != null) {
      // Last, so that a writer which this wakes knows of its failure and rests.
      dirtyAgain.accept(file);
    }
  }

  /** Copies a dirty page as a peek would, and returns the LSN of its version, or NOT_COPIED. */
  private long tryCopy(CachedFile file, long page, ByteBuffer buffer, int offset) {

    long stamp = file.latches().tryBeginWrite(page);
    if (stamp == PageState.BUSY) {
      return NOT_COPIED;
    }
    long lsn = copy(file, page, buffer, offset);
    VarHandle.acquireFence(); // Pairs with the fence after taking EXCLUSIVE: the copy comes first.
    if (PageState.isUnchanged(stamp, file.table().state(page))) {
      return lsn;
    }
    endWrite(file, page, null);
    dirtyAgain.accept(file);
    return NOT_COPIED;
  }

  /** Cannot fail: a page that is being written keeps its frame, and the pool its memory. */
  private long copy(CachedFile file, long page, ByteBuffer buffer, int offset) {
    long address = file.table().address(page);
    file.meter().countAt(address, Counter.DIRTY, -1);
    return copyOut(file, page, address, buffer, offset);
  }

  /** Copies the version of a page that may be stored, and returns the LSN that the log must first reach. */
  public long copyOut(CachedFile file, long page, long address, ByteBuffer buffer, int offset) {
    Withheld.Before before = file.withheld().get(page);
    if (before == null) {
      frames.copyOut(address, buffer, offset);
    } else {
      buffer.put(offset, before.bytes());
    }
    long lsn = before != null
        ? before.lsn()
        : file.isLogged() || file.lsnOffset() >= 0 ? descriptors.lsn(address) : LogGate.UNKNOWN;
    if (file.lsnOffset() >= 0
        && lsn != LogGate.UNKNOWN) { // A put after setLsn may have covered it.
      buffer.putLong(
          offset + file.lsnOffset(),
          buffer.order() == ByteOrder.LITTLE_ENDIAN ? lsn : Long.reverseBytes(lsn));
    }
    return file.isLogged() ? lsn : LogGate.UNKNOWN;
  }

  /** Returns the LSN of a frame's page. Without a hold it may be that of another page or version. */
  long lsnOf(CachedFile file, long address) {
    return file.isLogged() ? descriptors.lsn(address) : LogGate.UNKNOWN;
  }

  /** Ends a write, which failed if it is given no batch. */
  private void endWrite(CachedFile file, long page, @Nullable WriteBatch batch) {
    long address = file.table().address(page);
    if (batch != null) {
      file.meter().countAt(address, Counter.writes(batch.cause()), 1);
      file.latches().endWrite(page, true);
      file.dirty().settle(page);
      batch.written(address);
    } else if (!PageState.isDirty(file.latches().endWrite(page, false))) {
      file.meter().countAt(address, Counter.DIRTY, 1);
    }
  }

  public Staging staging() {
    return staging;
  }

  public @Nullable DoubleWrite doubleWrite() {
    return doubleWrite;
  }

  public LogGate gate() {
    return gate;
  }
}
