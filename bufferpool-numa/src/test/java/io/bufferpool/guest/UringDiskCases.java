package io.bufferpool.guest;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.IoMethod;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.ProcessIo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletionException;
import java.util.stream.LongStream;

/**
 * Disk errors and power cuts under io_uring. Only scattered pages of a direct file are sure to go through the ring, so
 * these cases use the odd pages, and ask the kernel how many results the ring gave.
 */
final class UringDiskCases {
  private static final String EIO = "Input/output error";
  private static final FileOptions DIRECT = FileOptions.defaults().withDirectIo(true);
  private static final int STEP = 2;
  private static final long[] ODD =
      LongStream.range(0, Stamps.PAGES).filter(page -> page % STEP == 1).toArray();

  private UringDiskCases() {}

  @Case(on = "2")
  static void flushedAndCheckpointedPagesSurviveAPowerCut() throws Exception {
    for (boolean checkpoint : new boolean[] {false, true}) {
      try (Disk disk = Disk.journaled();
          BufferPool pool = pool()) {
        PagedFile file = Stamps.write(pool.open(disk.path("table"), DIRECT), 1, STEP);
        throughRing(checkpoint ? pool::checkpoint : file::flush);
        Stamps.write(file, 2, STEP);
        disk.cutPower(pool::abandon);
        Stamps.expect(1, disk.path("table"), STEP);
      }
    }
  }

  @Case(on = "2")
  static void failedWritesStayDirtyAndReachTheMendedDisk() throws Exception {
    try (Disk disk = Disk.forgiving()) {
      Path path = disk.path("table");
      try (BufferPool pool = pool()) {
        PagedFile file = Stamps.write(pool.open(path, DIRECT), 1);
        file.flush();
        Stamps.write(file, 2, STEP);
        try (Guest.Undo errors = disk.fail()) {
          throughRing(() -> Expect.fails(file::flush, EIO, path.toString()));
        }
        Expect.equal((long) ODD.length, file.stats().dirtyPages(), "The dirty pages");
        throughRing(file::flush);
      }
      disk.remount();
      Stamps.expect(2, path, STEP);
    }
  }

  @Case(on = "2")
  static void failedReadsLeaveNoPageAndWorkOnTheMendedDisk() throws Exception {
    try (Disk disk = Disk.forgiving();
        BufferPool pool = pool()) {
      Path path = disk.path("table");
      Stamps.write(pool.open(path, DIRECT), 1).close();
      PagedFile file = pool.open(path, DIRECT);
      try (Guest.Undo errors = disk.fail()) {
        throughRing(() -> Expect.fails(() -> load(file), EIO, path.toString()));
      }
      Expect.equal(0L, pool.inspect().count(), "The resident pages");
      throughRing(() -> load(file));
      for (long page : ODD) {
        try (PageCursor cursor = file.read(page)) {
          Expect.equal(Stamps.stamp(1, (int) page), cursor.getLong(0), "Page " + page);
        }
      }
    }
  }

  /**
   * The writes go through the ring's descriptor, and the force through the JDK's, which must still hear of the loss.
   */
  @Case(on = "2")
  static void failedForceIsFinal() throws Exception {
    for (boolean direct : new boolean[] {false, true}) {
      try (Disk disk = Disk.forgiving()) {
        Path path = disk.path("table");
        BufferPool pool = pool();
        try (Guest.Undo end = pool::abandon) {
          Stamps.write(pool.open(path, DIRECT), 1).close(); // This leaves the OS cache cold.
          PagedFile file = pool.open(path, DIRECT.withDirectIo(direct));
          throughRing(() -> load(file));
          // New blocks leave the force something to write, even after direct writes.
          file.truncate(0);
          Stamps.writeAndEvict(pool, file, 2);
          try (Guest.Undo errors = disk.fail()) {
            Expect.fails(file::flush, EIO);
          }
          Expect.fails(file::flush, EIO, path.toString());
          Expect.fails(pool::checkpoint, path.toString());
        }
      }
    }
  }

  private static BufferPool pool() {
    BufferPool pool = Stamps.builder().ioMethod(IoMethod.IO_URING).build();
    Expect.equal(IoMethod.IO_URING, pool.ioMethod(), "The method of I/O");
    return pool;
  }

  private static void load(PagedFile file) throws IOException {
    try {
      file.load(ODD).join();
    } catch (CompletionException e) {
      throw new IOException(e.getCause());
    }
  }

  private static void throughRing(Expect.Io work) throws IOException {
    long before = ProcessIo.ringResults();
    work.run();
    Expect.that(ProcessIo.ringResults() > before, "results from the ring", before);
  }
}
