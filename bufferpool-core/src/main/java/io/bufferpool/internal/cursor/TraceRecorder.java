package io.bufferpool.internal.cursor;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Registry;
import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Writes one number for each access: the page, plus 2^40 for each file that was accessed earlier. */
final class TraceRecorder {
  private static final int FILE_SHIFT = 40;

  private final boolean markWrites;
  private final ReentrantLock lock = new ReentrantLock();

  // Guarded by the lock.
  private final Map<Long, Long> offsetsByFile = new HashMap<>();
  private final OutputStream out;
  private @Nullable IOException failure;
  private boolean closed;

  TraceRecorder(Path path, boolean markWrites) throws IOException {
    this.markWrites = markWrites;
    Registry.checkNotOpen(path);
    out = new BufferedOutputStream(new FileOutputStream(path.toFile()), 1 << 16);
  }

  /** Never fails the access: an error ends the recording, and {@link #close} throws it. */
  void record(CachedFile file, long page, boolean exclusive) {
    lock.lock();
    try {
      if (!closed && failure == null) {
        long offset = offsetsByFile.computeIfAbsent(
            file.key(0), key -> (long) offsetsByFile.size() << FILE_SHIFT);
        out.write(((offset + page) + (markWrites && exclusive ? " w\n" : "\n"))
            .getBytes(StandardCharsets.US_ASCII));
      }
    } catch (IOException e) {
      failure = e;
    } finally {
      lock.unlock();
    }
  }

  void close() throws IOException {
    lock.lock();
    try {
      if (!closed) {
        closed = true;
        out.close();
        if (failure != null) {
          throw failure;
        }
      }
    } finally {
      lock.unlock();
    }
  }
}
