package io.bufferpool.bench.doctor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.bench.Main;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.doctor.Findings.Shortfall;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorTest {
  private static final String THP = "sys/kernel/mm/transparent_hugepage/";
  private static final String PAGES = "hugepages/hugepages-2048kB/";

  @TempDir
  Path root;

  /** Nodes 0 and 2 have memory; node 3 has only a CPU. */
  @BeforeEach
  void healthyMachine() throws IOException {
    put(Machine.NODES + "online", "0,2-3");
    node(0, "0-3", 8 << 20, "10 21 31");
    node(2, "4-7", 8 << 20, "21 10 12");
    node(3, "8", 0, "31 12 10");
    allow("0-8", "0,2");
    put("proc/meminfo", "MemAvailable: 8388608 kB");
    put("proc/self/cgroup", "0::/app/db");
    put("sys/fs/cgroup/app/db/memory.max", "max");
    put("sys/fs/cgroup/app/db/cpu.max", "max 100000");
    put(THP + "enabled", "always [madvise] never");
    reserve(0, 0);
  }

  @Test
  void aHealthyMachineIsDescribedWithNoShortfall() {
    assertHolds(
        text(examine()),
        "CPUs 4-7; 8192 MiB, 4096 MiB free; distances 21 10 12",
        "CPUs 0-8; memory nodes 0,2",
        "v2",
        "madvise",
        "node 2: 0 free of 0",
        "Shortfalls: none");
  }

  @Test
  void aLowLimitOnDescriptorsIsAShortfall() throws IOException {
    put(
        "proc/self/limits",
        "Max processes  100  100  processes\nMax open files  4096  8192  files");
    assertHolds(text(examine()), "descriptor limit     4096", "Shortfalls: none");
    put("proc/self/limits", "Max open files  1024  8192  files");
    assertHolds(only().problem(), "1024 descriptors");
    assertHolds(only().docker(), "--ulimit nofile=");
  }

  @Test
  void missingKernelFilesAreUnknownAndNoShortfall() {
    assertHolds(
        text(DoctorCommand.examine(new Machine(root.resolve("nothing")), 1 << 30)),
        "one node",
        "unknown",
        "Shortfalls: none");
  }

  @Test
  void aNodeOutsideTheCpusetGetsTheFullLists() throws IOException {
    for (String[] allowed : new String[][] {{"0-8", "0"}, {"0-3", "0,2"}}) {
      allow(allowed[0], allowed[1]);
      assertHolds(only().problem(), "node 2,");
      assertEquals("docker run --cpuset-cpus 0-8 --cpuset-mems 0,2 ...", only().docker());
    }
  }

  @Test
  void theTightestV2MemoryLimitIsFoundInAParent() throws IOException {
    put("sys/fs/cgroup/app/db/memory.max", "4294967296");
    put("sys/fs/cgroup/app/memory.max", "536870912");
    assertEquals("echo 1288M | sudo tee /sys/fs/cgroup/app/memory.max", only().linux());
    assertEquals("docker run --memory 1288m ...", only().docker());
    assertEquals("resources.limits.memory: 1288Mi", only().kubernetes());
    put("sys/fs/cgroup/app/memory.max", Long.toString(1288L << 20));
    assertEquals(List.of(), examine().shortfalls());
  }

  @Test
  void v1LimitsAreFoundWhereAContainerSeesOnlyTheTopGroup() throws IOException {
    put("proc/self/cgroup", "5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n0::/");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "75000");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000");
    assertHolds(text(examine()), "v1", "1.50 CPUs");
    assertEquals(
        "echo -1 | sudo tee /sys/fs/cgroup/cpu/cpu.cfs_quota_us", only().linux());
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1073741824");
    assertHolds(only().linux(), "1288M", "memory/memory.limit_in_bytes");
  }

  @Test
  void aV2QuotaBelowTheAllowedCpusIsAShortfall() throws IOException {
    put("sys/fs/cgroup/app/db/cpu.max", "200000 100000");
    assertEquals("docker run --cpus 9 ...", only().docker());
  }

  @Test
  void tooLittleAvailableMemoryIsAShortfall() throws IOException {
    put("proc/meminfo", "MemAvailable: 1048576 kB");
    assertHolds(only().linux(), "free 8 MiB");
  }

  @Test
  void transparentPagesAreMendedInTheFileThatTurnsThemOff() throws IOException {
    put(THP + "enabled", "always madvise [never]");
    assertEquals("echo madvise | sudo tee /" + THP + "enabled", only().linux());
    put(THP + "hpage_pmd_size", "2097152");
    put(THP + "hugepages-2048kB/enabled", "always inherit madvise [never]");
    assertHolds(only().linux(), "hugepages-2048kB/enabled");
    reserve(300, 300);
    assertEquals(List.of(), examine().shortfalls());
  }

  @Test
  void onlyTheNodeThatLacksReservedPagesIsToppedUp() throws IOException {
    reserve(300, 100);
    put(Machine.NODES + "node2/" + PAGES + "nr_hugepages", "150");
    assertEquals(
        "echo 309 | sudo tee /" + Machine.NODES + "node2/" + PAGES + "nr_hugepages",
        only().linux());
    assertHolds(only().kubernetes(), "hugepages-2Mi: 1036Mi");
  }

  @Test
  void reservedPagesCountAgainstTheHugetlbLimitAndNotTheMemoryLimit() throws IOException {
    reserve(300, 300);
    put("sys/fs/cgroup/app/memory.max", "536870912");
    assertEquals(List.of(), examine().shortfalls());
    put("sys/fs/cgroup/app/hugetlb.2MB.max", "0");
    assertHolds(
        text(examine()),
        "echo 1036M | sudo tee /sys/fs/cgroup/app/hugetlb.2MB.max",
        "Shortfalls: 2");
  }

  @Test
  void eachNativeFailureHasItsOwnRemedy() {
    assertHolds(nativeText(checks -> checks.calls(0, 0)), "Shortfalls: none");
    assertHolds(
        nativeText(checks -> checks.calls(NativeChecks.EPERM, 0)),
        "--cap-add SYS_NICE",
        "Shortfalls: 1");
    assertHolds(
        nativeText(checks -> checks.calls(0, NativeChecks.EPERM)),
        "seccomp=numa.json",
        "Shortfalls: 1");
    assertHolds(
        nativeText(checks -> checks.calls(NativeChecks.ENOSYS, NativeChecks.ENOSYS)),
        "CONFIG_NUMA",
        "Shortfalls: 1");
    assertHolds(
        nativeText(checks -> checks.jnaFailed(new UnsatisfiedLinkError("noexec"))), "-Djna.tmpdir");
    assertHolds(
        nativeText(checks ->
            checks.jnaFailed(new ExceptionInInitializerError(new IllegalCallerException()))),
        "--enable-native-access");
  }

  @Test
  void theLatencyChainVisitsEveryLine() {
    ByteBuffer chain = ByteBuffer.allocate(64 * 1024);
    LatencyProbe.link(chain);
    assertEquals(
        1024,
        IntStream.range(0, 1024)
            .map(loads -> LatencyProbe.follow(chain, 0, loads))
            .distinct()
            .count());
  }

  @Test
  void onlyARefusalByTheSystemGetsTheSeccompRemedy() {
    assertHolds(
        nativeText(checks -> checks.io(IoMethod.IO_URING, null)), "IO_URING", "Shortfalls: none");
    assertHolds(
        nativeText(checks -> checks.io(IoMethod.THREADS, "io_uring_setup gave EPERM; see seccomp")),
        "THREADS",
        "io_uring_setup gave EPERM",
        "kernel.io_uring_disabled=0",
        "--security-opt seccomp=");
    assertHolds(
        nativeText(checks -> checks.io(IoMethod.THREADS, "it needs Linux 5.11 or later")),
        "THREADS",
        "Linux 5.11",
        "Shortfalls: none");
  }

  @Test
  void theCommandNamesTheMethodThatAPoolObtains() throws IOException {
    try (BufferPool pool = BufferPool.builder().frames(1).build()) {
      assertHolds(
          String.join("\n", ToolRun.of("doctor").lines()),
          "I/O method           " + pool.ioMethod());
    }
  }

  @Test
  void theCommandSaysWhyAJvmWithoutNativeCodeUsesThreads() throws Exception {
    assumeTrue(Kernel.supported(), "needs 64-bit Linux");
    Process doctor = new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-Dos.arch=mips",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "doctor")
        .redirectErrorStream(true)
        .start();
    String output = new String(doctor.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, doctor.waitFor(), output);
    assertTrue(
        output.lines().anyMatch(line -> line.matches(" *I/O method +THREADS.*os.arch=mips.*")),
        output);
  }

  @Test
  void theCommandProbesThisMachine() {
    ToolRun.of("doctor", "--pool-size", "0").assertRefused("--pool-size is 0");
    assumeTrue(Kernel.supported(), "needs 64-bit Linux");
    assertHolds(
        String.join("\n", ToolRun.of("doctor").lines()),
        "mbind",
        "move_pages",
        "Memory latency",
        "Shortfalls");
  }

  private Findings examine() {
    return DoctorCommand.examine(new Machine(root), 1 << 30);
  }

  private Shortfall only() {
    List<Shortfall> all = examine().shortfalls();
    assertEquals(1, all.size(), all.toString());
    return all.get(0);
  }

  private static String nativeText(Consumer<NativeChecks> outcome) {
    var findings = new Findings();
    outcome.accept(new NativeChecks(findings));
    return text(findings);
  }

  private static String text(Findings findings) {
    var out = new StringWriter();
    findings.print(new PrintWriter(out));
    return out.toString();
  }

  private static void assertHolds(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), "no '" + part + "' in " + text);
    }
  }

  private void node(int id, String cpus, long kib, String distances) throws IOException {
    String folder = Machine.NODES + "node" + id + "/";
    put(folder + "cpulist", cpus);
    put(folder + "distance", distances);
    put(
        folder + "meminfo",
        "Node %d MemTotal: %d kB\nNode %d MemFree: %d kB".formatted(id, kib, id, kib / 2));
  }

  private void allow(String cpus, String nodes) throws IOException {
    put("proc/self/status", "Cpus_allowed_list:\t" + cpus + "\nMems_allowed_list:\t" + nodes);
  }

  private void reserve(int onNode0, int onNode2) throws IOException {
    for (String file : List.of("nr_hugepages", "free_hugepages")) {
      put("sys/kernel/mm/" + PAGES + file, Integer.toString(onNode0 + onNode2));
      put(Machine.NODES + "node0/" + PAGES + file, Integer.toString(onNode0));
      put(Machine.NODES + "node2/" + PAGES + file, Integer.toString(onNode2));
    }
  }

  private void put(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }
}
