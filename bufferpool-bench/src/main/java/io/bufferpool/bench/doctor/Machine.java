package io.bufferpool.bench.doctor;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What procfs and sysfs say. A file that cannot be read counts as empty.
 *
 * @param root the folder that holds {@code proc} and {@code sys}
 */
record Machine(Path root) {
  static final String NODES = "sys/devices/system/node/";

  /** A NUMA node. Its distances are to the online nodes, by rising id. */
  record Node(int id, BitSet cpus, long bytes, long freeBytes, String distances) {}

  /** Returns the online nodes; none if the kernel shows none. */
  List<Node> nodes() {
    return ids(text(NODES + "online")).stream().mapToObj(this::node).toList();
  }

  private Node node(int id) {
    String folder = NODES + "node" + id + "/";
    String meminfo = folder + "meminfo";
    return new Node(
        id,
        ids(text(folder + "cpulist")),
        bytes(meminfo, "MemTotal"),
        bytes(meminfo, "MemFree"),
        text(folder + "distance"));
  }

  /** Returns the nodes that have memory and are in this process's cpuset. */
  List<Node> usableNodes() {
    BitSet allowed = allowedNodes();
    return nodes().stream()
        .filter(node -> node.bytes() > 0 && (allowed.isEmpty() || allowed.get(node.id())))
        .toList();
  }

  BitSet allowedNodes() {
    return ids(field("proc/self/status", "Mems_allowed_list"));
  }

  BitSet allowedCpus() {
    return ids(field("proc/self/status", "Cpus_allowed_list"));
  }

  /** Returns those of a node's CPUs that this process may run on. */
  BitSet allowedCpus(Node node) {
    BitSet cpus = allowedCpus();
    cpus.and(node.cpus());
    return cpus;
  }

  String text(String file) {
    try {
      return Files.readString(root.resolve(file), StandardCharsets.ISO_8859_1).strip();
    } catch (IOException e) {
      return "";
    }
  }

  /** Returns the number in a file, or 0. */
  long number(String file) {
    String text = text(file);
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : 0;
  }

  /** Returns a field that counts KiB in a file such as meminfo, in bytes, or 0. */
  long bytes(String file, String key) {
    String value = field(file, key);
    return value.matches("\\d{1,15}") ? Long.parseLong(value) << 10 : 0;
  }

  String field(String file, String key) {
    Matcher match = Pattern.compile("\\b" + key + ":[ \t]*(\\S*)").matcher(text(file));
    return match.find() ? match.group(1) : "";
  }

  List<String> names(String folder) {
    String[] names = root.resolve(folder).toFile().list();
    return names == null ? List.of() : Arrays.asList(names);
  }

  /** Parses a list such as {@code 0-3,8}. */
  static BitSet ids(String list) {
    BitSet ids = new BitSet();
    Matcher range = Pattern.compile("(\\d+)(?:-(\\d+))?").matcher(list);
    while (range.find()) {
      String last = range.group(2) == null ? range.group(1) : range.group(2);
      ids.set(Integer.parseInt(range.group(1)), Integer.parseInt(last) + 1);
    }
    return ids;
  }

  /** Writes a list such as {@code 0-3,8}. */
  static String list(BitSet ids) {
    List<String> ranges = new ArrayList<>();
    for (int first = ids.nextSetBit(0); first >= 0; ) {
      int end = ids.nextClearBit(first);
      ranges.add(end - first == 1 ? Integer.toString(first) : first + "-" + (end - 1));
      first = ids.nextSetBit(end);
    }
    return ranges.isEmpty() ? "none" : String.join(",", ranges);
  }

  /** Returns a size in MiB, rounded up. */
  static long mib(long bytes) {
    return (bytes + (1 << 20) - 1) >> 20;
  }
}
