package io.bufferpool.internal.pool;

import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.FileStats;
import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.file.Promises;
import io.bufferpool.internal.stats.FileSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pool's groups as its users see them. */
final class Groups {
  private final Promises promises;
  private final FrameAllocator allocator;
  private final int pageSize;

  // Guarded by this.
  private final Map<String, Handle> byName = new LinkedHashMap<>();

  Groups(Promises promises, FrameAllocator allocator, int pageSize) {
    this.promises = promises;
    this.allocator = allocator;
    this.pageSize = pageSize;
  }

  /**
   * Makes a group or changes its limits.
   *
   * @param register is told of a new one, and returns what to run at its removal
   */
  synchronized FileGroup define(
      String name, long minBytes, long maxBytes, Function<FileGroup, Runnable> register) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A group's name must not be blank: name=\"" + name + '"');
    }
    Handle handle = Objects.requireNonNullElseGet(
        byName.get(name), () -> new Handle(new Group(name, pageSize)));
    handle.setLimits(minBytes, maxBytes);
    if (byName.put(name, handle) == null) {
      handle.unregister = register.apply(handle);
    }
    return handle;
  }

  synchronized List<FileGroup> list() {
    return List.copyOf(byName.values());
  }

  /** Returns the group that some options name, if any. */
  synchronized @Nullable Group of(FileOptions options) {
    FileGroup named = options.group().orElse(null);
    if (named == null) {
      return null;
    }
    Handle handle = byName.get(named.name());
    if (handle == null || !handle.equals(named)) {
      throw new IllegalArgumentException(
          "A file's group must be of its pool, and not removed: group=" + named.name()
              + ". Make it with this pool's group()");
    }
    return handle.group;
  }

  private final class Handle implements FileGroup {
    private final Group group;
    private volatile long minBytes;
    private volatile long maxBytes;

    /** Guarded by the groups. */
    private Runnable unregister = () -> {};

    Handle(Group group) {
      this.group = group;
    }

    @Override
    public void setLimits(long min, long max) {
      if (min < 0 || max < min || max < pageSize) {
        throw new IllegalArgumentException(
            "A group needs 0 <= minimum <= maximum, and a maximum of a page or more: minBytes="
                + min + ", maxBytes=" + max + ", pageSize=" + pageSize);
      }
      synchronized (Groups.this) {
        group.checkNotRemoved();
        promises.setLimits(
            group, Math.min(-Math.floorDiv(-min, pageSize), max / pageSize), max / pageSize);
        minBytes = min;
        maxBytes = max;
      }
      allocator.trim(group);
    }

    @Override
    public void remove() {
      synchronized (Groups.this) {
        group.remove();
        if (byName.remove(name(), this)) {
          promises.setLimits(group, 0, group.maxPages());
          unregister.run();
        }
      }
    }

    @Override
    public String name() {
      return group.name();
    }

    @Override
    public long minBytes() {
      return minBytes;
    }

    @Override
    public long maxBytes() {
      return maxBytes;
    }

    @Override
    public long residentPages() {
      return group.residentPages();
    }

    @Override
    public FileStats stats() {
      return new FileSnapshot(group.figures());
    }

    @Override
    public String toString() {
      return name();
    }
  }
}
