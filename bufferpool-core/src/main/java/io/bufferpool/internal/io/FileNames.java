package io.bufferpool.internal.io;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which files are open in this process, under whatever names. Closing any descriptor of a file
 * drops the process's POSIX locks on it, so a second open must be refused before it is made.
 */
public final class FileNames {
  /** Stands for a store that is still being opened. */
  private static final Object OPENING = new Object();

  private static final int MAX_LINKS = 40;

  /** The open stores, by the identity of their files. */
  private static final Map<Object, Object> OPEN = new ConcurrentHashMap<>();

  /** The open stores that should still be found at each real path. The sets are replaced whole. */
  private static final Map<Path, Set<FileStore>> EXPECTED = new ConcurrentHashMap<>();

  /** Creating a file opens and closes a descriptor too, so nobody may lock it in between. */
  private static final Lock CREATION = new ReentrantLock();

  /** New files whose names are not yet durable. Whoever opens one to write it forces its folder first. */
  private static final Set<Object> UNFORCED = ConcurrentHashMap.newKeySet();

  private FileNames() {}

  /** Returns a value that is equal for all names of one file, creating it durably if asked to. */
  public static Object identify(Path path, boolean create) throws IOException {
    return identify(path, create, SafeChannels::forceFolderOf);
  }

  /** Creates a file if it is missing. Its first force makes its name durable.
   * @param exclusive whether a file that is there already is an error */
  public static void createLazily(Path path, boolean exclusive) throws IOException {
    CREATION.lock();
    try {
      if (exclusive) {
        Files.createFile(path);
      } else if (Files.notExists(path)) {
        create(followLinks(path));
      } else {
        return;
      }
      vacate(path.toRealPath());
    } finally {
      CREATION.unlock();
    }
  }

  /** Creates a file that must not be there yet, durably. */
  public static void createNew(Path path) throws IOException {
    createLazily(path, true);
    SafeChannels.forceFolderOf(path);
  }

  /** Makes a file's name durable. */
  interface FolderForce {
    void run(Path file) throws IOException;
  }

  /** The force is outside the lock, so that a device which stalls holds up no file elsewhere. */
  static Object identify(Path path, boolean create, FolderForce force) throws IOException {
    CREATION.lock();
    try {
      if (create && Files.notExists(path)) {
        create(followLinks(path));
        vacate(path.toRealPath());
        UNFORCED.add(identityOf(path));
      }
    } finally {
      CREATION.unlock();
    }
    Object identity = identityOf(path);
    if (create && UNFORCED.contains(identity)) {
      force.run(path.toRealPath());
      UNFORCED.remove(identity);
    }
    return identity;
  }

  /** Refuses a path that names an open store, whose data or lock any other use would destroy. */
  public static void checkNotOpen(Path path) throws IOException {
    if (Files.isRegularFile(path) && OPEN.containsKey(identityOf(path))) {
      throw new FileSystemException(
          path.toString(), null, "it is an open paged file; give another path, or close it first");
    }
  }

  /** Tells whether a file has hard links besides this name, where the system says. */
  public static boolean hasOtherNames(Path name) throws IOException {
    return Files.exists(name)
        && name.getFileSystem().supportedFileAttributeViews().contains("unix")
        && (int) Files.getAttribute(name, "unix:nlink") > 1;
  }

  /** Returns the store that has a file open in this process, or null. */
  public static @Nullable FileStore storeOf(Object identity) {
    return OPEN.get(identity) instanceof FileStore store ? store : null;
  }

  /** Notes a file as being opened, unless it is open already. */
  static boolean reserve(Object identity) {
    return OPEN.putIfAbsent(identity, OPENING) == null;
  }

  static void release(Object identity) {
    OPEN.remove(identity, OPENING);
  }

  /** Notes a store under its present identity and real path. */
  static void enter(FileStore store) {
    OPEN.put(store.identity(), store);
    EXPECTED.merge(
        store.realPath(),
        Set.of(store),
        (old, added) -> Stream.concat(old.stream(), added.stream()).collect(Collectors.toSet()));
  }

  /** Undoes {@link #enter}. */
  static void leave(FileStore store) {
    OPEN.remove(store.identity(), store);
    stopExpecting(store);
  }

  /** Notes that a store is giving up its real path. */
  static void stopExpecting(FileStore store) {
    EXPECTED.computeIfPresent(store.realPath(), (path, old) -> {
      Set<FileStore> left = new HashSet<>(old);
      left.remove(store);
      return left.isEmpty() ? null : left;
    });
  }

  /** Tells whether the pool has done nothing to take a store's real path from it. */
  static boolean isExpected(FileStore store) {
    return EXPECTED.getOrDefault(store.realPath(), Set.of()).contains(store);
  }

  /** Notes that the pool has removed a name, or given it to another file. Whatever was open under it has lost it. */
  public static void vacate(Path realPath) {
    EXPECTED.remove(realPath);
    // Where files have no keys, a file's identity is its path.
    if (OPEN.get(realPath) instanceof FileStore store) {
      OPEN.remove(realPath, store);
      store.loseIdentity();
    }
  }

  /** Returns the real path that a file has, or would have if it were created. */
  public static Path realPathOf(Path path) throws IOException {
    try {
      return path.toRealPath();
    } catch (NoSuchFileException e) {
      return NameClaim.nameOf(followLinks(path));
    }
  }

  /** Returns the file that a dangling link names, which is the one to create. */
  private static Path followLinks(Path path) throws IOException {
    Path target = path;
    for (int links = 0; links < MAX_LINKS && Files.isSymbolicLink(target); links++) {
      target = target.resolveSibling(Files.readSymbolicLink(target));
    }
    return target;
  }

  static Object identityOf(Path path) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new FileSystemException(path.toString(), null, "only a regular file can be paged");
    }
    Object key = attributes.fileKey();
    return key != null ? key : path.toRealPath();
  }

  private static void create(Path path) throws IOException {
    try {
      Files.createFile(path);
    } catch (FileAlreadyExistsException e) {
      // Somebody else made it first, which is as good.
    } catch (NoSuchFileException e) {
      throw noFolder(path);
    }
  }

  static NoSuchFileException noFolder(Path path) {
    return new NoSuchFileException(
        path.toString(), null, "its folder does not exist; create that first");
  }
}
