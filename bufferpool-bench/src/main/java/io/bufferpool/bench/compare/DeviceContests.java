package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.IoMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The contests that bypass the OS cache, on a file 16 times the pool. The first arm of each is the base of its ratios.
 */
final class DeviceContests {
  /** The pool's default. */
  private static final int DEPTH = 32;

  private DeviceContests() {}

  /** Random reads. The time is for each page that came from the device, since fio has no hits. */
  static List<Arm> reads(Stage stage) throws IOException {
    int count = Math.max(64, stage.accesses / 16);
    PoolCache listed = open(stage, IoMethod.AUTO);
    PoolCache threads = open(stage, IoMethod.THREADS);
    PoolCache single = open(stage, IoMethod.AUTO);
    String name = listed.pool().ioMethod() == IoMethod.IO_URING
        ? "listed_scan"
        : "listed_scan_without_io_uring";
    List<Arm> arms = new ArrayList<>(List.of(
        missing(name, listed, listed::readListed, count),
        missing("listed_scan_on_threads", threads, threads::readListed, count),
        missing("one_at_a_time", single, single::readShared, count / 8)));
    if (Fio.isInstalled()) {
      Fio fio = new Fio(stage.file(stage.pages), listed.pool().ioMethod(), DEPTH);
      arms.add(new Arm("fio", round -> fio.randomReads(count, round)));
    }
    return arms;
  }

  private static Arm missing(String name, PoolCache pool, Arm.Reading reading, int count) {
    return new Arm(name, round -> {
      long misses = pool.file().stats().misses();
      double nanos = count
          * Arm.timeReads(
              name, Positions.uniform(round, count, 0, pool.file().pageCount()), reading);
      return nanos / Math.max(1, pool.file().stats().misses() - misses);
    });
  }

  static List<Arm> scan(Stage stage) throws IOException {
    PoolCache pool = open(stage, IoMethod.AUTO);
    List<Arm> arms = new ArrayList<>(List.of(Arm.scanning(Stage.POOL, pool, stage.pages)));
    if (Fio.isInstalled()) {
      Fio fio = new Fio(stage.file(stage.pages), pool.pool().ioMethod(), DEPTH);
      arms.add(new Arm("fio", round -> fio.scan()));
    }
    return arms;
  }

  private static PoolCache open(Stage stage, IoMethod method) throws IOException {
    Path path = stage.file(stage.pages);
    BufferPool pool = stage.keep(BufferPool.builder()
        .frames(stage.pages / IoContests.FILE_TO_POOL)
        .ioMethod(method)
        .build());
    try {
      return new PoolCache(pool, pool.open(path, FileOptions.defaults().withDirectIo(true)));
    } catch (IOException e) {
      throw new Work.Unavailable(e);
    }
  }
}
