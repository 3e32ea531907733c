package io.bufferpool.stores;

import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static io.bufferpool.testing.Streams.change;
import static io.bufferpool.testing.Streams.finish;
import static io.bufferpool.testing.Streams.scanAll;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.ChildJvm;
import io.bufferpool.testing.Gate;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.MemoryStore.Op;
import io.bufferpool.testing.Task;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScarceBuffersTest {
  @Test
  void withNoDirectMemoryLeftReadsAndWritesStillEndAndMoreBuffersComeLater() throws Exception {
    assertTrue(ChildJvm.run(Scarce.class, List.of("-XX:MaxDirectMemorySize=4m", "-XX:+UseSerialGC"))
        .contains("recovered"));
  }

  static final class Scarce {
    public static void main(String[] arguments) throws Exception {
      MemoryStore stuckStore = stamped(64);
      BufferPool pool = small(1024).backgroundWriter(false).build();
      PagedFile stuck = pool.open(stuckStore);
      PagedFile file = pool.open(stamped(64));
      change(stuck, 0, 1);
      // These free two frames that are not adjacent, so that a read into them needs a buffer.
      scanAll(file, 10, 11, 12);
      file.dontNeed(10);
      file.dontNeed(12);

      List<ByteBuffer> ballast = new ArrayList<>();
      assertThrows(OutOfMemoryError.class, () -> {
        while (true) {
          ballast.add(ByteBuffer.allocateDirect(128 << 10));
        }
      });
      Gate gate = stuckStore.block(Op.WRITE);
      Task<Void> flush = Task.run(stuck::flush);
      gate.awaitArrivals(1);
      finish(file.load(new long[] {20, 21}));
      scanAll(file, 20, 21);

      ballast.clear();
      change(file, 20, 21);
      Task.run(file::flush).join();
      assertFalse(flush.isDone());
      gate.open();
      flush.join();
      pool.close();
      System.out.println("recovered");
    }
  }
}
