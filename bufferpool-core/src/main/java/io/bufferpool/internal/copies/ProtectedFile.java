package io.bufferpool.internal.copies;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.support.Host;
import io.bufferpool.internal.support.Job;
import io.bufferpool.internal.support.Workers;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file that has copies, or is open and may get some. Guarded by the lock of {@link DoubleWrite}. */
final class ProtectedFile {
  /** The name that its copies are kept under. It is null once the file has none, and it then gets no more copies. */
  @Nullable
  String name;

  /** The folder that the double-write file was in when the name was last stored. Only a recovery keeps it right. */
  String home = "";

  /** The newest copy of each page that has one. */
  final Map<Long, Copy> copies = new HashMap<>();

  /** What forces the file, while it is open. */
  volatile @Nullable Settler settler;

  ProtectedFile(String name) {
    this.name = name;
  }

  /**
   * Forces a file whose copies are the next to be overwritten, so that they need not be written again. The file's own
   * writers do that before they add copies. A thread of the pool's does it too, in case the file has fallen idle.
   */
  static final class Settler extends Job {
    private final CachedFile file;
    private volatile boolean due;

    Settler(CachedFile file, Workers workers) {
      super(workers);
      this.file = file;
    }

    boolean isDue() {
      return due;
    }

    void urge() {
      if (!due) {
        due = true;
        wake();
      }
    }

    @Override
    protected long step() {
      try {
        if (due) {
          file.durability().force(file.deadline(), /* inherited= */ false);
        }
      } catch (IOException | RuntimeException e) {
        // Its copies stay needed. The file's own users meet the failure.
        System.getLogger("io.bufferpool")
            .log(System.Logger.Level.DEBUG, "A protected file could not be forced", e);
      } finally {
        due = false;
      }
      return Host.FOREVER;
    }
  }
}
