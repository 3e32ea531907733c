package io.bufferpool.numa;

import static io.bufferpool.Demand.OFF;
import static io.bufferpool.Demand.PREFERRED;
import static io.bufferpool.Demand.REQUIRED;
import static io.bufferpool.numa.Checks.assertMentions;
import static io.bufferpool.numa.Checks.collectUntil;
import static io.bufferpool.numa.FakeMachine.MIB;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.Demand;
import io.bufferpool.MemoryReport.Backing;
import io.bufferpool.MemoryReport.SegmentInfo;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.Segment;
import io.bufferpool.internal.spi.SegmentRequest;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The allocator on a simulated kernel of two nodes, asked for memory on node 1. */
class LinuxPlatformTest {
  private FakeMachine machine;

  @TempDir
  Path root;

  @BeforeEach
  void boot() {
    machine = new FakeMachine(root, 0, 1);
  }

  private Segment allocate(int bytes, Demand hugePages, Demand binding) {
    return machine.platform().allocate(new SegmentRequest(3, 1, bytes, hugePages, binding));
  }

  private void assertRefused(Demand hugePages, Demand binding, String... parts) {
    Set<Long> before = Set.copyOf(machine.mapped.keySet());
    assertMentions(
        assertThrows(PoolMemoryException.class, () -> allocate(8 * MIB, hugePages, binding)),
        parts);
    assertTrue(before.containsAll(machine.mapped.keySet()), "a failed request left a mapping");
  }

  private void transparentOff() {
    machine.write(FakeMachine.THP + "enabled", "always madvise [never]");
  }

  @Test
  void bindsAndReadsBackBeforeTheFirstTouch() {
    Platform platform = machine.platform();
    machine.calls.clear();
    Segment segment = platform.allocate(new SegmentRequest(3, 1, 7 * MIB, PREFERRED, PREFERRED));
    assertEquals(
        List.of("mmap", "mprotect", "mbind", "get_mempolicy", "populate", "move_pages"),
        machine.calls);
    assertEquals(
        new SegmentInfo(
            3,
            1,
            8 * MIB,
            Backing.TRANSPARENT_HUGE_PAGES,
            8 * MIB,
            "prefer:1",
            Map.of(1, 8L * MIB)),
        segment.describe());
    assertEquals(List.of(), segment.fallbacks());
  }

  @Test
  void asksForNothingThatIsOff() {
    machine.reserveHuge(2 * MIB, 100, 100);
    Segment segment = allocate(8 * MIB, OFF, OFF);
    assertEquals(
        new SegmentInfo(3, 1, 8 * MIB, Backing.BASE_PAGES, 0, "default", Map.of(0, 8L * MIB)),
        segment.describe());
    assertEquals(List.of(), segment.fallbacks());
  }

  @Test
  void takesTheLargestExplicitPageThatWastesLittle() {
    machine.reserveHuge(2 * MIB, 1000, 1000);
    machine.reserveHuge(1024 * MIB, 4, 4);
    assertEquals(
        1024 * MIB, allocate(1000 * MIB, PREFERRED, PREFERRED).describe().hugeBytes());
    SegmentInfo past = allocate(1032 * MIB, PREFERRED, PREFERRED).describe();
    assertEquals(Backing.EXPLICIT_HUGE_PAGES, past.backing());
    assertEquals(Map.of(1, 1032L * MIB), past.bytesByNode());
  }

  @Test
  void wastesAHugePageOnlyIfRequired() {
    machine.reserveHuge(1024 * MIB, 4, 4);
    transparentOff();
    assertMentions(allocate(8 * MIB, PREFERRED, OFF).fallbacks(), "would waste");
    assertEquals(1024 * MIB, allocate(8 * MIB, REQUIRED, OFF).describe().hugeBytes());
  }

  @Test
  void smallSegmentIsRoundedUpOnlyIfHugePagesAreRequired() {
    Segment small = allocate(5000, PREFERRED, OFF);
    assertEquals(8192, small.describe().bytes());
    assertMentions(small.fallbacks(), "smaller than");
    assertEquals(2 * MIB, allocate(5000, REQUIRED, OFF).describe().hugeBytes());
  }

