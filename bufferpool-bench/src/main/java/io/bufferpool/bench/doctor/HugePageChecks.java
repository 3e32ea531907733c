package io.bufferpool.bench.doctor;

import static io.bufferpool.bench.doctor.Machine.mib;

import io.bufferpool.bench.doctor.Cgroups.Limit;
import io.bufferpool.bench.doctor.Machine.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks transparent huge pages, and the reserved ones on each node. */
record HugePageChecks(Machine machine, Findings findings) {
  private static final String EXPLICIT = "sys/kernel/mm/hugepages/";
  private static final String TRANSPARENT = "sys/kernel/mm/transparent_hugepage/";

  /** Returns whether reserved pages can hold the whole pool. */
  boolean check(long poolBytes) {
    findings.section("Huge pages");
    String modeFile = modeFile();
    String mode = mode(modeFile);
    findings.fact("transparent", mode);
    List<Long> sizes = machine.names(EXPLICIT).stream()
        .filter(name -> name.matches("hugepages-\\d+kB"))
        .map(name -> Long.parseLong(name.replaceAll("\\D", "")) << 10)
        .sorted()
        .toList();
    sizes.forEach(this::describe);
    boolean transparent = mode.equals("always") || mode.equals("madvise");
    // Pages of 1 GiB do not suit a pool's segments, and those under 2 MiB gain little.
    List<Long> suitable =
        sizes.stream().filter(size -> size >= 2 << 20 && size < 1 << 30).toList();
    Optional<Long> reserved = suitable.stream()
        .filter(size -> machine.number(EXPLICIT + folder(size) + "nr_hugepages") > 0)
        .findFirst();
    boolean enough = reserved.isPresent() && checkReserved(reserved.get(), poolBytes);
    if (!enough && mode.equals("never")) {
      findings.hostShortfall(
          "Transparent huge pages are off, so the pool would lie in base pages",
          Findings.write("madvise", modeFile));
    } else if (!transparent && reserved.isEmpty() && !suitable.isEmpty()) {
      return checkReserved(suitable.get(0), poolBytes);
    }
    return enough;
  }

  /** From Linux 6.8 each size has a setting of its own, which may override the general one. */
  private String modeFile() {
    String own = TRANSPARENT + folder(machine.number(TRANSPARENT + "hpage_pmd_size")) + "enabled";
    return List.of("inherit", "absent").contains(mode(own)) ? TRANSPARENT + "enabled" : own;
  }

  private String mode(String file) {
    Matcher chosen = Pattern.compile("\\[(\\w+)]").matcher(machine.text(file));
    return chosen.find() ? chosen.group(1) : "absent";
  }

  private void describe(long size) {
    List<String> parts = new ArrayList<>();
    for (Node node : machine.nodes()) {
      if (node.bytes() > 0) {
        parts.add("node " + node.id() + ": " + counts(folder(node, size)));
      }
    }
    if (parts.isEmpty()) {
      parts.add(counts(EXPLICIT + folder(size)));
    }
    new Cgroups(machine)
        .hugetlb(size)
        .ifPresent(limit -> parts.add("cgroup limit " + mib(limit.value()) + " MiB"));
    findings.fact((size >> 10) + " KiB", String.join("; ", parts));
  }

  private String counts(String folder) {
    return machine.number(folder + "free_hugepages") + " free of "
        + machine.number(folder + "nr_hugepages");
  }

  private boolean checkReserved(long size, long poolBytes) {
    List<String> folders = machine.usableNodes().stream()
        .filter(node -> !machine.allowedCpus(node).isEmpty())
        .map(node -> folder(node, size))
        .toList();
    if (folders.isEmpty()) {
      folders = List.of(EXPLICIT + folder(size));
    }
    // Each segment, of at most 1 GiB, is rounded up to whole pages.
    long share = poolBytes / folders.size();
    long pages = share / size + (share >> 30) + 1;
    long totalMib = mib(pages * size * folders.size());
    String resource = "resources.limits.hugepages-" + mib(size) + "Mi: " + totalMib + "Mi";
    List<String> commands = new ArrayList<>();
    for (String folder : folders) {
      long missing = pages - machine.number(folder + "free_hugepages");
      if (missing > 0) {
        commands.add(Findings.write(
            machine.number(folder + "nr_hugepages") + missing, folder + "nr_hugepages"));
      }
    }
    if (!commands.isEmpty()) {
      String reserve = String.join("; ", commands);
      findings.shortfall(
          "Too few huge pages are reserved: the pool needs " + pages + " free ones of "
              + (size >> 10) + " KiB on each of its nodes",
          reserve,
          "on the host: " + reserve,
          "on the worker: " + reserve + "; sudo systemctl restart kubelet; then " + resource);
    }
    Optional<Limit> tight =
        new Cgroups(machine).hugetlb(size).filter(limit -> limit.value() < totalMib << 20);
    tight.ifPresent(limit -> findings.shortfall(
        "The cgroup allows " + mib(limit.value()) + " MiB of huge pages, and the pool needs "
            + totalMib + " MiB",
        Findings.write(totalMib + "M", limit.file()),
        "Docker sets no such limit; start the container outside the limited group: docker run"
            + " --cgroup-parent system.slice ...",
        resource));
    return commands.isEmpty() && tight.isEmpty();
  }

  private static String folder(Node node, long size) {
    return Machine.NODES + "node" + node.id() + "/hugepages/" + folder(size);
  }

  private static String folder(long size) {
    return "hugepages-" + (size >> 10) + "kB/";
  }
}
