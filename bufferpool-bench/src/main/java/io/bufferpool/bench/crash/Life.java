package io.bufferpool.bench.crash;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.bench.crash.Site.Layout;
import io.bufferpool.bench.log.RedoLog;
import io.bufferpool.internal.spi.Simulator;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One pool on a simulated disk, from its building to its crash: its stores, its files, and the checks that run beside
 * its work.
 */
final class Life implements Closeable {
  final Ledger ledger;
  final Setup setup;

  /** The ledger's zone comes first. */
  final List<Zone> zones = new ArrayList<>();

  /** Null if the pool opens nothing by path. */
  @Nullable
  Shelf shelf;

  private final Site site;
  private final SimulatedDisk disk;
  private final SimulatedProvider folder;
  private final int depth;
  private final Script script;
  private final SplittableRandom random;
  private final RedoLog log;
  private final Crew devices;
  private final DirtyRule dirty;
  private final List<TimedStore> stores = new ArrayList<>();
  private boolean closing;

  Life(
      Simulator simulator,
      Site site,
      Script script,
      Protection protection,
      Setup setup,
      SplittableRandom random)
      throws IOException {
    this.site = site;
    this.disk = site.disk;
    this.script = script;
    this.setup = setup;
    this.random = random;
    devices = new Crew(simulator);
    depth = setup.nextDepth();
    folder = new SimulatedProvider(disk, site.home(), this::behindChannel);
    log = RedoLog.open(disk.open(Ledger.LOG));
    BufferPool.Builder builder = setup
        .builder()
        .threadFactory(simulator)
        .errorListener(this::backgroundError)
        .writeAheadLog(new TimedLog(log, random.split(), setup.nextUsualNanos()));
    if (protection == Protection.DOUBLE_WRITE && site.layout == Layout.STORES) {
      builder.doubleWrite(unchecked(disk.open(Ledger.DOUBLE_WRITE)));
    } else if (protection == Protection.DOUBLE_WRITE) {
      builder.doubleWrite(folder.home.resolve(Ledger.DOUBLE_WRITE));
    }
    try {
      ledger = new Ledger(log, builder.build(), protection);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    dirty = new DirtyRule(
        ledger.pool,
        setup.dirtyLimit,
        script.writers() * Script.MAX_HELD
            + setup.scratchZones * Setup.SCRATCH_THREADS
            + Shelf.HOLDS);
  }

  private void backgroundError(IOException error) {
    devices.start(() -> {
      throw error;
    });
  }

  /** Recovers the ledger and audits it, and returns how many changes of each writer it has. */
  long[] recover(long[] acknowledged) throws IOException {
    int threads = script.writers() + Setup.READERS + Setup.KEEPERS;
    Zone zone = addZone(ledger.files, threads, Setup.ledgerHolds(script));
    long[] found = new long[script.writers()];
    zone.use(() -> {
      openFiles(zone);
      Redo.run(ledger, shelf, random.split());
      System.arraycopy(Audit.check(ledger, script, acknowledged), 0, found, 0, found.length);
    });
    return found;
  }

  private void openFiles(Zone zone) throws IOException {
    List<NamedFile> named = new ArrayList<>();
    for (int file = 0; file < script.files(); file++) {
      UnaryOperator<FileOptions> more = options -> withDepth(zone.join(options), depth);
      String name = Ledger.DATA + file;
      if (site.layout == Layout.PATHS) {
        List<String> names = List.of(name, SimulatedProvider.SUBFOLDER + "/" + name, name + "c");
        NamedFile next = new NamedFile(ledger, site, folder.home, names, more, random.split());
        named.add(next);
        ledger.files.add(next.open());
      } else {
        ledger.files.add(ledger.pool.open(
            timed(disk.open(name), depth, /* logFirst= */ true),
            more.apply(ledger.options(Ledger.CHECKSUM))));
      }
    }
    if (site.layout != Layout.STORES) {
      shelf = new Shelf(
          ledger, site, folder.home, named, options -> withDepth(options, depth), random.split());
    }
  }

  /** Opens one or two new scratch files, as the next zone. */
  List<ScratchFile> openScratch() throws IOException {
    List<PagedFile> files = new ArrayList<>();
    Zone zone = addZone(files, Setup.SCRATCH_THREADS, Setup.SCRATCH_THREADS);
    List<ScratchFile> scratch = new ArrayList<>();
    for (int left = random.nextInt(1, 3); left > 0; left--) {
      int id = ledger.pool.files().size();
      PageStore store = disk.open("scratch" + id);
      ScratchFile.fill(store, id, setup.nextScratchPages());
      int depth = setup.nextDepth();
      PagedFile file = ledger.pool.open(
          timed(store, depth, /* logFirst= */ false),
          withDepth(zone.join(FileOptions.defaults().withUnlogged(true)), depth));
      files.add(file);
      scratch.add(new ScratchFile(file, id, !zone.mayHaveMinimum(), this::checkAfterChange));
    }
    return scratch;
  }

  private Zone addZone(List<PagedFile> files, int threads, int holds) {
    Zone zone = new Zone(ledger.pool, "zone" + zones.size(), files, setup, threads, holds, random);
    zones.add(zone);
    return zone;
  }

  private static FileOptions withDepth(FileOptions options, int depth) {
    return depth == Setup.NO_DEPTH ? options : options.withIoDepth(depth);
  }

  private PageStore behindChannel(PageStore store) {
    return Site.hasPages(store.toString())
        ? checked(store, depth, /* logFirst= */ true)
        : unchecked(store);
  }

  private PageStore unchecked(PageStore store) {
    return new TimedStore(store, random.split(), setup.nextUsualNanos(), (transfer, others) -> {});
  }

  /** As {@link #checked}, and half of these stores are asynchronous. */
  PageStore timed(PageStore store, int depth, boolean logFirst) {
    TimedStore timed = checked(store, depth, logFirst);
    if (random.nextBoolean()) {
      timed.startDevice(devices);
    }
    return timed;
  }

  /** Makes a store take time, and checks the rules whenever one of its transfers begins. */
  private TimedStore checked(PageStore store, int depth, boolean logFirst) {
    String name = store.toString();
    TimedStore timed = new TimedStore(
        store,
        random.split(),
        setup.nextUsualNanos(),
        (transfer, others) -> devices.check(() -> {
          StoreRules.checkInFlight(name, transfer, others, depth);
          if (logFirst) {
            StoreRules.checkLogFirst(name, transfer, log.durableLsn());
          }
          checkZones();
        }));
    stores.add(timed);
    return timed;
  }

  void checkZones() {
    if (!closing) {
      zones.forEach(zone -> zone.check(!disk.hasFailed()));
    }
  }

  /**
   * Checks the rules after pages may have turned dirty. A write that fails makes its pages dirty again, whatever the
   * limit.
   */
  void checkAfterChange() {
    checkZones();
    if (!disk.hasFailed()) {
      dirty.check();
    }
  }

  PoolStats stats() {
    return ledger.pool.stats();
  }

  int overtakes() {
    return stores.stream().mapToInt(TimedStore::overtakes).sum();
  }

  /** Checks that nothing has leaked, and stops as a crash would. */
  @Override
  public void close() throws IOException {
    closing = true;
    Leaks.check(ledger.pool);
    disk.failAt(1, /* lastingly= */ true); // Nothing reaches the disk after a crash.
    ledger.close();
    for (TimedStore store : stores) {
      store.close(); // The pool has not closed those that it failed to open, or only copied to.
    }
    devices.awaitAll();
  }
}
