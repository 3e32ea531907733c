package io.bufferpool.internal.pool;

import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.FileStats;
import io.bufferpool.internal.cache.FrameAllocator;
import io.bufferpool.internal.file.Group;
import io.bufferpool.internal.file.Promises;
import io.bufferpool.internal.stats.FileSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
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

  /** Makes a group or changes its limits.
   * @param made is told of a new one */
  synchronized FileGroup define(
      String name, long minBytes, long maxBytes, Consumer<FileGroup> made) {
    if (name.isBlank()) {
      throw new IllegalArgumentException("A group's name must not be blank: name=\"" + name + '"');
    }
    Handle handle =
        Objects.requireNonNullElseGet(byName.get(name), () -> new Handle(new Group(name)));
    handle.setLimits(minBytes, maxBytes);
    if (byName.put(name, handle) == null) {
      made.accept(handle);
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
      throw new IllegalArgumentException("A file's group must be of its pool: group=" + named.name()
          + ". Make it with this pool's group()");
    }
    return handle.group;
  }

  private final class Handle implements FileGroup {
    private final Group group;
    private volatile long minBytes;
    private volatile long maxBytes;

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
      synchronized (this) {
        promises.setLimits(
            group, Math.min(-Math.floorDiv(-min, pageSize), max / pageSize), max / pageSize);
        minBytes = min;
        maxBytes = max;
      }
      allocator.trim(group);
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
      return group.pages();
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
