package io.bufferpool.internal.load;

import io.bufferpool.PoolExhaustedException;
import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.policy.Standing;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.table.PageState;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Loads some pages that no scan is stepping through. It runs a stream over them, and then further streams over those
 * that are left, one page to a read. So a read that fails costs only the pages that fail by themselves. One thread
 * drives it.
 */
final class LoadJob implements ReadStream.Listener {
  /** After so many failures in a row the store is taken to be broken, and the rest is not tried. */
  private static final int MAX_FAILURES = 1024;

  private final PageLoader loader;
  private final CachedFile file;
  private final FrameSupply supply;
  private final Standing standing;
  private final Site site;

  /** Whether every page must have been resident. A hint drops those that cannot be loaded at once. */
  private final boolean insists;

  private final Queue<Long> left = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final AtomicInteger failures = new AtomicInteger();
  private final Deadline patience;
  private Pages pages;
  private ReadStream stream;
  private long loadedBefore;
  private long loadedAtLastLook;

  LoadJob(
      PageLoader loader,
      CachedFile file,
      Pages pages,
      FrameSupply supply,
      Standing standing,
      Site site,
      boolean insists) {
    this.loader = loader;
    this.file = file;
    this.supply = supply;
    this.standing = standing;
    this.site = site;
    this.insists = insists;
    this.patience = file.deadline();
    this.pages = pages;
    this.stream = new ReadStream(
        loader,
        file,
        pages,
        supply,
        /* insists= */ false,
        standing,
        file.io().maxReadPages(),
        this);
  }

  @Override
  public void saw(long index, long state) {
    if (!PageState.isResident(state) && !PageState.isAbsent(state)) {
      skipped(pages.get(index)); // Somebody else is loading it, and may fail.
    }
  }

  @Override
  public void skipped(long page) {
    if (insists && !file.extent().isClosing() && page < file.extent().pageCount()) {
      left.add(page);
    } else if (insists) {
      failure.compareAndSet(null, file.extent().isClosing() ? file.closed() : file.outside(page));
    }
  }

  @Override
  public void failed(long page, Throwable cause, boolean alone) {
    if (alone) {
      failure.compareAndSet(null, cause);
      failures.addAndGet(cause instanceof PoolExhaustedException ? MAX_FAILURES : 1);
    } else {
      left.add(page);
    }
  }

  /**
   * Begins as many reads as there is room for, and tells whether the job is over. It waits for no page, and for a frame
   * only if it insists.
   */
  boolean step() {
    try {
      if (!advance()) {
        return false;
      }
      if (!left.isEmpty() && failures.get() >= MAX_FAILURES) {
        return true;
      } else if (!left.isEmpty()) {
        startOver();
        return advance() && left.isEmpty();
      }
      return true;
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
      stream.skipTo(pages.count());
      left.clear();
      return !stream.hasReadsInFlight();
    }
  }

  /** Tells whether the present stream is over. */
  private boolean advance() {
    if (loadedAtLastLook != loaded()) {
      loadedAtLastLook = loaded();
      failures.set(0);
      patience.restart(file.timeoutNanos());
    }
    if (file.extent().isClosing() || failures.get() >= MAX_FAILURES) {
      if (insists && (stream.seen() < pages.count() || !left.isEmpty())) {
        failure.compareAndSet(null, file.closed());
      }
      stream.skipTo(pages.count());
      left.clear();
    }
    stream.setSite(site);
    stream.advance(pages.count(), false);
    return stream.seen() == pages.count() && !stream.hasReadsInFlight();
  }

  private void startOver() throws PoolTimeoutException {
    long[] again = left.stream().mapToLong(Long::longValue).sorted().toArray();
    left.clear();
    if (patience.hasPassed()) {
      boolean absent = PageState.isAbsent(file.table().state(again[0]));
      throw absent
          ? file.exhausted(again[0], patience, loader.allocator().frames(), stream.awaited())
          : file.timeout(again[0], patience);
    }
    loadedBefore = loaded();
    pages = Pages.list(again);

    stream = new ReadStream(loader, file, pages, supply, insists, standing, 1, this);
  }

  /** Returns how many pages it has loaded. */
  long loaded() {
    return loadedBefore + stream.loaded();
  }

  /** Returns the first failure, if there was one. */
  @Nullable
  Throwable failure() {
    return failure.get();
  }
}
