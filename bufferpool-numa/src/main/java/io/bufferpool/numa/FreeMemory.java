package io.bufferpool.numa;

import io.bufferpool.PoolMemoryException;
import io.bufferpool.internal.spi.KernelFiles;

/** Refuses a segment whose first touch would wake the kernel's out-of-memory killer. */
record FreeMemory(KernelFiles files) {
  private static final long LEAST_MARGIN = 32 << 20;

  void checkMachineHas(int length) {
    String meminfo = files.text("proc/meminfo");
    long available =
        KernelFiles.bytes(meminfo, "MemAvailable") + KernelFiles.bytes(meminfo, "SwapFree");
    if (!KernelFiles.field(meminfo, "MemAvailable").isEmpty() && length > available) {
      throw new PoolMemoryException(
          "The machine has too little memory for the pool's next segment: bytes=" + length
              + ", available=" + available + ". Make the pool smaller, or free some memory");
    }
  }

  /** Counts free pages and file cache, less a margin for the kernel's watermarks. */
  void checkNodeHas(int node, int length) {
    String meminfo = files.text(KernelFiles.node(node) + "meminfo");
    long margin = Math.max(LEAST_MARGIN, KernelFiles.bytes(meminfo, "MemTotal") / 32);
    long available = KernelFiles.bytes(meminfo, "MemFree")
        + KernelFiles.bytes(meminfo, "Active(file)")
        + KernelFiles.bytes(meminfo, "Inactive(file)")
        - margin;
    if (length > available) {
      throw new PoolMemoryException(
          "Node " + node + " has too little memory to bind the pool's next segment to it: bytes="
              + length + ", available=" + Math.max(0, available)
              + ". Make the pool smaller, or set binding(Demand.PREFERRED), which spills to other nodes");
    }
  }
}
