package io.bufferpool.internal.stats;

import io.bufferpool.FileStats;

/** One file's figures at one moment. */
public final class FileSnapshot extends Snapshot implements FileStats {
  public FileSnapshot(Figures figures) {
    super(figures);
  }

  @Override
  public FileStats minus(FileStats earlier) {
    return new FileSnapshot(since(earlier));
  }
}
