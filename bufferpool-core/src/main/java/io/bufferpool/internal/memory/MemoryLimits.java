package io.bufferpool.internal.memory;

import io.bufferpool.PoolMemoryException;
import io.bufferpool.internal.spi.KernelFiles;
import java.nio.file.Path;
import java.util.List;

/**
 * Refuses a pool that Linux would let the process map and then kill it for touching. Where the
 * kernel's files are missing or unreadable there is no limit to check.
 */
public final class MemoryLimits {
  private final KernelFiles files;

  /** Reads {@code proc} and {@code sys} under the given root. */
  public MemoryLimits(Path root) {
    this.files = new KernelFiles(root);
  }

  /**
   * Checks that there is room for a pool.
   *
   * @param reservedHugePages whether it can use reserved huge pages, which neither limit covers
   * @throws PoolMemoryException if there is not
   */
  public void check(long bytes, boolean reservedHugePages) {
    String meminfo = files.text("proc/meminfo");
    long reserved = reservedHugePages ? freeHugeBytes(meminfo) : 0;
    long available = KernelFiles.bytes(meminfo, "MemAvailable") + reserved;
    if (!KernelFiles.field(meminfo, "MemAvailable").isEmpty() && bytes > available) {
      throw new PoolMemoryException("The pool must fit in the machine's available memory: needed="
          + bytes + " bytes, available=" + available + " bytes. Make the pool smaller");
    }
    for (String line : files.text("proc/self/cgroup").lines().toList()) {
      String[] parts = line.split(":", 3);
      if (parts.length == 3 && parts[1].isEmpty()) {
        checkGroups(bytes, reserved, "sys/fs/cgroup", parts[2], "memory.max", "anon");
      } else if (parts.length == 3 && List.of(parts[1].split(",", -1)).contains("memory")) {
        checkGroups(
            bytes,
            reserved,
            "sys/fs/cgroup/memory",
            parts[2],
            "memory.limit_in_bytes",
            "total_rss");
      }
    }
  }

  private static long freeHugeBytes(String meminfo) {
    long size = KernelFiles.bytes(meminfo, "Hugepagesize");
    long defaultSized = KernelFiles.count(meminfo, "HugePages_Total") * size;
    long ofOtherSizes = Math.max(0, KernelFiles.bytes(meminfo, "Hugetlb") - defaultSized);
    return KernelFiles.count(meminfo, "HugePages_Free") * size + ofOtherSizes;
  }

  /** Checks a group and all above it; in a container only the top one may be visible. */
  private void checkGroups(
      long bytes, long reserved, String mount, String group, String limitFile, String usedField) {
    Path top = Path.of(mount);
    Path folder = top.resolve("./" + group).normalize();
    for (; folder != null && folder.startsWith(top); folder = folder.getParent()) {
      String limit = files.text(folder + "/" + limitFile);
      long used = KernelFiles.count(files.text(folder + "/memory.stat"), usedField);
      // No limit is "max" in version 2, and a number of 19 digits in version 1.
      if (limit.matches("\\d{1,18}") && bytes - reserved > Long.parseLong(limit) - used) {
        throw new PoolMemoryException("The pool must fit in the cgroup's memory limit: needed="
            + bytes + " bytes, limit=" + limit + " bytes, in use=" + used + " bytes ("
            + files.root().resolve(folder).resolve(limitFile)
            + "). Make the pool smaller, or raise the container's limit");
      }
    }
  }
}
