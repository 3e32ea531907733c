package io.bufferpool.internal.io;

import io.bufferpool.PoolTimeoutException;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which local files are open in this process, and who may act on a name. Its entries are {@link FileStore}s.
 *
 * <p>Closing any descriptor of a file drops the process's POSIX locks on it, so a second open must be found out before
 * it is made. A file is known by its <em>identity</em>, which is the key that the system gives it. Where files have no
 * keys, it is the real path.
 *
 * <p>Opening, creating, renaming and unlinking each find out which file has a name, and then act on that file. So they
 * <em>claim</em> the name first. An open also claims the identity, after the name.
 */
public final class Registry {
  private static final int MAX_LINKS = 40;
  private static final int MAX_FOLDERS = 1024;

  /** Guarded by itself. */
  private static final Set<Object> CLAIMED = new HashSet<>();

  private static final Map<Object, FileStore> OPEN = new ConcurrentHashMap<>();

  /** The open stores from which the pool has not taken each real path. Guarded by itself. */
  private static final Map<Path, Set<FileStore>> EXPECTED = new HashMap<>();

  /** Resolving a path costs a system call for each of its parts, and checking an earlier result only one or two. */
  private static final Map<Path, Folder> FOLDERS = new ConcurrentHashMap<>();

  private record Folder(Path real, Object key) {}

  /** The sole right to act on some names or identities. It takes them all at once, so that two cannot deadlock. */
  public static final class Claim implements AutoCloseable {
    private final List<Object> keys = new ArrayList<>();

    private void add(Deadline deadline, Object... more) throws PoolTimeoutException {
      List<Object> wanted = List.of(more);
      if (!Backoff.until(() -> tryAdd(wanted), deadline)) {
        throw deadline.timeout(
            "another open, rename or delete of " + wanted, "Find the call that is stuck");
      }
    }

    private boolean tryAdd(List<Object> wanted) {
      synchronized (CLAIMED) {
        for (Object key : wanted) {
          if (CLAIMED.contains(key) && !keys.contains(key)) {
            return false;
          }
        }
        CLAIMED.addAll(wanted);
        return keys.addAll(wanted);
      }
    }

    @Override
    public void close() {
      synchronized (CLAIMED) {
        keys.forEach(CLAIMED::remove);
      }
    }
  }

  /**
   * What a path leads to, for as long as its claim lasts.
   *
   * @param path as the user gave it
   * @param name the real path that the file has, or would have if it were created
   * @param identity null if there is no such file
   */
  public record Found(Path path, Path name, @Nullable Object identity, Claim claim)
      implements AutoCloseable {
    /** Returns the store that has the file open in this process, or null. */
    public @Nullable FileStore store() {
      return identity == null ? null : OPEN.get(identity);
    }

    @Override
    public void close() {
      claim.close();
    }
  }

  private Registry() {}

  /** Waits for some names, which come from {@link #nameOf}. */
  public static Claim claim(Deadline deadline, Path... names) throws PoolTimeoutException {
    Claim claim = new Claim();
    claim.add(deadline, (Object[]) names);
    return claim;
  }

  /**
   * Follows a path's links, and claims them and the file at their end.
   *
   * @param mustBeNew whether to take the name for free without looking, since creating the file will tell
   */
  public static Found find(Path path, boolean mustBeNew, Deadline deadline) throws IOException {
    Path first = nameOf(path);
    // Where a link leads is certain only under its claim, so each new name starts the walk again.
    for (List<Path> names = new ArrayList<>(List.of(first)); ; ) {
      Claim claim = claim(deadline, names.toArray(Path[]::new));
      try {
        Path name = first;
        for (int links = 0; names.contains(name); links++) {
          BasicFileAttributes file = mustBeNew ? null : attributesOf(name);
          if (file == null) {
            return new Found(path, name, null, claim);
          } else if (!file.isSymbolicLink()) {
            Object identity = identityOf(name, file);
            claim.add(deadline, identity);
            return new Found(path, name, identity, claim);
          } else if (links == MAX_LINKS) {
            throw new FileSystemException(path.toString(), null, "it leads through too many links");
          }
          name = nameOf(name.resolveSibling(Files.readSymbolicLink(name)));
        }
        names.add(name);
      } catch (Throwable e) {
        claim.close();
        throw e;
      }
      claim.close();
    }
  }

  /** Returns a path in its real folder. The file need not exist, and a link is not followed. */
  public static Path nameOf(Path path) throws IOException {
    Path absolute = path.toAbsolutePath();
    Path folder = absolute.getParent();
    try {
      return folder == null ? absolute : realFolder(folder).resolve(absolute.getFileName());
    } catch (NoSuchFileException e) {
      throw new NoSuchFileException(
          path.toString(), null, "its folder does not exist; create that first");
    }
  }

  private static Path realFolder(Path folder) throws IOException {
    if (!folder.getFileSystem().equals(FileSystems.getDefault())) {
      return folder.toRealPath(); // Another file system must not be kept from the collector.
    }
    Folder known = FOLDERS.get(folder);
    if (known != null) {
      BasicFileAttributes real = attributesOf(known.real());
      if (real != null
          && real.isDirectory()
          && known.key().equals(real.fileKey())
          && (folder.equals(known.real()) || known.key().equals(keyOf(folder)))) {
        return known.real();
      }
    }
    Path real = folder.toRealPath();
    Object key = keyOf(real);
    if (FOLDERS.size() >= MAX_FOLDERS) {
      FOLDERS.clear();
    }
    if (key != null) {
      FOLDERS.put(folder, new Folder(real, key));
    }
    return real;
  }

