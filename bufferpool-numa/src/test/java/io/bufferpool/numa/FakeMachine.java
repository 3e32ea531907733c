package io.bufferpool.numa;

import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A simulated kernel: a libc, and the sysfs and procfs files that agree with it. */
final class FakeMachine implements Libc {
  static final int MIB = 1 << 20;
  static final String THP = "sys/kernel/mm/transparent_hugepage/";

  /** Calls that fail, by name, with their errno. */
  final Map<String, Integer> failing = new ConcurrentHashMap<>();

  final List<String> calls = new CopyOnWriteArrayList<>();
  final Map<Long, Long> mapped = new ConcurrentHashMap<>();
  final Map<Thread, BitSet> pinned = new ConcurrentHashMap<>();
  int cpu;
  int spillTo = -1;
  double transparentShare = 1;
  boolean dropsPolicy;
  boolean hugeTouchFaults;
  Policy inherited = new Policy(Policy.DEFAULT, new BitSet());

  private final Path root;
  private final Map<Integer, Integer> nodeOfCpu = new HashMap<>();
  private final ConcurrentSkipListMap<Long, Area> areas = new ConcurrentSkipListMap<>();
  private long next = 0x7f00_0000_1000L;

  private static final class Area {
    long length;
    long pageSize = 4096;
    boolean advised;
    int node = -1;
    Policy policy = new Policy(Policy.DEFAULT, new BitSet());
  }

  /** Each node has 4 GiB and two CPUs, in order; distance grows with the gap in that order. */
  FakeMachine(Path root, int... nodes) {
    this.root = root;
    String ids = Arrays.stream(nodes).mapToObj(String::valueOf).collect(Collectors.joining(","));
    write(KernelFiles.NODES + "online", ids);
    write(KernelFiles.NODES + "has_memory", ids);
    allow(ids, "0-255");
    for (int i = 0; i < nodes.length; i++) {
      int from = i;
      write(KernelFiles.node(nodes[i]) + "cpulist", 2 * i + "-" + (2 * i + 1));
      write(
          KernelFiles.node(nodes[i]) + "distance",
          IntStream.range(0, nodes.length)
              .mapToObj(to -> "" + (10 + 6 * Math.abs(to - from)))
              .collect(Collectors.joining(" ")));
      nodeOfCpu.put(2 * i, nodes[i]);
      nodeOfCpu.put(2 * i + 1, nodes[i]);
      freeMib(nodes[i], 4000);
    }
    write("proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable: 16000000 kB\nSwapFree: 0 kB");
    write(THP + "enabled", "always [madvise] never");
    write(THP + "hpage_pmd_size", "" + 2 * MIB);
  }

  LinuxPlatform platform() {
    return new LinuxPlatform(this, new KernelFiles(root));
  }

  void allow(String nodes, String cpus) {
    write(
        "proc/self/status",
        "Name:\tjava\nCpus_allowed_list:\t" + cpus + "\nMems_allowed_list:\t" + nodes);
  }

  void freeMib(int node, int mib) {
    write(
        KernelFiles.node(node) + "meminfo",
        "Node %d MemTotal:  4194304 kB\nNode %d MemFree:  %d kB".formatted(node, node, mib << 10));
  }

  /** Reserves explicit huge pages on nodes 0, 1 and so on. */
  void reserveHuge(int size, int... pagesByNode) {
    String folder = "hugepages/hugepages-" + (size >> 10) + "kB/";
    write(
        "sys/kernel/mm/" + folder + "nr_hugepages",
        "" + Arrays.stream(pagesByNode).sum());
    for (int node = 0; node < pagesByNode.length; node++) {
      write(KernelFiles.node(node) + folder + "free_hugepages", "" + pagesByNode[node]);
    }
  }

