package io.bufferpool.bench.ycsb;

import io.bufferpool.BufferPool;
import io.bufferpool.PageStore;
import io.bufferpool.bench.btree.BTree;
import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.ycsb.YcsbCommand.Protection;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The temporary files of one tree. */
final class TreeFiles implements Closeable {
  private final Path data;
  private final Path log;
  private final Path doubleWrite;

  TreeFiles(Path folder) throws IOException {
    data = TempFiles.create(folder, "ycsb-data");
    log = TempFiles.create(folder, "ycsb-log");
    doubleWrite = TempFiles.create(folder, "ycsb-double-write");
  }

  BTree open(int frames, Protection protection) throws IOException {
    BufferPool.Builder settings = BufferPool.builder().frames(frames);
    if (protection == Protection.DOUBLE_WRITE) {
      settings.doubleWrite(doubleWrite);
    }
    return protection == Protection.IMAGES
        ? BTree.open(settings, PageStore.open(data), PageStore.open(log), Records.VALUE_BYTES)
        : BTree.openWithLsns(
            settings, PageStore.open(data), PageStore.open(log), Records.VALUE_BYTES);
  }

  /** Becomes a backup of a tree. */
  void receive(BTree tree) throws IOException {
    try (PageStore dataTarget = PageStore.open(data);
        PageStore logTarget = PageStore.open(log)) {
      tree.backUp(dataTarget, logTarget);
    }
  }

  @Override
  public void close() throws IOException {
    for (Path path : List.of(data, log, doubleWrite)) {
      Files.deleteIfExists(path);
    }
  }
}
