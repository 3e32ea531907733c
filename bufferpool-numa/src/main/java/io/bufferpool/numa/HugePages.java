package io.bufferpool.numa;

import io.bufferpool.internal.spi.KernelFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What huge pages the kernel offers now, and which of them suit a segment. */
record HugePages(KernelFiles files) {
  private static final String EXPLICIT = "sys/kernel/mm/hugepages/";
  private static final String TRANSPARENT = "sys/kernel/mm/transparent_hugepage/";
  private static final Pattern FOLDER = Pattern.compile("hugepages-(\\d+)kB");

  /** Returns the sizes of explicit pages that an administrator has provided, largest first. */
  List<Long> explicitSizes() {
    List<Long> sizes = new ArrayList<>();
    for (String name : files.names(EXPLICIT)) {
      Matcher match = FOLDER.matcher(name);
      if (match.matches()) {
        long size = Long.parseLong(match.group(1)) << 10;
        if (files.number(EXPLICIT + name + "/nr_hugepages") > 0 || mayGrow(size)) {
          sizes.add(size);
        }
      }
    }
    sizes.sort(Comparator.reverseOrder());
    return sizes;
  }

  /** The kernel reserves for the whole machine, and would quietly use another node's pages. */
  void checkNodeHas(int node, long size, int length) throws Refusal {
    String folder = KernelFiles.node(node) + "hugepages/" + folder(size);
    String free = files.text(folder + "free_hugepages");
    if (!free.isEmpty() && Long.parseLong(free) < length / size && !mayGrow(size)) {
      throw new Refusal("node " + node + " has too few free pages of " + (size >> 10)
          + " KiB; raise /" + folder + "nr_hugepages");
    }
  }

  /** Returns the size of a transparent huge page, or 0 if the kernel has none. */
  long transparentSize() {
    return files.number(TRANSPARENT + "hpage_pmd_size");
  }

  void checkTransparentEnabled() throws Refusal {
    long size = transparentSize();
    if (size == 0) {
      throw new Refusal(
          "the kernel shows no transparent huge pages; reserve explicit ones with vm.nr_hugepages");
    }
    String file = TRANSPARENT + folder(size) + "enabled";
    String setting = files.text(file);
    if (setting.isEmpty() || setting.contains("[inherit]")) {
      file = TRANSPARENT + "enabled";
      setting = files.text(file);
    }
    if (setting.contains("[never]")) {
      throw new Refusal("transparent huge pages are off; write madvise to /" + file
          + ", or reserve explicit ones with vm.nr_hugepages");
    }
  }

  private boolean mayGrow(long size) {
    return files.number(EXPLICIT + folder(size) + "nr_overcommit_hugepages") > 0;
  }

  private static String folder(long size) {
    return "hugepages-" + (size >> 10) + "kB/";
  }
}