  @Test
  void nodeShortOfExplicitPagesDoesNotTakeAnothers() {
    machine.reserveHuge(2 * MIB, 100, 3);
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    assertEquals(Backing.TRANSPARENT_HUGE_PAGES, segment.describe().backing());
    assertMentions(
        segment.fallbacks(), "node 1 has too few", "node1/hugepages/hugepages-2048kB/nr_hugepages");
    transparentOff();
    assertRefused(REQUIRED, PREFERRED, "node 1 has too few", "hugePages(Demand.PREFERRED)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void explicitPagesThatMapButCannotBeTouchedAreFoundAtStart(boolean oldKernel) {
    machine.reserveHuge(2 * MIB, 100, 100);
    machine.hugeTouchFaults = true;
    if (oldKernel) {
      machine.failing.put("populate", ErrnoException.EINVAL);
    }
    transparentOff();
    assertRefused(REQUIRED, REQUIRED, "EFAULT", "hugetlb limit");
    Segment segment = allocate(8 * MIB, PREFERRED, REQUIRED);
    assertEquals(Backing.BASE_PAGES, segment.describe().backing());
    assertMentions(segment.fallbacks(), "EFAULT", "transparent huge pages are off");
    assertEquals(1, machine.mapped.size());
    Reference.reachabilityFence(segment);
  }

  @Test
  void oldKernelHasEveryPageTouched() {
    machine.failing.put("populate", ErrnoException.EINVAL);
    allocate(MIB, OFF, OFF);
    assertEquals(256, Collections.frequency(machine.calls, "touch"));
  }

  @Test
  void requiredHugePagesAreCheckedWhenASegmentGrowsBack() {
    Segment segment = allocate(8 * MIB, REQUIRED, OFF);
    segment.setUnused(2 * MIB, 8 * MIB);
    machine.transparentShare = 0.25;
    machine
        .platform()
        .allocate(new SegmentRequest(3, 1, MIB, OFF, OFF)); // The kernel's files follow.
    assertMentions(
        assertThrows(PoolMemoryException.class, () -> segment.setUnused(8 * MIB, 8 * MIB)),
        "too few transparent");
    assertEquals(2 * MIB, segment.describe().bytes());
  }

  @Test
  void shortfallOfTransparentPagesIsReported() {
    machine.transparentShare = 0.5;
    assertRefused(REQUIRED, PREFERRED, "too few transparent");
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    assertEquals(4 * MIB, segment.describe().hugeBytes());
    assertMentions(segment.fallbacks(), "too few transparent");
  }

  @ParameterizedTest
  @CsvSource({"1, EPERM, CAP_SYS_NICE", "38, ENOSYS, NUMA support"})
  void forbiddenPolicyCallsFallBackToFirstTouch(int errno, String name, String remedy) {
    List.of("mbind", "get_mempolicy", "move_pages")
        .forEach(call -> machine.failing.put(call, errno));
    assertRefused(PREFERRED, REQUIRED, name, "binding(Demand.PREFERRED)");
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    assertEquals(1, segment.fallbacks().size());
    assertMentions(segment.fallbacks(), "not bound to node 1", name, remedy);
    assertEquals("default", segment.describe().policy());
    assertEquals(Map.of(1, 8L * MIB), segment.describe().bytesByNode());
    assertFalse(machine.pinned.containsKey(Thread.currentThread()));
    machine.failing.put("sched_setaffinity", errno);
    assertMentions(allocate(8 * MIB, PREFERRED, PREFERRED).fallbacks(), "lies on other nodes");
  }

  @Test
  void policyThatDoesNotStickIsNoticed() {
    machine.dropsPolicy = true;
    assertRefused(PREFERRED, REQUIRED, "the kernel kept");
  }

  @Test
  void fullNodeSpillsUnlessBindingIsRequired() {
    machine.freeMib(1, 130);
    assertRefused(PREFERRED, REQUIRED, "Node 1 has too little", "available=" + 2 * MIB);
    assertFalse(machine.calls.contains("populate"));
    machine.spillTo = 0;
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    assertMentions(segment.fallbacks(), "node 1 lies on other nodes");
    assertEquals(Map.of(0, 8L * MIB), segment.describe().bytesByNode());
  }

  @Test
  void fullMachineIsRefusedBeforeTheFirstTouch() {
    machine.write("proc/meminfo", "MemAvailable: 1024 kB");
    assertRefused(PREFERRED, PREFERRED, "bytes=" + 8 * MIB, "available=" + MIB);
    assertFalse(machine.calls.contains("populate"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mmap", "mprotect", "populate"})
  void refusedMemoryLeavesNoMapping(String call) {
    machine.failing.put(call, ErrnoException.ENOMEM);
    assertRefused(PREFERRED, PREFERRED, call + " gave ENOMEM");
  }

  @Test
  void oneReadingServesEachSegmentOnce() {
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    assertEquals("prefer:1", segment.describe().policy());
    machine.write("proc/self/numa_maps", "");
    assertEquals("unknown", segment.describe().policy());
  }

  @Test
  void releaseBlanksOnceAndCollectionUnmaps() {
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    segment.release();
    segment.release();
    assertEquals(1, Collections.frequency(machine.calls, "blank"));
    assertEquals(1, machine.mapped.size());
    Reference.reachabilityFence(segment);
    segment = null;
    collectUntil("the segment was never unmapped", machine.mapped::isEmpty);
  }

  @Test
  void underStrictOvercommitAReleaseNeverReplacesTheMapping() throws Exception {
    Segment segment = allocate(8 * MIB, PREFERRED, PREFERRED);
    Files.writeString(
        Files.createDirectories(root.resolve("proc/sys/vm")).resolve("overcommit_memory"), "2");
    machine.calls.clear();
    segment.release();
    assertFalse(machine.calls.contains("blank"));
    assertEquals(1, machine.mapped.size());
    Reference.reachabilityFence(segment);
  }
}
