package io.bufferpool.guest;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PagedFile;
import io.bufferpool.probe.NumberedStore;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Where the background writers run. */
final class WriterCases {
  private WriterCases() {}

  @Case(on = "2")
  static void eachWriterIsPinnedToTheCpusOfItsNode() throws Exception {
    try (BufferPool pool = Pools.small().dirtyLimit(0.01).build()) {
      for (int partition = 0; partition < Guest.NODES.size(); partition++) {
        int node = Guest.NODES.get(partition);
        Witness witness = new Witness();
        FileOptions options = FileOptions.defaults().withNode(node).withHook(witness);
        try (PagedFile table = pool.open(new NumberedStore(Pools.TABLE), options)) {
          // A thread inherits its starter's affinity, so start it from another node.
          Kernel.onCpu(node == 0 ? Guest.LAST_CPU : 0, () -> dirty(table));
          Writer writer = witness.first.get(2, TimeUnit.MINUTES);
          Expect.mentions(writer.name(), "-worker");
          Expect.equal(cpusOf(node), writer.affinity(), "The CPU mask of " + writer.name());
        }
      }
    }
  }

  private static Void dirty(PagedFile table) throws Exception {
    try (PageCursor cursor = table.cursor()) {
      for (int page = 0; page < Pools.TABLE; page++) {
        cursor.write(page);
        cursor.putLong(0, 0);
      }
    }
    return null;
  }

  private static long cpusOf(int node) {
    long mask = 0;
    for (int cpu = 0; cpu <= Guest.LAST_CPU; cpu++) {
      mask |= Guest.HOMES.get(cpu) == node ? 1L << cpu : 0;
    }
    return mask;
  }

  private record Writer(String name, long affinity) {}

  /** Notes the first thread to write a page. */
  private static final class Witness implements PageHook {
    final CompletableFuture<Writer> first = new CompletableFuture<>();

    @Override
    public boolean afterRead(long page, ByteBuffer bytes) {
      return true;
    }

    @Override
    public void beforeWrite(long page, ByteBuffer bytes) {
      first.complete(new Writer(Thread.currentThread().getName(), Kernel.affinity()));
    }
  }
}
