package io.bufferpool.internal.io;

import io.bufferpool.FileInUseException;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens and locks local files, without ever dropping a lock that other code in this process has on one. */
final class FileLocks {
  /**
   * Closing any descriptor of a file drops the whole process's locks on it. So a descriptor that met such a lock stays open here, one for each
   * file, until a later open of that file finds the lock gone.
   */
  private static final Map<Object, Refused> REFUSED = new ConcurrentHashMap<>();

  private record Refused(AsynchronousFileChannel channel, boolean shared) {}

  /** A lock's own {@code acquiredBy} will not do: on a file system that wraps another, it is the inner channel. */
  record Locked(AsynchronousFileChannel channel, FileLock lock) {}

  private FileLocks() {}

  /** Returns a new channel with its lock. The caller has reserved the identity. */
  static Locked open(Path path, Object identity, boolean readOnly) throws IOException {
    Refused earlier = REFUSED.remove(identity);
    if (earlier != null) {
      try {
        earlier.channel().tryLock(0, Long.MAX_VALUE, earlier.shared());
      } catch (OverlappingFileLockException e) {
        throw keepOpen(earlier, path, identity);
      }
      earlier.channel().close();
    }
    AsynchronousFileChannel channel = SafeChannels.open(path, readOnly);
    try {
      FileLock lock = channel.tryLock(0, Long.MAX_VALUE, readOnly);
      if (lock == null) {
        throw inUse(path, "another process");
      }
      return new Locked(channel, lock);
    } catch (OverlappingFileLockException e) {
      throw keepOpen(new Refused(channel, readOnly), path, identity);
    } catch (IOException | RuntimeException | Error e) {
      channel.close();
      throw e;
    }
  }

  private static IOException keepOpen(Refused refused, Path path, Object identity) {
    REFUSED.put(identity, refused);
    return inUse(path, "other code in this process");
  }

  static IOException inUse(Path path, String owner) {
    return new FileInUseException(
        path.toString(),
        "it is locked by " + owner + ", and a file has one owner; close it there first");
  }
}
