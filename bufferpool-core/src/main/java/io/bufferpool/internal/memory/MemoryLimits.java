package io.bufferpool.internal.memory;

import io.bufferpool.Demand;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.SegmentRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Refuses a pool that Linux would let the process map and then kill or throttle it for touching. Where the kernel's
 * files are missing or unreadable there is no limit to check.
 */
public final class MemoryLimits {
  private static final String HUGE_PAGES = "sys/kernel/mm/hugepages/";

  private final KernelFiles files;

  /** Reads {@code proc} and {@code sys} under the given root. */
  public MemoryLimits(Path root) {
    this.files = new KernelFiles(root);
  }

  /**
   * Checks that there is room for segments of some lengths, and for other bytes of ordinary memory.
   *
   * @param hugePages whether they can use the huge pages that an administrator has set aside
   * @throws PoolMemoryException if there is not
   */
  public void check(List<Long> segments, long otherBytes, Demand hugePages) {
    String meminfo = files.text("proc/meminfo");
    Map<Long, Long> free = hugePages == Demand.OFF ? Map.of() : freeHugePages(meminfo);
    long bytes = otherBytes;
    for (long segment : segments) {
      bytes += takeHugePages(free, segment, hugePages == Demand.REQUIRED) ? 0 : segment;
    }
    long available = KernelFiles.bytes(meminfo, "MemAvailable");
    if (!KernelFiles.field(meminfo, "MemAvailable").isEmpty() && bytes > available) {
      throw new PoolMemoryException("The pool must fit in the machine's available memory: needed="
          + bytes + " bytes, available=" + available + " bytes. Make the pool smaller");
    }
    // No memory limit covers explicit huge pages, unless the cgroups were mounted with this option.
    long charged = files.text("proc/self/mounts").contains("memory_hugetlb_accounting")
        ? otherBytes + segments.stream().mapToLong(Long::longValue).sum()
        : bytes;
    for (String group : groups("")) {
      checkGroup(charged, group, "memory.max", "anon", "shmem", "hugetlb");
      checkGroup(charged, group, "memory.high", "anon", "shmem", "hugetlb");
    }
    for (String group : groups("memory")) {
      checkGroup(bytes, group, "memory.limit_in_bytes", "total_rss", "total_shmem");
    }
  }

  /** A segment lies wholly in huge pages of one size, or in none. */
  private static boolean takeHugePages(Map<Long, Long> free, long segment, boolean mayWaste) {
    for (Map.Entry<Long, Long> pages : free.entrySet()) {
      long needed = (segment + pages.getKey() - 1) / pages.getKey();
      if (needed <= pages.getValue()
          && (mayWaste || SegmentRequest.suits(pages.getKey(), segment))) {
        pages.setValue(pages.getValue() - needed);
        return true;
      }
    }
    return false;
  }

  /** Returns how many huge pages of each size this process could still get, largest first. */
  private Map<Long, Long> freeHugePages(String meminfo) {
    Map<Long, Long> free = new TreeMap<>(Comparator.reverseOrder());
    free.put(
        KernelFiles.bytes(meminfo, "Hugepagesize"),
        KernelFiles.count(meminfo, "HugePages_Free")
            - KernelFiles.count(meminfo, "HugePages_Rsvd"));
    for (String name : files.names(HUGE_PAGES)) {
      if (name.matches("hugepages-\\d+kB")) {
        free.put(
            Long.parseLong(name.replaceAll("\\D", "")) << 10,
            files.number(HUGE_PAGES + name + "/free_hugepages")
                - files.number(HUGE_PAGES + name + "/resv_hugepages"));
      }
    }
    free.remove(0L);
    free.replaceAll(
        (size, pages) -> Math.min(pages, Math.min(onAllowedNodes(size), allowedByGroups(size))));
    return free;
  }

  private long onAllowedNodes(long size) {
    List<String> counts =
        KernelFiles.ids(KernelFiles.field(files.text("proc/self/status"), "Mems_allowed_list"))
            .stream()
            .mapToObj(node -> files.text(KernelFiles.node(node) + "hugepages/hugepages-"
                + (size >> 10) + "kB/free_hugepages"))
            .filter(count -> !count.isEmpty())
            .toList();
    return counts.isEmpty()
        ? Long.MAX_VALUE
        : counts.stream().mapToLong(Long::parseLong).sum();
  }

  private long allowedByGroups(long size) {
    String name = "/hugetlb."
        + (size >= 1 << 30
            ? (size >> 30) + "GB"
            : size >= 1 << 20 ? (size >> 20) + "MB" : (size >> 10) + "KB");
    return LongStream.concat(
                groups("").stream()
                    .mapToLong(group ->
                        limit(group + name + ".max") - files.number(group + name + ".current")),
                groups("hugetlb").stream()
                    .mapToLong(group -> limit(group + name + ".limit_in_bytes")
                        - files.number(group + name + ".usage_in_bytes")))
            .min()
            .orElse(Long.MAX_VALUE)
        / size;
  }

  /**
   * Returns the folders of the process's cgroup and all above it. In a container only the top one may exist.
   *
   * @param controller a controller of version 1, or "" for version 2
   */
  private List<String> groups(String controller) {
    List<String> folders = new ArrayList<>();
    Path top = Path.of("sys/fs/cgroup", controller);
    for (String line : files.text("proc/self/cgroup").lines().toList()) {
      String[] parts = line.split(":", 3);
      if (parts.length == 3 && List.of(parts[1].split(",", -1)).contains(controller)) {
        for (Path folder = top.resolve("./" + parts[2]).normalize();
            folder != null && folder.startsWith(top);
            folder = folder.getParent()) {
          folders.add(folder.toString());
        }
      }
    }
    return folders;
  }

  /** No limit is "max" in version 2, and a number of 19 digits in version 1. */
  private long limit(String file) {
    String text = files.text(file);
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : Long.MAX_VALUE;
  }

  /**
   * Shared memory counts as used, because the kernel cannot drop it as it does file cache. A ZGC heap is of that kind.
   */
  private void checkGroup(long bytes, String group, String limitFile, String... kinds) {
    long limit = limit(group + "/" + limitFile);
    String stat = files.text(group + "/memory.stat");
    long used =
        Arrays.stream(kinds).mapToLong(kind -> KernelFiles.count(stat, kind)).sum();
    if (bytes > 0 && bytes > limit - used) {
      throw new PoolMemoryException("The pool must fit in the cgroup's memory limit: needed="
          + bytes + " bytes, limit=" + limit + " bytes, in use=" + used + " bytes ("
          + files.root().resolve(group).resolve(limitFile)
          + "). Make the pool smaller, or raise the container's limit");
    }
  }
}
