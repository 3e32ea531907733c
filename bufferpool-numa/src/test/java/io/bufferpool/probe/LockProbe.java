package io.bufferpool.probe;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Run in a JVM of its own: prints "locked" or "free" for each file, as another process sees it. */
public final class LockProbe {
  private LockProbe() {}

  public static void main(String[] files) throws IOException {
    for (String file : files) {
      try (FileChannel channel = FileChannel.open(Path.of(file), StandardOpenOption.WRITE)) {
        System.out.println(channel.tryLock() == null ? "locked" : "free");
      }
    }
  }
}
