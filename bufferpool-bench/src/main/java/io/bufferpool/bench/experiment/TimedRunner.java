package io.bufferpool.bench.experiment;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;

/** Times one thread for each client on this machine's nodes. The kernel places the threads. */
final class TimedRunner implements Runner {
  static final int PAGE_SIZE = 8192;

  private static final int CACHE_LINE = 64;
  private static final int WARM_UP_ACCESSES_PER_FRAME = 3;
  private static final int ACCESSES_PER_CLOCK_READING = 32;

  private final Path data;
  private final int frames;
  private final Duration length;

  /** Takes what the clients read, so that the compiler cannot drop the reads. */
  private final LongAdder sink = new LongAdder();

  /** Fills the file with the data. It has no holes, so a miss copies from the OS cache. */
  TimedRunner(Path data, int frames, Duration length) throws IOException {
    this.data = data;
    this.frames = frames;
    this.length = length;
    byte[] page = new byte[PAGE_SIZE];
    Arrays.fill(page, (byte) 1);
    try (OutputStream out = Files.newOutputStream(data)) {
      for (long left = Load.dataPages(frames); left > 0; left--) {
        out.write(page);
      }
    }
    try (FileChannel channel = FileChannel.open(data, StandardOpenOption.WRITE)) {
      channel.force(false); // Or the kernel would write it back during the first runs.
    }
  }

  @Override
  public Outcome run(Trial trial, long seed) throws IOException {
    BufferPool.Builder builder = trial.arm().builder(frames).pageSize(PAGE_SIZE);
    try (BufferPool pool = builder.build();
        PagedFile file = pool.open(data, trial.fileOptions())) {
      FeatureCheck.check(trial.arm(), pool, builder);
      if (pool.topology().nodes().size() > 1) {
        FeatureCheck.checkMemory(trial.arm(), pool.memory());
      }
      ExecutorService threads = Executors.newFixedThreadPool(trial.clients());
      try {
        return measure(trial, pool, file, threads, new SplittableRandom(seed));
      } finally {
        threads.shutdownNow();
      }
    }
  }

  private Outcome measure(
      Trial trial,
      BufferPool pool,
      PagedFile file,
      ExecutorService threads,
      SplittableRandom random)
      throws IOException {
    long warmUp = (long) WARM_UP_ACCESSES_PER_FRAME * frames / trial.clients();
    SharedPasses passes = trial.load() == Load.PARALLEL_SCAN ? new SharedPasses(file) : null;
    List<Future<Long>> counts = new ArrayList<>();
    List<CompletableFuture<Boolean>> warm = new ArrayList<>();
    CompletableFuture<Long> deadline = new CompletableFuture<>();
    for (int client = 0; client < trial.clients(); client++) {
      int number = client;
      long seed = random.nextLong();
      CompletableFuture<Boolean> ready = new CompletableFuture<>();
      warm.add(ready);
      counts.add(threads.submit(() -> {
        // Made by its thread, so that no two clients' states share a cache line.
        try (Pager pages = passes != null
            ? passes.join()
            : Pager.of(file, trial.load().pages(number, frames, new SplittableRandom(seed)))) {
          sink.add(read(trial.load(), pages, warmUp));
          ready.complete(true);
          return readUntil(trial.load(), pages, deadline.get());
        } finally {
          ready.complete(false);
        }
      }));
    }
    warm.forEach(CompletableFuture::join);
    PoolStats before = pool.stats();
    long start = System.nanoTime();
    deadline.complete(start + length.toNanos());
    long accesses = 0;
    for (Future<Long> count : counts) {
      accesses += await(count);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Outcome(accesses, seconds, before, pool.stats(), file.residentPagesByNode());
  }

  private long readUntil(Load load, Pager pages, long deadlineNanos) throws IOException {
    long accesses = 0;
    long sum = 0;
    do {
      sum += read(load, pages, ACCESSES_PER_CLOCK_READING);
      accesses += ACCESSES_PER_CLOCK_READING;
    } while (System.nanoTime() - deadlineNanos < 0);
    sink.add(sum);
    return accesses;
  }

  private static long read(Load load, Pager pages, long accesses) throws IOException {
    int step = load == Load.LOOKUP ? PAGE_SIZE : CACHE_LINE;
    long sum = 0;
    for (long access = 0; access < accesses; access++) {
      PageCursor cursor = pages.next();
      for (int offset = 0; offset < PAGE_SIZE; offset += step) {
        sum += cursor.getLong(offset);
      }
      cursor.release();
    }
    return sum;
  }

  private static long await(Future<Long> count) throws IOException {
    try {
      return count.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the experiment was interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw new IllegalStateException("a client failed", e);
    }
  }
}
