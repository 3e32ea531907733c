package io.bufferpool.guest;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.NumberedStore;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** The kernel's word on where grown memory lies, and that shrunk memory is gone. */
final class ResizeCases {
  private ResizeCases() {}

  @Case(on = "2")
  static void grownMemoryIsOnItsNodesAndShrunkMemoryIsGone() throws Exception {
    long small = 2048L * Pools.PAGE;
    try (BufferPool pool = Pools.small().maxCapacityBytes(3 * small).build()) {
      for (int round = 0; round < 2; round++) {
        pool.resize(3 * small); // The second time it takes back what it gave up.
        long[] addresses = new long[0];
        for (int node = 0; node < 2; node++) {
          addresses = fill(pool, node);
          Expect.equal(Set.of(node), nodesOf(addresses), "The nodes of a grown partition's frames");
        }
        pool.resize(small);
        long gone =
            Arrays.stream(Kernel.nodesOf(addresses)).filter(node -> node < 0).count();
        Expect.equal(
            true,
            gone >= addresses.length / 2 && gone <= addresses.length * 7 / 10,
            "Frames with no memory behind them: " + gone + " of " + addresses.length);
      }
    }
  }

  private static Set<Integer> nodesOf(long[] addresses) {
    return Arrays.stream(Kernel.nodesOf(addresses)).boxed().collect(Collectors.toSet());
  }

  /** Returns the address of every frame of a node's partition. */
  private static long[] fill(BufferPool pool, int node) throws Exception {
    long[] addresses = new long[pool.stats().partitions().get(node).frames()];
    try (PagedFile file = pool.open(
            new NumberedStore(addresses.length), FileOptions.defaults().withNode(node));
        PageCursor cursor = file.cursor()) {
      for (int page = 0; page < addresses.length; page++) {
        cursor.read(page);
        addresses[page] = Kernel.addressOf(cursor.buffer());
      }
    }
    return addresses;
  }
}
