package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A locked local file that interrupts cannot close.
 *
 * <p>With direct I/O it has a second descriptor, for the whole blocks of aligned transfers. An odd
 * tail goes through the first, so the file is never padded.
 */
public final class FileStore implements PageStore {
  /** Asks for no direct I/O. */
  public static final int BUFFERED = 0;

  /** The alignment of frames and staging buffers, which no common device exceeds. */
  public static final int MAX_ALIGNMENT = 4096;

  private final Object identity;
  private final AsynchronousFileChannel channel;
  private final @Nullable AsynchronousFileChannel direct;
  private final int alignment;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile Path path;
  private volatile Path realPath;

  private FileStore(
      Path path,
      Object identity,
      AsynchronousFileChannel channel,
      boolean readOnly,
      int directPageSize)
      throws IOException {
    this.path = path;
    this.realPath = path.toRealPath();
    this.identity = identity;
    this.channel = channel;
    lock(channel, path, readOnly);
    alignment = directPageSize == BUFFERED ? 1 : directAlignment(path, directPageSize);
    direct = directPageSize == BUFFERED ? null : SafeChannels.openDirect(path, readOnly);
  }

  /**
   * Opens and locks a file. A writable one is created if it is missing.
   *
   * @param directPageSize the size of the pages that go by direct I/O, or {@link #BUFFERED}
   */
  public static FileStore open(Path path, boolean readOnly, int directPageSize) throws IOException {
    Object identity = FileNames.identify(path, !readOnly);
    if (!FileNames.reserve(identity)) {
      throw inUse(path, "another pool or store of this process");
    }
    AsynchronousFileChannel channel = null;
    try {
      channel = SafeChannels.open(path, readOnly);
      return new FileStore(path, identity, channel, readOnly, directPageSize);
    } catch (IOException | RuntimeException | Error e) {
      try {
        if (channel != null) {
          channel.close();
        }
      } finally {
        FileNames.release(identity);
      }
      throw e;
    }
  }

  private static void lock(AsynchronousFileChannel channel, Path path, boolean shared)
      throws IOException {
    try {
      if (channel.tryLock(0, Long.MAX_VALUE, shared) == null) {
        throw inUse(path, "another process");
      }
    } catch (OverlappingFileLockException e) {
      throw inUse(path, "other code in this process");
    }
  }

  private static IOException inUse(Path path, String owner) {
    return new FileSystemException(
        path.toString(),
        null,
        "it is locked by " + owner + ", and a file has one owner; close it there first");
  }

  private static int directAlignment(Path path, int pageSize) throws IOException {
    int block = (int) Math.min(MAX_ALIGNMENT, Files.getFileStore(path).getBlockSize());
    if (pageSize % block != 0) {
      throw new IOException("Direct I/O needs pages of whole blocks: pageSize=" + pageSize
          + ", blockSize=" + block + ", file=" + path + ". Use larger pages, or open it without");
    }
    return block;
  }

  public Object identity() {
    return identity;
  }

  boolean isDirect() {
    return direct != null;
  }

  public Path realPath() {
    return realPath;
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    ByteBuffer blocks = wholeBlocks(target, position);
    try {
      return direct == null || blocks == null
          ? SafeChannels.result(channel.read(target, position))
          : advance(target, SafeChannels.result(direct.read(blocks, position)));
    } catch (IOException e) {
      throw named(e, "read", position);
    }
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    ByteBuffer blocks = wholeBlocks(source, position);
    try {
      return direct == null || blocks == null
          ? SafeChannels.result(channel.write(source, position))
          : advance(source, SafeChannels.result(direct.write(blocks, position)));
    } catch (IOException e) {
      throw named(e, "write", position);
    }
  }

  /** The system's own errors are plain IOExceptions with only a reason, such as a full disk. */
  private IOException named(IOException error, String call, long position) {
    return error.getClass() == IOException.class
        ? new IOException(
            "Cannot " + call + " " + path + " at byte " + position + ": " + error.getMessage(),
            error)
        : error;
  }

  /** Returns the part of a transfer that can go by direct I/O, if any. */
  private @Nullable ByteBuffer wholeBlocks(ByteBuffer buffer, long position) {
    if (direct == null
        || buffer.remaining() < alignment
        || position % alignment != 0
        || !buffer.isDirect()
        || buffer.alignmentOffset(buffer.position(), alignment) != 0) {
      return null;
    }
    return buffer.slice(buffer.position(), buffer.remaining() & -alignment);
  }

  private static int advance(ByteBuffer buffer, int count) {
    buffer.position(buffer.position() + Math.max(0, count));
    return count;
  }

  @Override
  public void force() throws IOException {
    channel.force(false);
  }

  @Override
  public void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  @Override
  public void delete() throws IOException {
    delete(realPath);
  }

  /** Removes one of the file's names, durably. A name that is gone, or another's now, is left alone. */
  public void delete(Path name) throws IOException {
    if (isNamed(name)) {
      Files.delete(name);
    }
    SafeChannels.forceFolderOf(name);
  }

  /** Changes one of the file's names atomically, and returns the new real path. Not yet durable. */
  public Path rename(Path name, Path target) throws IOException {
    if (!isNamed(name)) {
      throw new NoSuchFileException(
          name.toString(), null, "it was moved or deleted outside the pool");
    }
    if (!Files.exists(target) || !target.toRealPath().equals(name)) {
      FileNames.checkNotOpen(target);
      Files.move(name, target, StandardCopyOption.ATOMIC_MOVE);
    }
    path = target;
    realPath = target.toRealPath();
    return realPath;
  }

  /** Makes a rename durable. */
  public static void forceFolders(Path from, Path to) throws IOException {
    SafeChannels.forceFolderOf(to);
    if (!Objects.equals(from.getParent(), to.getParent())) {
      SafeChannels.forceFolderOf(from);
    }
  }

  private boolean isNamed(Path name) throws IOException {
    // Without file keys the identity is the first path, which says nothing after a rename.
    return Files.isRegularFile(name)
        && (identity instanceof Path || identity.equals(FileNames.identityOf(name)));
  }

  @Override
  public void close() throws IOException {
    if (closed.compareAndSet(false, true)) {
      try (channel) {
        if (direct != null) {
          direct.close();
        }
      } finally {
        FileNames.release(identity);
      }
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
