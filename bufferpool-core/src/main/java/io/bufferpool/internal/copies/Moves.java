package io.bufferpool.internal.copies;

import io.bufferpool.internal.copies.CopyFile.Change;
import io.bufferpool.internal.io.Registry;
import io.bufferpool.internal.io.SafeChannels;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps copies with their files when names change.
 *
 * <ol>
 *   <li>Record that a rename or unlink is about to happen. The copies now stand under both names.
 *   <li>Make it, and force the folders.
 *   <li>Look whether the old name is gone, and record the outcome.
 * </ol>
 *
 * <p>If a crash or a failure comes between, the last two steps are taken before either name is used again.
 */
final class Moves {
  private final CopyLog log;
  private final Locker lock;
  private final FileSystem system;

  /** The moves that a thread is making now, and will finish itself. */
  private final Set<Change> running = ConcurrentHashMap.newKeySet();

  /** Runs a step under the lock of the log. */
  interface Locker {
    void run(Failures.Step step) throws IOException;
  }

  /** Makes one for a double-write file whose paths are those of a file system. */
  Moves(CopyLog log, Locker lock, FileSystem system) {
    this.log = log;
    this.lock = lock;
    this.system = system;
  }

  /**
   * Follows a move of the whole folder, and finishes the moves that a crash left open.
   *
   * @param home the folder of the double-write file, or null if it has none
   */
  void recover(@Nullable Path home) throws IOException {
    if (home != null && !log.home().isEmpty() && !log.home().equals(home.toString())) {
      Path old = system.getPath(log.home());
      for (String name : log.catalog.names()) {
        String moved = relocate(name, old, home);
        if (!moved.equals(name)) {
          log.change(new Change(name, moved, 0));
        }
      }
      log.commit();
      log.moves.replaceAll(move ->
          new Change(relocate(move.name(), old, home), relocate(move.newName(), old, home), 0));
    }
    log.setHome(home == null ? "" : home.toString());
    log.commit();
    for (Change move : List.copyOf(log.moves)) {
      tryFinish(move, system);
    }
  }

  /** Returns the name that lies as this one did from the old folder, unless only the double-write file has moved. */
  private String relocate(String name, Path old, Path home) {
    Path path = Catalog.isPath(name) ? system.getPath(name) : null;
    if (path == null || !Objects.equals(path.getRoot(), old.getRoot())) {
      return name;
    }
    Path moved = home.resolve(old.relativize(path)).normalize();
    boolean follows = Files.exists(moved)
        || (!Files.exists(path) && Files.isDirectory(SafeChannels.folderOf(moved)));
    return follows ? moved.toString() : name;
  }

  /** Runs a rename, or with no target an unlink, of claimed names. */
  void move(Path source, @Nullable Path target, Failures.Step act) throws IOException {
    Change move = new Change(source.toString(), target == null ? "" : target.toString(), 0);
    settle(source);
    if (target != null) {
      settle(target);
    }
    try {
      lock.run(() -> begin(move));
      act.run();
    } finally {
      if (running.contains(move)) {
        tryFinish(move, source.getFileSystem());
        running.remove(move);
      }
    }
  }

  private void begin(Change move) throws IOException {
    boolean renaming = !move.newName().isEmpty();
    // Any rename must be durable before its file gets copies under the new name.
    if (renaming || concerns(move)) {
      running.add(move);
      log.moves.add(move);
    }
    if (concerns(move)) {
      log.touch();
    }
    try {
      log.commit();
    } catch (IOException e) {
      if (renaming) {
        throw e;
      }
      // An unlink goes ahead, since it may be what frees the disk. At worst, a crash leaves copies
      // that nobody wants.
    }
  }

  private boolean concerns(Change move) {
    return !log.catalog.under(move.name()).isEmpty() || log.catalog.get(move.newName()) != null;
  }

  /** Readies a claimed name for use. It finishes any move of that name, and finds copies that version 1 left of it. */
  void settle(Path name) throws IOException {
    String text = name.toString();
    List<Change> open = new ArrayList<>();
    lock.run(() -> {
      log.moves.stream()
          .filter(move -> !running.contains(move))
          .filter(move -> name.startsWith(move.name())
              || (!move.newName().isEmpty() && name.startsWith(move.newName())))
          .forEach(open::add);
      String hashed = Catalog.hashOf(text);
      ProtectedFile earlier = log.catalog.get(hashed);
      if (earlier != null && earlier.settler == null && log.catalog.get(text) == null) {
        log.change(new Change(hashed, text, 0));
      }
    });
    for (Change move : open) {
      finish(move, name.getFileSystem());
    }
  }

  private void tryFinish(Change move, FileSystem paths) {
    try {
      finish(move, paths);
    } catch (IOException | RuntimeException e) {
      // The copies stay under both names, and the next use of either meets the failure.
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.DEBUG, "A move of " + move.name() + " is not durable yet", e);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void finish(Change move, FileSystem paths) throws IOException {
    Path source = paths.getPath(move.name());
    SafeChannels.forceFolders(
        source, move.newName().isEmpty() ? null : paths.getPath(move.newName()));
    boolean happened = Registry.attributesOf(source) == null;
    lock.run(() -> {
      if (log.moves.removeIf(each -> each == move) && concerns(move)) {
        if (happened) {
          log.change(move);
          log.catalog.unname(move.name());
        }
        log.touch();
        log.commit();
      }
    });
  }
}
