package io.bufferpool.bench.doctor;

import static io.bufferpool.bench.doctor.Machine.list;
import static io.bufferpool.bench.doctor.Machine.mib;

import io.bufferpool.bench.doctor.Cgroups.Limit;
import io.bufferpool.bench.doctor.Machine.Node;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the nodes, and how much of them the cpuset and the control groups let this process use. */
record ResourceChecks(Machine machine, Findings findings) {
  /** What a JVM is taken to need beside the pool. */
  private static final long JVM_BYTES = 256 << 20;

  private static final long FEW_DESCRIPTORS = 4096;

  void nodes() {
    findings.section("Nodes");
    List<Node> nodes = machine.nodes();
    if (nodes.isEmpty()) {
      findings.fact("nodes", "the kernel shows none, so a pool runs as one node");
    }
    for (Node node : nodes) {
      findings.fact(
          "node " + node.id(),
          "CPUs " + list(node.cpus()) + "; " + mib(node.bytes()) + " MiB, " + mib(node.freeBytes())
              + " MiB free; distances " + node.distances());
    }
  }

  /** Checks the limits for a pool that needs some memory outside reserved huge pages. */
  void limits(long bytes) {
    Cgroups cgroups = new Cgroups(machine);
    findings.section("Limits");
    findings.fact("cgroup", cgroups.version());
    cpuset();
    memory(cgroups.memory(), bytes);
    cpu(cgroups.cpu());
    descriptors();
  }

  /** A JVM raises its soft limit to the hard one as it starts, so this one's is the engine's. */
  private void descriptors() {
    Matcher line =
        Pattern.compile("Max open files +(\\d{1,18}) ").matcher(machine.text("proc/self/limits"));
    if (!line.find()) {
      findings.fact("descriptor limit", "unknown");
      return;
    }
    long limit = Long.parseLong(line.group(1));
    findings.fact("descriptor limit", Long.toString(limit));
    if (limit < FEW_DESCRIPTORS) {
      findings.shortfall(
          "The limit of " + limit + " descriptors is low, since each open file takes up to three",
          "ulimit -n 65536 before java starts, or LimitNOFILE=65536 in its systemd unit",
          "docker run --ulimit nofile=65536 ...",
          "on the worker: LimitNOFILE=65536 in the container runtime's systemd unit");
    }
  }

  private void cpuset() {
    if (machine.allowedCpus().isEmpty()) {
      findings.fact("cpuset", "unknown");
      return;
    }
    findings.fact(
        "cpuset",
        "CPUs " + list(machine.allowedCpus()) + "; memory nodes " + list(machine.allowedNodes()));
    BitSet allCpus = new BitSet();
    BitSet withMemory = new BitSet();
    BitSet shutOut = new BitSet();
    List<Integer> usable = machine.usableNodes().stream().map(Node::id).toList();
    for (Node node : machine.nodes()) {
      allCpus.or(node.cpus());
      withMemory.set(node.id(), node.bytes() > 0);
      boolean noCpus = !node.cpus().isEmpty() && machine.allowedCpus(node).isEmpty();
      shutOut.set(node.id(), node.bytes() > 0 && (noCpus || !usable.contains(node.id())));
    }
    if (!shutOut.isEmpty()) {
      findings.shortfall(
          "The cpuset or affinity leaves out the memory or all the CPUs of node " + list(shutOut)
              + ", so a pool has no partition there",
          "sudo systemd-run --scope -p AllowedCPUs=" + list(allCpus) + " -p AllowedMemoryNodes="
              + list(withMemory) + " taskset -c " + list(allCpus) + " java ...",
          "docker run --cpuset-cpus " + list(allCpus) + " --cpuset-mems " + list(withMemory)
              + " ...",
          "set resources.requests.cpu below resources.limits.cpu: the kubelet pins only Guaranteed pods");
    }
  }

  private void memory(Optional<Limit> limit, long bytes) {
    long available = machine.bytes("proc/meminfo", "MemAvailable");
    long needed = mib(bytes + JVM_BYTES);
    findings.fact("memory available", available == 0 ? "unknown" : mib(available) + " MiB");
    findings.fact(
        "memory limit",
        limit.map(found -> mib(found.value()) + " MiB (/" + found.file() + ")").orElse("none"));
    if (available > 0 && available < bytes) {
      String smaller = "free " + mib(bytes - available) + " MiB, or take as much off capacityBytes";
      findings.shortfall(
          "The pool needs " + mib(bytes) + " MiB, and " + mib(available) + " MiB are available",
          smaller,
          "on the host: " + smaller,
          "resources.requests.memory: " + needed + "Mi");
    }
    if (limit.isPresent() && limit.get().value() < bytes + JVM_BYTES) {
      findings.shortfall(
          "The memory limit of " + mib(limit.get().value()) + " MiB is below the " + needed
              + " MiB that the pool and a small JVM need",
          Findings.write(needed + "M", limit.get().file()),
          "docker run --memory " + needed + "m ...",
          "resources.limits.memory: " + needed + "Mi");
    }
  }

  private void cpu(Optional<Limit> limit) {
    findings.fact(
        "CPU quota",
        limit.map(found -> cpus(found) + " CPUs (/" + found.file() + ")").orElse("none"));
    int allowed = machine.allowedCpus().cardinality();
    if (limit.isPresent() && limit.get().value() < allowed * Cgroups.CPU_PERIOD) {
      String file = limit.get().file();
      findings.shortfall(
          "A quota of " + cpus(limit.get()) + " CPUs on " + allowed
              + " can stop a thread while it holds a page that others wait for",
          Findings.write(file.endsWith("cpu.max") ? "max" : "-1", file),
          "docker run --cpus " + allowed + " ...",
          "remove resources.limits.cpu, or set it to " + allowed);
    }
  }

  private static String cpus(Limit quota) {
    return String.format(Locale.ROOT, "%.2f", quota.value() / (double) Cgroups.CPU_PERIOD);
  }
}
