package io.bufferpool.internal.io;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * File channels that interrupts cannot close.
 *
 * <p>An interrupt closes a {@code FileChannel} for every thread. An {@link AsynchronousFileChannel}
 * has no such rule, and with an executor that runs tasks in the caller it is as fast as {@code
 * pread}. On Windows its executor serves a completion port, so there it keeps the default one.
 */
public final class SafeChannels {
  private static final String OS = System.getProperty("os.name", "");
  private static final boolean WINDOWS = OS.startsWith("Windows");

  private SafeChannels() {}

  static AsynchronousFileChannel open(Path path, boolean readOnly, OpenOption... more)
      throws IOException {
    Set<OpenOption> options = new HashSet<>(List.of(more));
    options.add(StandardOpenOption.READ);
    if (!readOnly) {
      options.add(StandardOpenOption.WRITE);
    }
    return AsynchronousFileChannel.open(path, options, WINDOWS ? null : CallerRuns.INSTANCE);
  }

  /** Opens with {@code O_DIRECT}. The option is found by name, since the compiler warns of its class. */
  static AsynchronousFileChannel openDirect(Path path, boolean readOnly) throws IOException {
    try {
      // On macOS the JDK's asynchronous channel takes the option, and still goes through the OS
      // cache.
      if (WINDOWS || OS.startsWith("Mac")) {
        throw new UnsupportedOperationException("not on " + OS);
      }
      Object direct = Class.forName("com.sun.nio.file.ExtendedOpenOption")
          .getField("DIRECT")
          .get(null);
      return open(path, readOnly, (OpenOption) direct);
    } catch (ReflectiveOperationException | UnsupportedOperationException | IOException e) {
      throw new IOException(
          "Direct I/O is not possible for " + path + " (" + e
              + "). Put it on a file system that has it, such as ext4 or XFS, or open it without",
          e);
    }
  }

  /** Makes the names in a folder durable, where that can be asked for. Windows has no such call. */
  static void forceFolder(Path path) throws IOException {
    if (!WINDOWS) {
      try (AsynchronousFileChannel folder = open(path, true)) {
        folder.force(true);
      } catch (IOException e) {
        if (!isUnsupported(e)) {
          throw e;
        }
      }
    }
  }

  /**
   * Some file systems, such as network ones, refuse to force a folder with EINVAL. The JDK gives only the text of that,
   * in the user's language. Linux refuses to force the null device in the same words.
   */
  private static boolean isUnsupported(IOException failure) {
    String text = String.valueOf(failure.getMessage());
    if (failure instanceof FileSystemException || text.startsWith("Invalid argument")) {
      return !(failure instanceof FileSystemException);
    }
    try (AsynchronousFileChannel device = open(Path.of("/dev/null"), true)) {
      device.force(true);
      return false;
    } catch (IOException e) {
      return text.equals(e.getMessage());
    }
  }

  /** Makes a change of one name durable, or of two. */
  public static void forceFolders(Path name, @Nullable Path other) throws IOException {
    if (other != null && !folderOf(other).equals(folderOf(name))) {
      forceFolder(folderOf(other));
    }
    forceFolder(folderOf(name));
  }

  public static Path folderOf(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }

  /** Returns a transfer's count, waiting through interrupts. */
  static int result(Future<Integer> transfer) throws IOException {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return transfer.get();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