  void write(String file, String text) {
    try {
      Files.createDirectories(root.resolve(file).getParent());
      Files.writeString(root.resolve(file), text + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void enter(String call) throws ErrnoException {
    calls.add(call);
    if (failing.containsKey(call)) {
      throw new ErrnoException(call, failing.get(call));
    }
  }

  private Area area(long address) {
    return areas.floorEntry(address).getValue();
  }

  private void fault(long address) throws ErrnoException {
    Area area = area(address);
    if (area.pageSize > 4096 && hugeTouchFaults) {
      throw new ErrnoException("madvise", ErrnoException.EFAULT);
    }
    if (area.node >= 0) {
      return;
    }
    BitSet cpus = pinned.get(Thread.currentThread());
    int local = nodeOfCpu.get(cpus == null ? cpu : cpus.nextSetBit(0));
    int wanted = area.policy.nodes().isEmpty() ? local : area.policy.nodes().nextSetBit(0);
    area.node = spillTo >= 0 ? spillTo : wanted;
    StringBuilder smaps = new StringBuilder();
    StringBuilder numaMaps = new StringBuilder();
    areas.forEach((start, a) -> {
      long huge = a.advised ? (long) (a.length * transparentShare) : 0;
      smaps.append("%x-%x rw-p 00000000 00:00 0\nAnonHugePages: %d kB\n"
          .formatted(start, start + a.length, huge >> 10));
      String policy = a.policy.mode() == Policy.DEFAULT
          ? "default"
          : (a.policy.mode() == Policy.BIND ? "bind:" : "prefer:")
              + a.policy.nodes().nextSetBit(0);
      numaMaps.append("%x %s anon=1 N%d=%d kernelpagesize_kB=%d\n"
          .formatted(start, policy, a.node, a.length / a.pageSize, a.pageSize >> 10));
    });
    write("proc/self/smaps", smaps.toString());
    write("proc/self/numa_maps", numaMaps.toString());
  }

  @Override
  public NativeIo nativeIo() throws IOException {
    throw new IOException("this machine has no io_uring");
  }

  @Override
  public int pageSize() {
    return 4096;
  }

  @Override
  public int currentCpu() {
    return cpu;
  }

  @Override
  public void pin(BitSet cpus) throws ErrnoException {
    enter("sched_setaffinity");
    pinned.put(Thread.currentThread(), cpus);
  }

  @Override
  public long reserve(long length) throws ErrnoException {
    enter("mmap");
    mapped.put(next, length);
    next += length;
    return next - length;
  }

  @Override
  public void commit(long address, long length) throws ErrnoException {
    enter("mprotect");
    areas.put(address, new Area());
    area(address).length = length;
  }

  @Override
  public long mapHuge(long length, long hugePageSize) throws ErrnoException {
    enter("mmap huge");
    next = Mapping.roundUp(next, hugePageSize);
    long address = reserve(length);
    commit(address, length);
    area(address).pageSize = hugePageSize;
    return address;
  }

  @Override
  public void blank(long address, long length) throws ErrnoException {
    enter("blank");
  }

  @Override
  public void unmap(long address, long length) {
    mapped.remove(address, length);
    areas.subMap(address, address + length).clear();
  }

  @Override
  public void advise(long address, long length, int advice) throws ErrnoException {
    if (advice == MADV_POPULATE_WRITE) {
      enter("populate");
      fault(address);
    } else {
      area(address).advised = advice == MADV_HUGEPAGE;
    }
  }

  @Override
  public void touch(long address) throws ErrnoException {
    enter("touch");
    fault(address);
  }

  @Override
  public void bind(long address, long length, Policy policy) throws ErrnoException {
    enter("mbind");
    if (!dropsPolicy) {
      area(address).policy = policy;
    }
  }

  @Override
  public Policy policyAt(long address) throws ErrnoException {
    enter("get_mempolicy");
    return area(address).policy;
  }

  @Override
  public Policy threadPolicy() throws ErrnoException {
    enter("get_mempolicy");
    return inherited;
  }

  @Override
  public int[] nodesOf(long[] addresses) throws ErrnoException {
    enter("move_pages");
    return Arrays.stream(addresses).mapToInt(address -> area(address).node).toArray();
  }

  @Override
  public ByteBuffer wrap(long address, int length) {
    return ByteBuffer.allocate(0);
  }
}
