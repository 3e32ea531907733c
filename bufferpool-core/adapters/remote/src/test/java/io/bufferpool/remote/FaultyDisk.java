package io.bufferpool.remote;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;

/** Opens real files, and lets a test act before each read and write of a tier's data file. */
final class FaultyDisk implements TierFiles.Opener {
  interface Fault {
    void before(long position, int length) throws IOException;
  }

  volatile Fault onRead = (position, length) -> {};
  volatile Fault onWrite = (position, length) -> {};

  @Override
  public PageStore open(Path path) throws IOException {
    PageStore file = PageStore.open(path);
    return !path.endsWith(TierFiles.DATA)
        ? file
        : new PageStore() {
          @Override
          public long size() throws IOException {
            return file.size();
          }

          @Override
          public int read(ByteBuffer target, long position) throws IOException {
            onRead.before(position, target.remaining());
            return file.read(target, position);
          }

          @Override
          public int write(ByteBuffer source, long position) throws IOException {
            onWrite.before(position, source.remaining());
            return file.write(source, position);
          }

          @Override
          public void force() throws IOException {
            file.force();
          }

          @Override
          public void truncate(long size) throws IOException {
            file.truncate(size);
          }

          @Override
          public void close() throws IOException {
            file.close();
          }
        };
  }
}
