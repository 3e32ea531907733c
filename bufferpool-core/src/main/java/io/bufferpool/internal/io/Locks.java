package io.bufferpool.internal.io;

import io.bufferpool.FileInUseException;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Opens and locks local files, without ever dropping a lock that other code in this process has on one. */
final class Locks {
  /**
   * Closing any descriptor of a file drops the whole process's locks on it. So a descriptor that met such a lock stays
   * open here, one for each file, until a later open of that file finds the lock gone.
   */
  private static final Map<Object, Refused> REFUSED = new ConcurrentHashMap<>();

  private record Refused(AsynchronousFileChannel channel, boolean shared) {}

  /** A lock's own {@code acquiredBy} will not do: on a file system that wraps another, it is the inner channel. */
  record Locked(AsynchronousFileChannel channel, FileLock lock) {}

  private Locks() {}

  /**
   * Returns a new channel with its lock.
   *
   * @param identity that of the file, which the caller has claimed, or null to create it
   */
  static Locked open(Path name, @Nullable Object identity, boolean readOnly) throws IOException {
    Refused earlier = identity == null ? null : REFUSED.remove(identity);
    if (earlier != null) {
      lock(earlier.channel(), name, identity, earlier.shared());
      earlier.channel().close();
    }
    AsynchronousFileChannel channel = identity == null
        ? SafeChannels.open(name, false, StandardOpenOption.CREATE_NEW)
        : SafeChannels.open(name, readOnly);
    return new Locked(channel, lock(channel, name, identity, readOnly));
  }

  /** If it throws, the channel is no longer the caller's. */
  private static FileLock lock(
      AsynchronousFileChannel channel, Path name, @Nullable Object identity, boolean shared)
      throws IOException {
    try {
      FileLock lock = channel.tryLock(0, Long.MAX_VALUE, shared);
      if (lock == null) {
        throw inUse(name, "another process");
      }
      return lock;
    } catch (OverlappingFileLockException e) {
      REFUSED.put(Objects.requireNonNullElse(identity, channel), new Refused(channel, shared));
      throw inUse(name, "other code in this process");
    } catch (IOException | RuntimeException | Error e) {
      channel.close();
      throw e;
    }
  }

  static IOException inUse(Path path, String owner) {
    return new FileInUseException(
        path.toString(),
        "it is locked by " + owner + ", and a file has one owner; close it there first");
  }
}
