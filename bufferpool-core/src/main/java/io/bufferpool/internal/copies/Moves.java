package io.bufferpool.internal.copies;

import io.bufferpool.internal.copies.CopyFile.Change;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.Registry;
import io.bufferpool.internal.io.SafeChannels;
import io.bufferpool.internal.support.Failures;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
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
   * Follows the folders that have moved, and finishes the moves that a crash left open. Each name is stored with the
   * folder that the double-write file was then in, so a crash halfway through leaves every name to be found.
   *
   * @param home the folder of the double-write file, or null if it has none
   */
  void recover(@Nullable Path home) throws IOException {
    String last = log.home();
    log.moves.replaceAll(move -> new Change(
        locate(move.name(), last, home), locate(move.newName(), last, home), move.firstPage()));
    log.setHome(home == null ? "" : home.toString());
    findFiles(home);
    for (Change move : List.copyOf(log.moves)) {
      tryFinish(move, system);
    }
    findFiles(home); // The names of those moves may be links.
  }

  private void findFiles(@Nullable Path home) throws IOException {
    List<Change> changes = new ArrayList<>();
    for (String name : log.catalog.closedPaths()) {
      ProtectedFile file = log.catalog.obtain(name);
      String now = followLink(locate(name, file.home, home));
      boolean moved = !file.home.equals(log.home());
      if (moved && home != null && !file.home.isEmpty() && !hasFolder(system.getPath(now))) {
        throw new IOException("The double-write file has moved from " + file.home + " to " + home
            + ", and " + name + ", which may need repairs, is in neither place. Mount its disk,"
            + " or if it is gone for good, create its folder again");
      } else if (!now.equals(name) && log.catalog.get(now) != null) {
        throw new IOException("The copies of " + name + " would now belong to " + now
            + ", which has others. Move the folders back, and open their files there once");
      } else if (moved || !now.equals(name)) {
        changes.add(new Change(name, now, 0));
      }
      file.home = log.home();
    }
    changes.forEach(log::change);
    log.commit();
  }

  /**
   * Returns what a name is now. It lies from the new folder as it did from the old, unless only the double-write file
   * has moved.
   */
  private String locate(String name, String oldHome, @Nullable Path home) {
    if (!Catalog.isPath(name)) {
      return name;
    }
    Path path = system.getPath(name);
    Path old = system.getPath(oldHome);
    if (!oldHome.isEmpty() && home != null && Objects.equals(path.getRoot(), old.getRoot())) {
      Path moved = home.resolve(old.relativize(path)).normalize();
      if (Files.exists(moved) || (!Files.exists(path) && hasFolder(moved))) {
        path = moved;
      }
    }
    try {
      return Registry.nameOf(path).toString();
    } catch (IOException e) {
      return path.toString(); // Its disk may not be mounted yet.
    }
  }

  /** A link may have been left where a file was. A move acts on the link itself, so one that is open keeps its name. */
  private String followLink(String name) {
    try {
      return movesOf(name).isEmpty() ? system.getPath(name).toRealPath().toString() : name;
    } catch (IOException e) {
      return name; // The file is gone, or its disk is not mounted yet.
    }
  }

  private List<Change> movesOf(String name) {
    return log.moves.stream()
        .filter(move -> name.equals(move.name()) || name.equals(move.newName()))
        .toList();
  }

  private static boolean hasFolder(Path name) {
    return Files.isDirectory(SafeChannels.folderOf(name));
  }

  /** Runs a rename, or with no target an unlink, of claimed names. */
  void move(Path source, @Nullable Path target, Failures.Step act) throws IOException {
    settle(source);
    if (target != null) {
      if (Files.isDirectory(source, LinkOption.NOFOLLOW_LINKS)) {
        throw new FileSystemException(
            source.toString(),
            null,
            "a folder's files would part from their double-write copies; rename them one by one");
      }
      settle(target);
    }
    Change move = target == null
        ? new Change(source.toString(), "", 0)
        : new Change(source.toString(), target.toString(), markOf(target));
    boolean[] listed = {false};
    try {
      lock.run(() -> {
        // Any rename must be durable before its file gets copies under the new name.
        listed[0] = (target != null || concerns(move)) && log.moves.add(move);
        record(move);
      });
      act.run();
    } finally {
      if (listed[0]) {
        tryFinish(move, source.getFileSystem());
      }
    }
  }

  /**
   * Returns a number that tells the file of a name from the others, or 0 if there is no file or the system does not
   * say.
   */
  private static long markOf(Path name) throws IOException {
    BasicFileAttributes file = Registry.attributesOf(name);
    Object key = file == null ? null : file.fileKey();
    return key == null
        ? 0
        : UUID.nameUUIDFromBytes(key.toString().getBytes(StandardCharsets.UTF_8))
            .getLeastSignificantBits();
  }

  private void record(Change move) throws IOException {
    if (concerns(move)) {
      log.touch();
    }
    try {
      log.commit();
    } catch (IOException e) {
      if (!move.newName().isEmpty()) {
        throw e;
      }
      // An unlink goes ahead, since it may be what frees the disk. At worst, a crash leaves copies
      // that nobody wants.
    }
  }

  private boolean concerns(Change move) {
    return log.catalog.get(move.name()) != null || log.catalog.get(move.newName()) != null;
  }

  /** Readies a claimed name for use. It finishes any move of that name, and finds copies that version 1 left of it. */
  void settle(Path name) throws IOException {
    String text = name.toString();
    List<Change> open = new ArrayList<>();
    lock.run(() -> {
      open.addAll(movesOf(text));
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

  /**
   * Returns the name under which the copies of a file that is being opened lie. If that is another of its hard links, a
   * writer takes them over. A reader repairs nothing, so it leaves them where they are.
   */
  String nameOfCopies(FileStore store, boolean readOnly) throws IOException {
    Path path = store.realPath();
    String name = path.toString();
    List<String> others = new ArrayList<>();
    if (Registry.hasOtherNames(path)) {
      lock.run(() ->
          others.addAll(log.catalog.get(name) == null ? log.catalog.closedPaths() : List.of()));
    }
    for (String other : others) {
      if (store.isNamed(path.getFileSystem().getPath(other))) {
        if (readOnly) {
          return other;
        }
        lock.run(() -> {
          if (log.catalog.get(name) == null) {
            log.change(new Change(other, name, 0));
          }
        });
      }
    }
    return name;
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
    Path target = move.newName().isEmpty() ? null : paths.getPath(move.newName());
    // A folder that has been removed since needs no force. If both are missing, their disk may not
    // be mounted.
    if (target != null && hasFolder(source) != hasFolder(target)) {
      SafeChannels.forceFolders(hasFolder(source) ? source : target, null);
    } else {
      SafeChannels.forceFolders(source, target);
    }
    // The source may also have been removed by other means. The file that it was to replace is then
    // still there.
    boolean happened = Registry.attributesOf(source) == null
        && (target == null || move.firstPage() == 0 || move.firstPage() != markOf(target));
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
