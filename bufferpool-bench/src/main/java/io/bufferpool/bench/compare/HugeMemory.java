package io.bufferpool.bench.compare;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Memory for a peer's frames. On Linux it asks for transparent huge pages, as the pool does. */
final class HugeMemory {
  private static final long HUGE_PAGE = 2 << 20;
  private static final int MADV_HUGEPAGE = 14;

  private HugeMemory() {}

  /** Returns zeroed memory, which is freed when the stage closes. */
  static ByteBuffer allocate(Stage stage, long bytes) throws IOException {
    try {
      Memory whole = stage.keep(new Memory(bytes + HUGE_PAGE));
      Pointer start = whole.share(-Pointer.nativeValue(whole) & (HUGE_PAGE - 1));
      if (Platform.isLinux()) {
        // A kernel that refuses has no such pages for the pool either.
        Function.getFunction("c", "madvise").invokeInt(new Object[] {start, bytes, MADV_HUGEPAGE});
      }
      start.setMemory(0, bytes, (byte) 0);
      return start.getByteBuffer(0, bytes);
    } catch (LinkageError e) {
      throw new Work.Unavailable(new IOException("JNA does not load here: " + e, e));
    }
  }
}
