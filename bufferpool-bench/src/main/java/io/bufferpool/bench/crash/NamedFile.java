package io.bufferpool.bench.crash;

import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.bench.crash.Audit.Violation;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A logged file that is opened by path, and goes round three names. Renames are not logged, so a recovery looks which
 * name exists. If two do, the later one is a <em>decoy</em>: a file that a rename was about to replace.
 */
final class NamedFile {
  private static final int AIM_ONE_IN = 24;
  private static final int HOOK_THROWS_ONE_IN = 12;
  private static final long FAILING_HOOK_NANOS = 200_000;

  private final Ledger ledger;
  private final SimulatedDisk disk;
  private final Path home;
  private final List<String> names;
  private final FileOptions options;
  private final SplittableRandom random;
  private final boolean doubleWrite;
  private final boolean mayAim;
  private int turn;
  private @Nullable PagedFile handle;
  private boolean opening;

  /** Finds the file, if it exists, and may rename it before anything has opened it. */
  NamedFile(
      Ledger ledger,
      Site site,
      Path home,
      List<String> names,
      UnaryOperator<FileOptions> more,
      SplittableRandom random)
      throws IOException {
    this.ledger = ledger;
    this.disk = site.disk;
    this.mayAim = !site.lastLife;
    this.home = home;
    this.names = names;
    this.random = random;
    doubleWrite = ledger.protection == Protection.DOUBLE_WRITE;
    options = more.apply(ledger.options(
        random.nextBoolean()
            ? Ledger.CHECKSUM
            : new FaultyHook(this::inHook, doubleWrite && random.nextBoolean())));
    while (turn < names.size() && !(Files.exists(path(0)) && !Files.exists(path(-1)))) {
      turn++;
    }
    if (Files.exists(path(1))) {
      ledger.pool.unlink(path(1));
    }
    if (random.nextInt(6) == 0) {
      aim(doubleWrite ? 2 : AIM_ONE_IN); // This is when a rename is likeliest to meet torn pages.
      rename();
    }
  }

  private String name(int ahead) {
    return names.get(Math.floorMod(turn + ahead, names.size()));
  }

  private Path path(int ahead) {
    return home.resolve(name(ahead));
  }

  /** A hook fails like an operation of the disk. During an open it also fails while the disk is sound. */
  private void inHook() throws IOException {
    if (disk.hasFailed()) {
      Crew.self()
          .pause(
              FAILING_HOOK_NANOS); // The pool may call it again at once, and the clock has to move.
    }
    disk.count("hook", name(0), 0, 0);
    if (opening && random.nextInt(HOOK_THROWS_ONE_IN) == 0) {
      throw new SimulatedDisk.Fault("simulated failure of a hook at an open of " + name(0));
    }
  }

  /** Returns the open file. If need be it opens or creates it, and tries again for as long as only its hook fails. */
  PagedFile open() throws IOException {
    while (handle == null) {
      boolean creating = !Files.exists(path(0));
      opening = true;
      try {
        handle = ledger.pool.open(path(0), options);
        checkDurable(creating, 0);
      } catch (IOException e) {
        if (disk.hasFailed() || !Simulation.isInjected(e)) {
          throw e;
        }
      } finally {
        opening = false;
      }
    }
    return handle;
  }

  void close() throws IOException {
    if (handle != null) {
      handle.close();
      handle = null;
    }
  }

  /** Gives the file its next name, whether or not it is open. */
  void rename() throws IOException {
    if (!Files.exists(path(0))) {
      return;
    }
    aim(AIM_ONE_IN);
    if (handle != null && random.nextInt(3) == 0) {
      handle.rename(path(1));
      checkDurable(true, 1);
    } else {
      ledger.pool.rename(path(0), path(1));
      checkDurable(doubleWrite && !disk.hasFailed(), 1);
    }
    turn++;
  }

  /** Renames it over a decoy that has double-write copies. All its names must lie in one folder. */
  void renameOverDecoy() throws IOException {
    if (Files.exists(path(0))) {
      // A power cut must not leave the decoy beside an older name of this file.
      try (AsynchronousFileChannel folder = AsynchronousFileChannel.open(path(0).getParent())) {
        folder.force(true);
      }
      PagedFile decoy = ledger.pool.open(path(1), options.withUnlogged(true));
      try (PageCursor page = decoy.cursor()) {
        for (int number = random.nextInt(Shelf.PAGES); number >= 0; number -= 2) {
          page.overwrite(number);
          PageRecords.add(page, Shelf.CELL, 1);
        }
      }
      decoy.flush();
      decoy.abandon();
      rename();
    }
  }

  /** Closes it cleanly, and renames it without the pool, which leaves the new name unforced. */
  void renameOutside() throws IOException {
    open();
    close();
    if (!disk.hasFailed()) {
      Files.move(path(0), path(1), StandardCopyOption.ATOMIC_MOVE);
      turn++;
    }
  }

  /** Deletes the file, unlinks it or renames an empty one over it. The logger is null during redo. */
  void remove(PagedFile.@Nullable Logger logger) throws IOException {
    aim(AIM_ONE_IN);
    if (random.nextBoolean()) {
      if (logger == null) {
        open().delete();
      } else {
        open().delete(logger);
      }
      handle = null;
      checkDurable(true, 0);
      return;
    }
    ledger.keepsLog = true; // These calls take no logger, so no checkpoint waits for them.
    if (logger != null) {
      logger.log();
      if (handle == null) { // The pool sees to this only for a file that it has open.
        ledger.log.flushTo(ledger.log.currentLsn());
      }
    }
    if (Files.exists(path(0)) && random.nextBoolean()) {
      ledger.pool.unlink(path(0));
    } else {
      Path spare = home.resolve(names.get(0) + "-new");
      ledger.pool.open(spare, options).close();
      ledger.pool.rename(spare, path(0));
    }
    close();
    open().flush();
    checkDurable(true, 0);
    ledger.keepsLog = false;
  }

  /** Now and then makes the disk fail within the next few operations, since a change of names has so few. */
  private void aim(int oneIn) {
    if (mayAim && !disk.hasFailed() && random.nextInt(oneIn) == 0) {
      disk.failAt(random.nextInt(1, 8), random.nextBoolean());
    }
  }

  private void checkDurable(boolean promised, int ahead) {
    if (promised && !(disk.isDurable(name(0)) && disk.isDurable(name(ahead)))) {
      throw new Violation(
          "a call that promises a durable name returned before " + name(ahead) + " was one");
    }
  }
}
