package io.bufferpool.internal.memory;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.Demand;
import io.bufferpool.PoolMemoryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryLimitsTest {
  @TempDir
  Path root;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text);
  }

  private void check(boolean hugePages, long... segments) {
    new MemoryLimits(root)
        .check(
            Arrays.stream(segments).boxed().toList(), 0, hugePages ? Demand.PREFERRED : Demand.OFF);
  }

  private String refusal(long bytes, boolean hugePages) {
    return assertThrows(PoolMemoryException.class, () -> check(hugePages, bytes))
        .getMessage();
  }

  @Test
  void aParentGroupsLimitIsRefusedWithBothFigures() throws IOException {
    write("proc/self/cgroup", "0::/pod/app\n");
    write("sys/fs/cgroup/pod/app/memory.max", "max\n");
    write("sys/fs/cgroup/pod/memory.max", "1000000\n");
    write("sys/fs/cgroup/pod/memory.stat", "anon_thp 5\nanon 300000\nfile 600000\n");
    check(true, 700_000);
    String message = refusal(700_001, true);
    assertTrue(message.contains("needed=700001") && message.contains("limit=1000000"), message);
  }

  @Test
  void aVersionOneLimitIsFoundWhereOnlyTheContainersGroupIsMounted() throws IOException {
    write("proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/abc\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
    assertTrue(refusal(5001, true).contains("limit=5000"));
  }

  @Test
  void reservedHugePagesCountOnlyForAPoolThatUsesThem() throws IOException {
    write(
        "proc/meminfo",
        "MemAvailable:  1024 kB\nHugePages_Total: 2\nHugePages_Free: 1\nHugepagesize: 2048 kB\nHugetlb: 4096 kB\n");
    check(true, 2 << 20, 1 << 20);
    assertThrows(PoolMemoryException.class, () -> check(true, 2 << 20, (1 << 20) + 1));
    assertTrue(
        refusal(3 << 20, true).contains("available=1048576"), "a segment cannot be partly in them");
    assertTrue(refusal(2 << 20, false).contains("available=1048576"));
  }

  @ParameterizedTest
  @CsvSource({
    "sys/kernel/mm/hugepages/hugepages-2048kB/resv_hugepages, 1",
    "sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages, 3",
    "sys/devices/system/node/node1/hugepages/hugepages-2048kB/free_hugepages, 3",
    "sys/fs/cgroup/app/hugetlb.2MB.max, 6291456",
    "sys/fs/cgroup/hugetlb/hugetlb.2MB.limit_in_bytes, 0"
  })
  void hugePagesThatCannotBeHadAreNotCounted(String file, String value) throws IOException {
    write("proc/meminfo", "MemAvailable: 1024 kB\n");
    write("proc/self/status", "Mems_allowed_list:\t1\n");
    write("proc/self/cgroup", "0::/app\n3:hugetlb:/\n");
    write("sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages", "4");
    write("sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages", "1"); // Too large to suit.
    check(true, 8 << 20);
    write(file, value);
    assertTrue(refusal(8 << 20, true).contains("needed=8388608"));
  }

  @ParameterizedTest
  @CsvSource({
    "0::/, memory.max, memory.stat, shmem",
    "0::/, memory.high, memory.stat, shmem",
    "4:memory:/, memory/memory.limit_in_bytes, memory/memory.stat, total_shmem"
  })
  void sharedMemoryCountsAgainstEachKindOfLimit(
      String group, String limit, String stat, String field) throws IOException {
    write("proc/self/cgroup", group);
    write("sys/fs/cgroup/" + limit, "1000");
    write("sys/fs/cgroup/" + stat, "shmem_thp 9\n" + field + " 400\n");
    check(false, 600);
    assertTrue(refusal(601, false).contains("in use=400"));
  }

  @Test
  void explicitHugePagesCountWhereTheCgroupsAccountForThem() throws IOException {
    write("proc/meminfo", "HugePages_Free: 4\nHugepagesize: 2048 kB\n");
    write("proc/self/cgroup", "0::/\n");
    write("sys/fs/cgroup/memory.max", "" + (5 << 20));
    check(true, 8 << 20);
    write("proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw,memory_hugetlb_accounting 0 0\n");
    write("sys/fs/cgroup/memory.stat", "hugetlb 2097152\n");
    check(true, 2 << 20);
    assertTrue(refusal(4 << 20, true).contains("in use=2097152"));
  }
}
