package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.ChangeSet;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import io.bufferpool.bench.crash.Script.Addition;
import io.bufferpool.bench.crash.Script.Change;
import io.bufferpool.bench.log.RedoLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.UnaryOperator;

/**
 * The engine that the crash tests run. Each change adds to cells on several pages of one file, and
 * may allocate a page there or in another, all atomically. It follows the pool's rules and no others.
 */
final class Ledger implements Closeable {
  static final String LOG = "log";
  static final String DOUBLE_WRITE = "double-write";
  static final int CELLS = 0;
  static final String DATA = "data";
  static final PageHook CHECKSUM = PageHook.crc32c(PageRecords.CHECKSUM_OFFSET);

  /** Opens a store by name. */
  interface Stores {
    PageStore open(String name) throws IOException;
  }

  private record Held(int file, PageCursor page, Addition addition) {}

  final RedoLog log;
  final BufferPool pool;
  final List<PagedFile> files = new ArrayList<>();
  final Protection protection;

  /** While this is set the stored redo point stays, because the log has records that no checkpoint covers. */
  boolean keepsLog;

  private final NavigableSet<Long> recordEnds = new ConcurrentSkipListSet<>();

  /** Takes over a log and a pool that was built with it. Call {@link #recover} next. */
  Ledger(RedoLog log, BufferPool pool, Protection protection) {
    this.protection = protection;
    this.log = log;
    this.pool = pool;
  }

  /** Returns the options of a logged file, given a hook that keeps the {@link #CHECKSUM}. */
  FileOptions options(PageHook hook) {
    FileOptions checked = FileOptions.defaults().withHook(hook);
    return protection == Protection.IMAGES ? checked : checked.withLsnAt(PageRecords.LSN_OFFSET);
  }

  /** Opens the files, with more options than its own, and redoes the log. */
  void recover(Script script, Stores stores, UnaryOperator<FileOptions> more) throws IOException {
    for (int file = 0; file < script.files(); file++) {
      files.add(pool.open(stores.open(DATA + file), more.apply(options(CHECKSUM))));
    }
    redo();
  }

  /** Recovers from files that the pool opens by path, as direct I/O and io_uring need. */
  void recover(Script script, Path folder, boolean direct) throws IOException {
    for (int file = 0; file < script.files(); file++) {
      files.add(pool.open(folder.resolve(DATA + file), options(CHECKSUM).withDirectIo(direct)));
    }
    redo();
  }

  private void redo() throws IOException {
    replay((lsn, record) -> PageRecords.redo(files::get, lsn, record));
  }

  void replay(RedoLog.Redo redo) throws IOException {
    log.replay((lsn, record) -> {
      recordEnds.add(lsn);
      redo.apply(lsn, record);
    });
  }

  long append(ByteBuffer record) {
    long lsn = log.append(record);
    recordEnds.add(lsn);
    return lsn;
  }

  /** A pool's redo point begins at 0, whatever the log has stored. Any other must be the end of a record. */
  private long startOfRedo(long point) {
    if (point > log.redoPoint() && !recordEnds.contains(point)) {
      throw new Violation("a redo point lies within a record: " + point);
    }
    return Math.max(log.redoPoint(), point);
  }

  /**
   * Makes a change, and returns the LSN that commits it. If it throws, the change was not made.
   *
   * @param pause runs, with the pages held, wherever a checkpoint could fall between two steps
   */
  long apply(Change change, Runnable pause) throws IOException {
    List<Held> held = new ArrayList<>();
    try {
      hold(change, held);
      return changeAndLog(held, pause);
    } finally {
      held.forEach(each -> each.page().close());
    }
  }

  /**
   * Makes a change that allocates nothing through a change set, one page at a time. Returns the LSN that commits it, or
   * 0 if it is aborted.
   *
   * @param between runs between the pages and before the end, with no page held
   */
  long applyInSet(Change change, boolean commit, Step between) throws IOException {
    for (Addition addition : change.additions()) {
      grow(addition.page());
    }
    try (ChangeSet set = pool.changeSet()) {
      for (Addition addition : change.additions()) {
        try (PageCursor page = files.get(CELLS).write(addition.page())) {
          set.add(page);
          PageRecords.add(page, addition.cell(), addition.amount());
        }
        between.run();
      }
      return !commit
          ? 0
          : set.commit(pages -> {
            ByteBuffer record = PageRecords.newRecord(pages.size(), pool.pageSize());
            pages.forEach(page -> PageRecords.putImage(record, CELLS, page, pool.pageSize()));
            long lsn = append(record.flip());
            pages.forEach(page -> PageRecords.setLsn(page, lsn));
            return lsn;
          });
    }
  }

