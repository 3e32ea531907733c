package io.bufferpool.bench.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FrameInfo;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.bench.log.RedoLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fails the first operation of the disk, then the second, and so on until none is left. */
@Tag("slow")
class EveryFailureTest {

  private static final Script SCRIPT = new Script(7, 1, 2, 12, 512);

  private final List<DelayedStore> stores = new ArrayList<>();
  private boolean delayed;
  private int frames;
  private int overtakes;
  private SimulatedDisk disk;
  private long made;
  private long acknowledged;

  @ParameterizedTest(name = "lastingly={0}, delayed={1}, frames={2}")
  @CsvSource({
    "false,false,6",
    "true,false,6",
    "false,true,6",
    "true,true,6",
    "false,true,14",
    "true,true,14"
  })
  void noFailureLeaksAFrameOrALatchOrLosesACommit(boolean lastingly, boolean delayed, int frames)
      throws IOException {
    this.delayed = delayed;
    this.frames = frames;
    int nth = 0;
    for (boolean reached = true; reached; ) {
      nth++;
      try {
        reached = runFailing(nth, lastingly);
      } catch (IOException | RuntimeException | AssertionError e) {
        throw new AssertionError("after failing operation " + nth, e);
      }
    }
    assertTrue(nth > 100, "only " + nth + " operations");
    assertEquals(delayed, overtakes > 0);
  }

  private boolean runFailing(int nth, boolean lastingly) throws IOException {
    disk = new SimulatedDisk(1, 128);
    stores.clear();
    made = 0;
    acknowledged = 0;
    try (Ledger ledger = open()) { // Leaves something to redo.
      recover(ledger);
      work(ledger, 9);
    }
    disk.cutPower();

    disk.failAt(nth, lastingly);
    attempt(() -> {
      try (Ledger ledger = open()) {
        attempt(() -> {
          recover(ledger);
          made = Audit.check(ledger, SCRIPT, new long[] {acknowledged})[0];
          work(ledger, 30);
        });
        stores.forEach(DelayedStore::drain);
        assertNothingLeaked(ledger);
      }
    });
    boolean reached = disk.hasFailed();
    overtakes += stores.stream().mapToInt(DelayedStore::overtakes).sum();

    disk.cutPower();
    try (Ledger ledger = open()) {
      recover(ledger);
      assertTrue(Audit.check(ledger, SCRIPT, new long[] {acknowledged})[0] <= made);
    }
    return reached;
  }

  /** Goes on after errors, so that whatever is acknowledged after one is checked too. */
  private void work(Ledger ledger, int changes) throws IOException {
    for (int step = 1; step <= changes; step++) {
      attempt(() -> {
        long lsn = ledger.apply(SCRIPT.change(0, made + 1), () -> {});
        if (++made % 3 == 0) {
          ledger.log.flushTo(lsn);
          acknowledged = made;
        }
      });
      if (step % 13 == 0) {
        attempt(() -> {
          ledger.checkpoint();
          acknowledged = made;
        });
      } else if (step % 17 == 0) {
        attempt(ledger.files.get(0)::flush);
      }
    }
  }

  private void assertNothingLeaked(Ledger ledger) throws IOException {
    BufferPool pool = ledger.pool;
    assertEquals(List.of(), pool.inspect().filter(FrameInfo::held).toList());
    assertEquals(frames, pool.stats().freeFrames() + pool.inspect().count());
    for (PagedFile file : ledger.files) {
      file.abandon(); // Times out on a page that is still held, loading or being written.
    }
    assertEquals(frames, pool.stats().freeFrames());
  }

  private void recover(Ledger ledger) throws IOException {
    FileGroup group = ledger.pool.group("ledger", 0, Long.MAX_VALUE);
    ledger.recover(SCRIPT, this::openStore, options -> options.withGroup(group));
  }

  private PageStore openStore(String name) {
    if (!delayed) {
      return disk.open(name);
    }
    DelayedStore store = new DelayedStore(disk.open(name), stores.size());
    stores.add(store);
    return store;
  }

  private Ledger open() throws IOException {
    RedoLog log = RedoLog.open(disk.open(Ledger.LOG));
    return new Ledger(
        log,
        BufferPool.builder()
            .pageSize(SCRIPT.pageSize())
            .frames(frames)
            .topology(Topology.simulated(1, () -> 0))
            .backgroundWriter(false)
            .timeout(Duration.ofSeconds(5))
            .writeAheadLog(log)
            .build(),
        Protection.IMAGES);
  }

  private interface Step {
    void run() throws IOException;
  }

  private static void attempt(Step step) throws IOException {
    try {
      step.run();
    } catch (IOException e) {
      if (!Simulation.isInjected(e)) {
        throw e;
      }
    }
  }
}
