package io.bufferpool.internal.write;

import io.bufferpool.WriteCause;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import io.bufferpool.internal.support.Stack;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The background writer of one file. It writes the dirty victims that misses hand to it, and over the dirty limit any
 * of the file's dirty pages. Each file has its own, so a store, a hook or a log that blocks holds up no other file's.
 *
 * <p>A file has <em>credit</em> while few of its victims are waiting or in flight. A store that is stuck uses its
 * credit up and gets none back, so nobody has to find out that it is stuck.
 */
public final class WriteBehind extends Job {
  /** A step writes at most this many pages one after another, and looks at no more than so many of the dirty set. */
  private static final int SERIAL_STEP = 32;

  private static final int MAX_LOOKS = 4096;

  /** After a failed write it rests for long, or briefly if a thread is waiting for it. */
  private static final long LONG_REST_NANOS = 1_000_000_000;

  private static final long BRIEF_REST_NANOS = 10_000_000;

  private final Writers writers;
  private final PageWriter writer;
  private final CachedFile file;
  private final VictimLine line;
  private final WriteBatch victims;
  private final WriteBatch overLimit;
  private final LongPredicate inline;

  /** The batch of the last miss that wrote its own victim, for the next to use. */
  private final AtomicReference<@Nullable WriteBatch> spare = new AtomicReference<>();

  private volatile LongConsumer cleaned = address -> {};
  private volatile int node = -1;
  private volatile @Nullable Failure failure;
  private volatile boolean urged;

  /** Whether its last round of the dirty set found nothing to write, because those pages are held. */
  private volatile boolean inVain;

  /** Whether the dirty limit lists it among the files that may have dirty pages. */
  volatile boolean listed;

  // Its steps' own.
  private long[] picked = {};
  private long nextPage;
  private boolean roundHasWritten;
  private long heldRestNanos;

  /** The last write that failed, and when the listener was last told of one. */
  private record Failure(Throwable cause, long at, long reportedAt) {}

  WriteBehind(Writers writers, CachedFile file) {
    super(writers.workers);
    this.writers = writers;
    this.writer = writers.writer;
    this.file = file;
    this.line = new VictimLine(writers.descriptors);
    this.victims = new Batch(true);
    this.overLimit = new Batch(false);
    this.inline = after -> isSerial();
  }

  private final class Batch extends WriteBatch {
    private final boolean ofVictims;

    Batch(boolean ofVictims) {
      super(file, WriteCause.BACKGROUND);
      this.ofVictims = ofVictims;
    }

    @Override
    void written(long address) {
      if (ofVictims) {
        cleaned.accept(address);
      }
    }

    @Override
    void failed(Throwable error) {
      noteFailure(error);
    }
  }

  CachedFile file() {
    return file;
  }

  /** Tells whether a frame's dirty page has been handed to it, and its write has yet to begin. */
  public boolean has(long address) {
    return line.has(address);
  }

  /**
   * Hands it a dirty victim if the file has credit. Call {@link #start} after the last.
   *
   * @param credit how many victims the file may have waiting or in flight
   * @param whenWritten is told of the frame once the page is clean
   */
  public boolean hand(long page, long address, int credit, LongConsumer whenWritten) {
    if (!whenWritten.equals(cleaned)) {
      cleaned = whenWritten;
    }
    follow(address);
    return restLeft() <= 0 && line.add(page, address, credit - victims.inFlight());
  }

  /** Makes its next steps run on the node of a frame that it is to write. */
  void follow(long address) {
    int wanted = writers.nodeOf.applyAsInt(address);
    if (node != wanted) {
      node = wanted;
    }
  }

  /** Sees that its next step begins soon. It never throws. */
  public void start() {
    try {
      Stack.checkRoomForMiss();
    } catch (StackOverflowError e) {
      return; // Whoever needs the pages written starts it again.
    }
    if (writers.isEnabled() && !wake()) {
      writers.reportNoThread();
    }
  }

  /** Says that a thread is waiting for its writes, so that it rests only briefly after a failure. */
  public void urge() {
    if (failure != null) {
      urged = true;
    }
    start();
  }

  /** Returns why a write has failed since a time, if one has. */
  public @Nullable Throwable failureSince(long nanoTime) {
    Failure last = failure;
    return last != null && last.at() - nanoTime >= 0 ? last.cause() : null;
  }

  /**
   * Writes the adjacent dirty pages from {@code first} on this thread, as far as they can be copied at once. It waits
   * for no latch. Each write through the double-write file costs a force, so there the waiting victims go with them.
   */
  public void writeHere(long first, long maxPages, WriteCause cause) throws IOException {
    Stack.checkRoomForTransfers();
    WriteBatch batch = spare.getAndSet(null);
    if (batch == null || batch.cause() != cause) {
      batch = new WriteBatch(file, cause);
    }
    writer.catchUp(batch);
    long[] others = file.isRepairable() ? new long[VictimLine.CAPACITY] : null;
    int count = others == null ? 0 : line.take(others, VictimLine.CAPACITY - 1);
    try {
      writer.write(batch, first, false, first + maxPages, after -> true);
      for (int index = 0; others != null && index < count; index++) {
        writer.write(batch, others[index], false, others[index] + 1, after -> true);
      }
    } finally {
      writer.send(batch.stage);
    }
    batch.finish();
    for (int index = 0; others != null && index < count; index++) {
      cleaned.accept(file.table().address(others[index]));
    }
    spare.set(batch);
  }