  private static @Nullable Object keyOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }

  /** Describes what has a name, without following a link. Returns null if nothing has. */
  public static @Nullable BasicFileAttributes attributesOf(Path name) throws IOException {
    try {
      return Files.readAttributes(name, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    } catch (NoSuchFileException e) {
      return null;
    }
  }

  private static Object identityOf(Path name, BasicFileAttributes file) throws IOException {
    if (!file.isRegularFile()) {
      throw new FileSystemException(name.toString(), null, "only a regular file can be paged");
    }
    Object key = file.fileKey();
    return key != null ? key : name.toRealPath();
  }

  /** Returns the identity of the regular file that has a name, or null if none has. */
  static @Nullable Object identityAt(Path name) throws IOException {
    BasicFileAttributes file = attributesOf(name);
    return file == null || !file.isRegularFile() ? null : identityOf(name, file);
  }

  /** Tells whether two names are those of one regular file. A symbolic link is another file than its target. */
  public static boolean areOneFile(Path name, Path other) throws IOException {
    Object identity = identityAt(name);
    return identity != null && identity.equals(identityAt(other));
  }

  /** Returns the store that has the file of a name open in this process, or null. */
  public static @Nullable FileStore storeAt(Path name) throws IOException {
    Object identity = identityAt(name);
    return identity == null ? null : OPEN.get(identity);
  }

  /** Refuses a path that names an open store, whose data or lock any other use would destroy. */
  public static void checkNotOpen(Path path) throws IOException {
    if (Files.isRegularFile(path) && storeAt(path.toRealPath()) != null) {
      throw new FileSystemException(
          path.toString(), null, "it is an open paged file; give another path, or close it first");
    }
  }

  /** Refuses a claimed name whose file is being written by any store or process. */
  public static void checkNoWriter(Path name, Claim claim, Deadline deadline) throws IOException {
    Object identity = identityAt(name);
    if (identity == null) {
      return;
    }
    claim.add(deadline, identity);
    FileStore open = OPEN.get(identity);
    if (open != null) {
      open.checkNoWriter();
    } else {
      try {
        Locks.open(name, identity, /* readOnly= */ true).channel().close();
      } catch (AccessDeniedException e) {
        // It may be removed though it may not be read, and then nobody can tell.
      }
    }
  }

  /** Tells whether a file has hard links besides this name, where the system says. */
  public static boolean hasOtherNames(Path name) throws IOException {
    return name.getFileSystem().supportedFileAttributeViews().contains("unix")
        && identityAt(name) != null
        && (int) Files.getAttribute(name, "unix:nlink") > 1;
  }

  /** Gives a claimed name's file another claimed name atomically, or with null none. It is not yet durable. */
  public static void move(Path source, @Nullable Path target) throws IOException {
    Path lost = target == null ? source : target;
    FileStore moved = target == null ? null : storeAt(source);
    // First, so that a force beside this does not take it for a stranger's doing.
    Set<FileStore> losers = vacate(lost);
    try {
      if (target == null) {
        Files.delete(source);
      } else {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (Throwable e) {
      losers.forEach(Registry::expect);
      throw e;
    }
    FileStore keyless = OPEN.remove(lost);
    if (keyless != null) {
      keyless.setIdentity(new Object());
    }
    if (target != null) {
      Set<FileStore> left = vacate(source);
      if (moved != null) {
        moved.renamed(source, target);
        if (OPEN.remove(source, moved)) {
          moved.setIdentity(target);
          OPEN.put(target, moved);
        }
        if (left.contains(moved)) {
          expect(moved);
        }
      }
    }
  }

  /** Notes a store that has just been opened. */
  static void enter(FileStore store, boolean created) {
    if (created) {
      vacate(store.realPath());
    }
    OPEN.put(store.identity(), store);
    expect(store);
  }

  /** Notes a store whose descriptors are closed. Its identity may be a new file's already. */
  static void leave(FileStore store) {
    OPEN.remove(store.identity(), store);
    synchronized (EXPECTED) {
      EXPECTED.computeIfPresent(
          store.realPath(),
          (name, stores) -> stores.remove(store) && stores.isEmpty() ? null : stores);
    }
  }

  /** Tells whether the pool has done nothing to take a store's real path from it. */
  static boolean isExpected(FileStore store) {
    synchronized (EXPECTED) {
      return EXPECTED.getOrDefault(store.realPath(), Set.of()).contains(store);
    }
  }

  private static void expect(FileStore store) {
    synchronized (EXPECTED) {
      if (store.equals(OPEN.get(store.identity()))) {
        EXPECTED.computeIfAbsent(store.realPath(), name -> new HashSet<>()).add(store);
      }
    }
  }

  private static Set<FileStore> vacate(Path name) {
    synchronized (EXPECTED) {
      return Objects.requireNonNullElse(EXPECTED.remove(name), Set.of());
    }
  }
}
