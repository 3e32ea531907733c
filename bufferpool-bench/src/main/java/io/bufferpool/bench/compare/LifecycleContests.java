package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Contests in which a pool changes its size, or files come and go. */
final class LifecycleContests {
  private static final int READS_BETWEEN_LOOKS = 16_384;
  private static final int SMALL_FILE_BYTES = 20_000;
  private static final int SMALL_FILES = 100;

  private LifecycleContests() {}

  /** Peeks at a hot eighth of a full pool, at rest and while another thread halves the pool. */
  static List<Arm> shrink(Stage stage) throws IOException {
    int frames = 2 * stage.pages;
    int hot = frames / 8;
    long bytes = (long) frames * DataFile.PAGE_SIZE;
    PoolCache cache = stage.generated(frames, frames, 0, FileOptions.defaults());
    long[] all = Positions.firstLongs(frames);
    long[] positions = Positions.uniform(0, Math.max(4 * hot, READS_BETWEEN_LOOKS), 0, hot);
    Arm atRest = new Arm("at_rest", round -> {
      Arm.timeReads("filling", all, cache::read);
      Stage.load(cache, hot);
      return Arm.timeReads("at_rest", positions, cache::read);
    });
    Arm shrinking = new Arm("shrinking", round -> {
      atRest.slice().run(round);
      FutureTask<Boolean> resize = new FutureTask<>(() -> {
        cache.pool().resize(bytes / 2);
        return true;
      });
      new Thread(resize, "resize").start();
      double nanos = 0;
      int slices = 0;
      do {
        nanos += Arm.timeReads("shrinking", positions, cache::read);
        slices++;
      } while (!resize.isDone());
      try {
        resize.get();
      } catch (ExecutionException | InterruptedException e) {
        throw new IOException("the resize failed", e);
      }
      cache.pool().resize(bytes);
      return nanos / slices;
    });
    return List.of(atRest, shrinking);
  }

  private interface Creation {
    void write(Path path) throws IOException;
  }

  /** Creates, writes and closes small files, with no force. */
  static List<Arm> smallFiles(Stage stage) throws IOException {
    BufferPool pool = stage.keep(BufferPool.builder().frames(1024).build());
    FileOptions options = FileOptions.defaults().withLazyForce(true).withCreateNew(true);
    byte[] contents = new byte[SMALL_FILE_BYTES];
    Path path = stage.file(0);
    return List.of(
        creating(Stage.POOL, path, fresh -> {
          try (PagedFile file = pool.open(fresh, options);
              FileChannel channel = file.channel()) {
            channel.write(ByteBuffer.wrap(contents));
          }
        }),
        creating("files_write", path, fresh -> Files.write(fresh, contents)));
  }

  private static Arm creating(String name, Path path, Creation creation) {
    return new Arm(name, round -> {
      long nanos = 0;
      for (int file = 0; file < SMALL_FILES; file++) {
        Files.delete(path);
        long start = System.nanoTime();
        creation.write(path);
        nanos += System.nanoTime() - start;
        Arm.check(name, SMALL_FILE_BYTES, Files.size(path));
      }
      return (double) nanos / SMALL_FILES;
    });
  }
}