  /** Is told that a page has turned dirty while the pool is over its limit. */
  void dirtied() {
    inVain = false;
    start();
  }

  /** Tells whether a writer would wait for it in vain, because only the holders of pages can let it go on. */
  boolean isBlockedByHolds() {
    return inVain && !file.io().isWriting();
  }

  @Override
  protected int node() {
    return node;
  }

  @Override
  protected long step() {
    if (file.durability().hasFailed() || !equals(writers.of(file))) {
      line.clear();
      writers.limit.unlist(this);
      return Host.FOREVER;
    }
    long rest = restLeft();
    if (rest > 0) {
      return rest;
    }
    urged = false;
    if (picked.length == 0) {
      picked = new long[VictimLine.CAPACITY];
    }
    long seen = file.io().progress();
    begin(victims, line.take(picked, room()));
    long delay = writers.limit.needsCleaning(this) ? clean() : Host.FOREVER;
    if (line.size() == 0 && delay > 0) {
      return delay;
    }
    return room() > 0 || file.io().awaitProgress(this, seen) ? 0 : Host.FOREVER;
  }

  /** Returns how many writes a step may begin. */
  private int room() {
    int slots = file.io().room();
    if (slots > 0 && file.isRepairable()) {
      return VictimLine.CAPACITY;
    }
    return Math.min(VictimLine.CAPACITY, slots > 0 && isSerial() ? SERIAL_STEP : slots);
  }

  private boolean isSerial() {
    return file.io().prefersSerialWrites();
  }

  /** Goes on round the dirty set, and begins the writes that the limit calls for. Returns when to go on again. */
  private long clean() {
    long most = Math.min(picked.length, writers.limit.excess());
    int count = 0;
    int runsLeft = room();
    boolean roundEnded = false;
    for (int look = 0; look < MAX_LOOKS && count < most && !roundEnded; look++) {
      long page = file.dirty().next(nextPage);
      roundEnded = page == PageTable.NONE;
      if (!roundEnded
          && PageState.isWritable(file.table().state(page))
          && writers.limit.isOverAt(file.table().address(page))) {
        if ((count == 0 || page != picked[count - 1] + 1) && --runsLeft < 0) {
          break;
        }
        picked[count++] = page;
      }
      nextPage = page + 1;
    }
    roundHasWritten |= begin(overLimit, count) > 0;
    if (!roundEnded) {
      return 0;
    }
    boolean fruitless = !roundHasWritten;
    roundHasWritten = false;
    inVain = fruitless;
    // Nobody tells it when a dirty page is released, so it looks again less and less often.
    heldRestNanos = fruitless
        ? Math.min(LONG_REST_NANOS, Math.max(BRIEF_REST_NANOS / 2, 2 * heldRestNanos))
        : 0;
    return heldRestNanos;
  }

  /** Begins the writes of the first so many picked pages, sorted and merged, and returns how many pages those have. */
  private int begin(WriteBatch batch, int count) {
    if (count == 0) {
      return 0;
    }
    writer.catchUp(batch);
    Arrays.sort(picked, 0, count);
    batch.takeFailure();
    int pages = 0;
    try {
      long lsn = LogGate.UNKNOWN;
      for (int index = 0; index < count; index++) {
        if (file.isLogged() && PageState.isWritable(file.table().state(picked[index]))) {
          lsn = Math.max(lsn, writer.lsnOf(file, file.table().address(picked[index])));
        }
      }
      writer.gate().pass(lsn); // One log flush, instead of one for each run.
      for (int first = 0, end = 1; first < count && !batch.hasFailed(); end = first + 1) {
        while (end < count && picked[end] == picked[end - 1] + 1) {
          end++;
        }
        int written = writer.write(batch, picked[first], false, picked[end - 1] + 1, inline);
        pages += written;
        first += Math.max(1, written);
      }
    } catch (Throwable e) { // A log in another JVM language can throw any kind.
      noteFailure(e);
    } finally {
      writer.send(batch.stage);
      file.io().submit();
    }
    return pages;
  }

  private long restLeft() {
    Failure last = failure;
    if (last == null) {
      return 0;
    }
    return last.at() + (urged ? BRIEF_REST_NANOS : LONG_REST_NANOS) - Host.nanoTime();
  }

  private void noteFailure(Throwable cause) {
    IOException error = new IOException(
        "A background write of " + file + " failed, and its pages stayed dirty: " + cause, cause);
    file.durability().noteBackgroundError(error);
    boolean reports;
    synchronized (this) {
      Failure last = failure;
      long now = Host.nanoTime();
      reports = last == null || now - last.reportedAt() >= LONG_REST_NANOS;
      failure = new Failure(cause, now, last == null || reports ? now : last.reportedAt());
    }
    if (reports) {
      writers.report(error);
    }
  }
}
