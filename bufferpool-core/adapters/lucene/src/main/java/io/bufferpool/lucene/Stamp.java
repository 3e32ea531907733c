package io.bufferpool.lucene;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;

/**
 * One state of one file. A write or a replacement gives the file's name another stamp.
 *
 * @param identity is equal for all hard links to the file
 */
record Stamp(Object identity, long size, FileTime modified) {
  static Stamp of(Path path) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
    return new Stamp(
        Objects.requireNonNullElse(attributes.fileKey(), path),
        attributes.size(),
        attributes.lastModifiedTime());
  }

  /**
   * Stamps a file that has just been written. A file system's clock moves in ticks, and a second write in the same
   * tick would leave the time as it is. So this first sets the time back by a millisecond.
   */
  static Stamp afterBackdating(Path path) throws IOException {
    Files.setLastModifiedTime(
        path, FileTime.from(Files.getLastModifiedTime(path).toInstant().minusMillis(1)));
    return of(path);
  }

  /** Tells whether a path still names this file, in this state. */
  boolean isAt(Path path) {
    try {
      return equals(of(path));
    } catch (IOException e) {
      return false;
    }
  }
}