  /** Makes an addition to a file that is not one of its own, and returns the LSN that commits it. */
  long applyTo(PagedFile file, int id, Addition addition, Runnable pause) throws IOException {
    try (PageCursor page = file.cursor()) {
      page.writeOrExtend(addition.page());
      return changeAndLog(List.of(new Held(id, page, addition)), pause);
    }
  }

  /** Work that may fail. */
  interface Step {
    void run() throws IOException;
  }

  /** A new page is written whatever becomes of its set, so it is logged first. */
  private void grow(long page) throws IOException {
    if (page >= files.get(CELLS).pageCount()) {
      apply(new Change(List.of(new Addition(page, 0, 0)), 0), () -> {});
    }
  }

  /** Copies the files, and returns the point from which redo makes the copies consistent. */
  long backUp(Stores targets) throws IOException {
    long redoPoint = startOfRedo(pool.redoLsn());
    for (int file = 0; file < files.size(); file++) {
      files.get(file).copyTo(targets.open(DATA + file));
    }
    return redoPoint;
  }

  private void hold(Change change, List<Held> held) throws IOException {
    try {
      for (Addition addition : change.additions()) {
        PageCursor page = files.get(CELLS).cursor();
        page.writeOrExtend(addition.page());
        held.add(new Held(CELLS, page, addition));
      }
      if (change.stamp() != 0) {
        int file = files.size() - 1;
        PageCursor page = files.get(file).allocate();
        int lastCell = PageRecords.cells(pool.pageSize()) - 1;
        held.add(new Held(file, page, new Addition(page.pageNumber(), lastCell, change.stamp())));
      }
    } catch (IOException e) {
      held.forEach(each -> each.page().markUnlogged()); // One may be new, and so count as changed.
      throw e;
    }
  }

  private long changeAndLog(List<Held> held, Runnable pause) {
    ByteBuffer record = PageRecords.newRecord(held.size(), pool.pageSize());
    List<Held> withoutImage = new ArrayList<>();
    for (Held each : held) {
      PageRecords.add(each.page(), each.addition().cell(), each.addition().amount());
      if (each.page().needsFullImage()) {
        PageRecords.putImage(record, each.file(), each.page(), pool.pageSize());
      } else {
        PageRecords.putAddition(record, each.file(), each.addition());
        withoutImage.add(each);
      }
    }
    pause.run();
    long lsn = append(record.flip());
    pause.run();
    long[] lsns = new long[held.size()];
    for (int index = 0; index < lsns.length; index++) {
      Held each = held.get(index);
      // Only that page takes the image's LSN: on another it would stand for an image never logged.
      lsns[index] =
          withoutImage.contains(each) && each.page().needsFullImage() ? logImage(each) : lsn;
    }
    pause.run();
    for (int index = 0; index < lsns.length; index++) {
      PageRecords.setLsn(held.get(index).page(), lsns[index]);
    }
    return lsn;
  }

  private long logImage(Held held) {
    ByteBuffer record = PageRecords.newRecord(1, pool.pageSize());
    PageRecords.putImage(record, held.file(), held.page(), pool.pageSize());
    return append(record.flip());
  }

  void checkpoint() throws IOException {
    storeRedoPoint(pool.checkpoint());
  }

  /** Moves the redo point on to within so many bytes of the log's end. */
  void checkpointWithin(long bytes) throws IOException {
    storeRedoPoint(pool.checkpointTo(log.currentLsn() - bytes));
  }

  void storeRedoPoint(long point) throws IOException {
    if (!keepsLog) {
      log.setRedoPoint(startOfRedo(point));
      recordEnds.headSet(log.redoPoint()).clear();
    }
  }

  /** Stops as a crash would, writing nothing. */
  @Override
  public void close() throws IOException {
    try (log) {
      pool.abandon();
    }
  }
}
