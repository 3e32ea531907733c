package io.bufferpool.internal.load;

import io.bufferpool.Placement;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.memory.Sites;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import io.bufferpool.internal.support.Workers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads pages that the user names before they are needed. Each file with such work has one job, which keeps the file's
 * queue full from as many requests as that takes. So a store that stalls holds up no other file's requests.
 */
public final class Prefetcher {
  private static final System.Logger LOG = System.getLogger("io.bufferpool");

  /** A file keeps so many prefetches waiting, and drops further ones. */
  private static final int MAX_WAITING = 1024;

  /** A job that waits for a frame or for another thread's load is told of neither, so it looks again this often. */
  private static final long RETRY_NANOS = 4_000_000;

  /** A job whose file has transfers in flight is woken by their ends, and so looks less often. */
  private static final long LONG_RETRY_NANOS = 100_000_000;

  private final PageLoader loader;
  private final FrameAllocator allocator;
  private final Sites sites;
  private final Workers workers;
  private final Callbacks callbacks;

  /** The job of each file that has requests. Guarded by this. */
  private final Map<CachedFile, Loads> byFile = new HashMap<>();

  /** A job that is yet to be made, since sorting its pages is no work for the caller, and what is told of its end. */
  private record Request(Supplier<LoadJob> job, CompletableFuture<Long> done) {}

  public Prefetcher(PageLoader loader, Workers workers) {
    this.loader = loader;
    this.allocator = loader.allocator();
    this.sites = loader.residents().partitions().sites();
    this.workers = workers;
    this.callbacks = new Callbacks(workers);
  }

  /**
   * Loads a range in the background, for the calling thread's node. More than the pool holds would only evict itself.
   */
  public void prefetch(CachedFile file, long from, long to) {
    hint(file, () -> Pages.range(from, from + Math.min(to - from, allocator.framesFor(file))));
  }

  /** Loads pages, given in an array that it may keep, in the background. */
  public void prefetch(CachedFile file, long[] pages) {
    hint(
        file,
        () -> Pages.list(Arrays.stream(pages)
            .sorted()
            .distinct()
            .limit(allocator.framesFor(file))
            .toArray()));
  }

  /** Whoever asks for a page that failed meets the failure again, so it is only logged. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void hint(CachedFile file, Supplier<Pages> pages) {
    Site site = sites.current();
    submit(
            file,
            true,
            () -> new LoadJob(loader, file, pages.get(), allocator, Standing.AWAITED, site, false))
        .exceptionally(error -> {
          LOG.log(System.Logger.Level.DEBUG, () -> "A prefetch of " + file + " failed", error);
          return 0L;
        });
  }

  /** As {@link #prefetch(CachedFile, long[])}, but it drops nothing. */
  public CompletableFuture<Void> load(CachedFile file, long[] pages) {
    Site site = sites.current();
    return detach(submit(
            file,
            false,
            () -> new LoadJob(
                loader,
                file,
                Pages.list(Arrays.stream(pages).sorted().distinct().toArray()),
                allocator,
                Standing.AWAITED,
                site,
                true))
        .thenAccept(loaded -> {}));
  }

  /** Loads sorted pages into the frames of a supply, in the background. It gives their number even if some fail. */
  public CompletableFuture<Long> warm(
      CachedFile file, long[] pages, FrameSupply supply, Consumer<Throwable> onFailure) {
    LoadJob job = new LoadJob(
        loader, file, Pages.list(pages), supply, Standing.UNPROVEN, sites.current(), false);
    return submit(file, false, () -> job).exceptionally(error -> {
      onFailure.accept(error);
      return job.loaded();
    });
  }

  /** Returns a future that follows another in a task of its own, so that a user's callback holds up no file's loads. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private <T> CompletableFuture<T> detach(CompletableFuture<T> source) {
    CompletableFuture<T> result = new CompletableFuture<>();
    source.whenComplete((value, error) -> {
      callbacks.run(() -> {
        if (error == null) {
          result.complete(value);
        } else {
          result.completeExceptionally(
              error instanceof CompletionException ? error.getCause() : error);
        }
      });
    });
    return result;
  }

  /** Loads a file from its start on this thread, and returns how many pages that took. */
  public long prewarm(CachedFile file, Placement placement) throws IOException {
    FrameSupply supply = allocator.placing(placement);
    LoadJob job = new LoadJob(
        loader,
        file,
        Pages.range(0, Math.min(file.extent().pageCount(), allocator.framesFor(file))),
        supply,
        Standing.FAVOURED,
        sites.current(),
        false);
    for (long seen = file.io().progress(); !job.step(); seen = file.io().progress()) {
      long before = seen;
      file.io().await(() -> file.io().progress() != before, new Deadline(RETRY_NANOS));
    }
    Failures.rethrow(job.failure());
    return job.loaded();
  }

  private CompletableFuture<Long> submit(CachedFile file, boolean mayDrop, Supplier<LoadJob> job) {
    Request request = new Request(job, new CompletableFuture<>());
    Loads loads;
    synchronized (this) {
      loads = byFile.computeIfAbsent(file, Loads::new);
      if (!mayDrop || loads.waiting.size() < MAX_WAITING) {
        loads.waiting.add(request);
      }
    }
    if (!loads.wake()) {
      for (Request refused = loads.next(true); refused != null; refused = loads.next(true)) {
        refused
            .done()
            .completeExceptionally(
                new IOException("No thread could be started to load pages of " + file));
      }
    }
    return request.done();
  }

  /** One file's requests. */
  private final class Loads extends Job {
    private final CachedFile file;

    /** Guarded by the prefetcher. */
    private final Queue<Request> waiting = new ArrayDeque<>();

    private final Map<LoadJob, CompletableFuture<Long>> running = new LinkedHashMap<>();

    Loads(CachedFile file) {
      super(workers);
      this.file = file;
    }

    /** Returns the next request. If there is none and the job is idle, the file no longer has a job. */
    @Nullable
    Request next(boolean idle) {
      synchronized (Prefetcher.this) {
        Request request = waiting.poll();
        if (request == null && idle) {
          byFile.remove(file, this);
        }
        return request;
      }
    }

    @Override
    protected long step() {
      long seen = file.io().progress();
      running.entrySet().removeIf(job -> isOver(job.getKey(), job.getValue()));
      while (running.isEmpty() || (file.io().room() > 0 && loader.allowance(file) > 0)) {
        Request request = next(running.isEmpty());
        if (request == null) {
          break;
        }
        start(request);
      }
      if (running.isEmpty()) {
        return Host.FOREVER;
      } else if (file.io().awaitProgress(this, seen)) {
        return 0;
      }
      return file.io().isIdle() ? RETRY_NANOS : LONG_RETRY_NANOS;
    }

    private void start(Request request) {
      try {
        LoadJob job = request.job().get();
        if (!isOver(job, request.done())) {
          running.put(job, request.done());
        }
      } catch (RuntimeException | Error e) {
        request.done().completeExceptionally(e);
      }
    }

    private boolean isOver(LoadJob job, CompletableFuture<Long> done) {
      if (!job.step()) {
        return false;
      }
      Throwable failure = job.failure();
      if (failure == null) {
        done.complete(job.loaded());
      } else {
        done.completeExceptionally(failure);
      }
      return true;
    }
  }
}
