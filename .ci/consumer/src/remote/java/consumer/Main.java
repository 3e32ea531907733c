package consumer;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.remote.DiskTier;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Uses the adapter as a program outside the project would. The third argument is a folder. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    PageStore origin = PageStore.open(Path.of(args[2], "origin"));
    origin.write(ByteBuffer.wrap(new byte[] {42}), 0);
    try (DiskTier tier = DiskTier.open(Path.of(args[2], "tier"), 1 << 20);
        BufferPool pool = BufferPool.builder().frames(64).build();
        PagedFile file = pool.open(tier.cache("key", origin), FileOptions.defaults().withReadOnly(true))) {
      if (file.reader(Ring.NEVER).getByte(0) != 42 || tier.stats().usedBytes() == 0) {
        throw new AssertionError("The byte did not come through the tier");
      }
    }
  }
}
