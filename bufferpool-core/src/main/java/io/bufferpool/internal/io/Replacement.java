package io.bufferpool.internal.io;

import io.bufferpool.FileChangedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out whether another file has been put in the place of one that is open. */
final class Replacement {
  /** The JDK cannot count the names of an open file. On Linux this folder leads to it, whatever it is called. */
  private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

  private volatile @Nullable Path descriptor;

  /** Throws if a file has no name left, and another has its path. A file that was only renamed or unlinked passes. */
  void check(Path path, Object identity) throws IOException {
    Object there = keyOf(path);
    if (there != null && !there.equals(identity) && hasNoName(identity)) {
      throw new FileChangedException(path
          + " was replaced by another file while it was open, so its changes go nowhere. Close"
          + " it, and replace a file only while it is closed");
    }
  }

  /** Tells whether an open file has lost all its names. It is false where the system does not say. */
  boolean hasNoName(Object identity) throws IOException {
    Path found = descriptor;
    if ((found == null || !identity.equals(keyOf(found))) && Files.isDirectory(DESCRIPTORS)) {
      try (Stream<Path> all = Files.list(DESCRIPTORS)) {
        found = all.filter(each -> identity.equals(keyOf(each))).findAny().orElse(null);
      }
      descriptor = found;
    }
    return found != null && (int) Files.getAttribute(found, "unix:nlink") == 0;
  }

  private static @Nullable Object keyOf(Path path) {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (IOException e) {
      return null; // Nothing is there.
    }
  }
}
