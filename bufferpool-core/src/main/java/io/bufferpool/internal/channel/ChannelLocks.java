package io.bufferpool.internal.channel;

import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The byte-range locks of one file's channels. The pool has the file locked against other
 * processes, so these only need to keep channels apart, which they do by the JDK's rule: no two may
 * overlap, even if both are shared.
 */
public final class ChannelLocks {
  // Guarded by this. No two locks overlap, so a new one can meet only the last that starts before
  // its end.
  private final TreeMap<Long, FileLock> byPosition = new TreeMap<>();
  private final Map<FileChannel, Set<FileLock>> byChannel = new HashMap<>();

  synchronized FileLock acquire(FileChannel channel, long position, long size, boolean shared) {
    FileLock lock = new Range(
        channel, position, size == 0 ? Long.MAX_VALUE - Math.max(0, position) : size, shared);
    Map.Entry<Long, FileLock> nearest =
        byPosition.floorEntry(lock.position() + Math.max(0, lock.size() - 1));
    if (nearest != null && nearest.getValue().overlaps(lock.position(), lock.size())) {
      throw new OverlappingFileLockException();
    }
    byPosition.put(lock.position(), lock);
    byChannel.computeIfAbsent(channel, key -> new HashSet<>()).add(lock);
    return lock;
  }

  synchronized void releaseAll(FileChannel channel) {
    Set<FileLock> held = byChannel.remove(channel);
    if (held != null) {
      held.forEach(lock -> byPosition.remove(lock.position(), lock));
    }
  }

  private final class Range extends FileLock {
    Range(FileChannel channel, long position, long size, boolean shared) {
      super(channel, position, size, shared);
    }

    @Override
    public boolean isValid() {
      synchronized (ChannelLocks.this) {
        return byChannel.getOrDefault(channel(), Set.of()).contains(this);
      }
    }

    @Override
    public void release() throws ClosedChannelException {
      if (!acquiredBy().isOpen()) {
        throw new ClosedChannelException();
      }
      synchronized (ChannelLocks.this) {
        Set<FileLock> held = byChannel.get(channel());
        if (held != null && held.remove(this)) {
          byPosition.remove(position(), this);
        }
      }
    }
  }
}
