package io.bufferpool.internal.io;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Which files are open in this process, under whatever names. Closing any descriptor of a file
 * drops the process's POSIX locks on it, so a second open must be refused before it is made.
 */
public final class FileNames {
  private static final Set<Object> OPEN = ConcurrentHashMap.newKeySet();

  /** Creating a file opens and closes a descriptor too, so nobody may lock it in between. */
  private static final Lock CREATION = new ReentrantLock();

  /** New files whose names are not yet durable. Whoever opens one to write it forces its folder first. */
  private static final Set<Object> UNFORCED = ConcurrentHashMap.newKeySet();

  private FileNames() {}

  /** Returns a value that is equal for all names of one file, creating it durably if asked to. */
  public static Object identify(Path path, boolean create) throws IOException {
    return identify(path, create, SafeChannels::forceFolderOf);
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
        create(path);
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
    if (Files.isRegularFile(path) && OPEN.contains(identityOf(path))) {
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

  /** Notes a file as open, unless it already is. */
  static boolean reserve(Object identity) {
    return OPEN.add(identity);
  }

  static void release(Object identity) {
    OPEN.remove(identity);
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
      throw new NoSuchFileException(
          path.toString(), null, "its folder does not exist; create that first");
    }
  }
}
