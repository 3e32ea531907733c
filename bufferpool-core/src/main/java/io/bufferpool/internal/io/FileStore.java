package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

  /** The JDK copies a heap buffer through a direct one of the same size, which it then keeps for the thread. */
  private static final int MAX_HEAP_TRANSFER = 256 << 10;

  private final boolean readOnly;
  private final Replacement replacement = new Replacement();

  /** The folders in which a rename of this file is not yet durable. */
  private final Set<Path> unforcedFolders = ConcurrentHashMap.newKeySet();

  /** Whether the name is known to be durable. The process that made it may have been killed first. */
  private volatile boolean nameForced;

  private volatile Object identity;
  private final AsynchronousFileChannel channel;
  private final @Nullable AsynchronousFileChannel direct;
  private final int alignment;
  private final Sharing sharing;
  private volatile Path path;
  private volatile Path realPath;

  private FileStore(
      Path path, Object identity, FileLocks.Locked locked, boolean readOnly, int directPageSize)
      throws IOException {
    this.path = path;
    this.realPath = path.toRealPath();
    this.identity = identity;
    this.channel = locked.channel();
    this.sharing = new Sharing(path, locked);
    this.readOnly = readOnly;
    alignment = directPageSize == BUFFERED ? 1 : directAlignment(path, directPageSize);
    direct = directPageSize == BUFFERED ? null : SafeChannels.openDirect(path, readOnly);
  }

  /**
   * Opens and locks a file. A writable one is created if it is missing. Readers of one file get the same store, and each closes it once.
   *
   * @param directPageSize the size of the pages that go by direct I/O, or {@link #BUFFERED}
   */
  public static FileStore open(Path path, boolean readOnly, int directPageSize) throws IOException {
    try (Backoff backoff = new Backoff(Deadline.never())) {
      while (true) {
        Object identity = FileNames.identify(path, !readOnly);
        FileStore store = FileNames.reserve(identity)
            ? openReserved(path, identity, readOnly, directPageSize)
            : join(path, identity, readOnly, directPageSize != BUFFERED);
        if (store != null && store.stillHas(path)) {
          return store;
        }
        backoff.pause();
      }
    }
  }

  /** Returns null if another thread is opening or closing the store. Its inode may be a new file's by now. */
  private static @Nullable FileStore join(
      Path path, Object identity, boolean readOnly, boolean direct) throws IOException {
    FileStore open = FileNames.storeOf(identity);
    if (open == null || open.sharing.isClosing()) {
      return null;
    }
    if (!readOnly) {
      throw FileLocks.inUse(path, "another pool or store of this process");
    }
    if (open.isDirect() != direct) {
      throw FileLocks.inUse(
          path, "another pool of this process, with" + (direct ? "out" : "") + " direct I/O");
    }
    return open.sharing.join() ? open : null;
  }

  private static FileStore openReserved(
      Path path, Object identity, boolean readOnly, int directPageSize) throws IOException {
    FileLocks.Locked locked = null;
    try {
      locked = FileLocks.open(path, identity, readOnly);
      FileStore store = new FileStore(path, identity, locked, readOnly, directPageSize);
      FileNames.enter(store);
      return store;
    } catch (IOException | RuntimeException | Error e) {
      try {
        if (locked != null) {
          locked.channel().close();
        }
      } finally {
        FileNames.release(identity);
      }
      throw e;
    }
  }

  /** Closes the store unless it has the name. Code outside the pool may have replaced the file during the open. */
  private boolean stillHas(Path name) throws IOException {
    boolean has = false;
    try {
      has = identity.equals(FileNames.identityOf(name));
      return has;
    } finally {
      if (!has) {
        close();
      }
    }
  }

  private static int directAlignment(Path path, int pageSize) throws IOException {
    int block = (int) Math.min(MAX_ALIGNMENT, Files.getFileStore(path).getBlockSize());
    if (pageSize % block != 0) {
      throw new IOException("Direct I/O needs pages of whole blocks: pageSize=" + pageSize
          + ", blockSize=" + block + ", file=" + path + ". Use larger pages, or open it without");
    }
    return block;
  }

  /** Returns what {@link FileNames#identify} gives for this file. Where files have no keys, it follows the name. */
  public Object identity() {
    return identity;
  }

  void loseIdentity() {
    identity = new Object();
  }

  /** Says whether its pool may write it. While that may not, others can read it. */
  public void setWriting(boolean writing) throws IOException {
    sharing.setWriting(writing);
  }

  /** Throws if its owner may write it. */
  public void checkNoWriter() throws IOException {
    sharing.checkNoWriter();
  }

  /** Puts off closing another descriptor of the file until nobody needs its lock. */
  void atLastClose(Runnable action) {
    sharing.atLastClose(action);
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
    if (isLargeOnHeap(target)) {
      return inPieces(target, position, false);
    }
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
    if (isLargeOnHeap(source)) {
      return inPieces(source, position, true);
    }
    ByteBuffer blocks = wholeBlocks(source, position);
    try {
      return direct == null || blocks == null
          ? SafeChannels.result(channel.write(source, position))
          : advance(source, SafeChannels.result(direct.write(blocks, position)));
    } catch (IOException e) {
      throw named(e, "write", position);
    }
  }

  private static boolean isLargeOnHeap(ByteBuffer buffer) {
    return !buffer.isDirect() && buffer.remaining() > MAX_HEAP_TRANSFER;
  }

  private int inPieces(ByteBuffer buffer, long position, boolean writing) throws IOException {
    int done = 0;
    while (buffer.hasRemaining()) {
      ByteBuffer piece =
          buffer.slice(buffer.position(), Math.min(buffer.remaining(), MAX_HEAP_TRANSFER));
      int count =
          advance(buffer, writing ? write(piece, position + done) : read(piece, position + done));
      if (count <= 0) {
        return done == 0 ? count : done;
      }
      done += count;
    }
    return done;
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
    if (!readOnly) {
      forceName();
      if (FileNames.isExpected(this)) {
        replacement.check(realPath, identity);
      }
    }
  }

  private void forceName() throws IOException {
    if (!nameForced) {
      try {
        SafeChannels.forceFolderOf(realPath);
      } catch (NoSuchFileException | AccessDeniedException e) {
        // The folder is gone or may not be read, and the file's bytes are durable all the same.
      }
      nameForced = true;
    }
    forceRenames();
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
      FileNames.vacate(name);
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
    return renamed(name, target);
  }

  /** Notes that one of the file's names has been changed, and returns the new real path. */
  public Path renamed(Path name, Path target) throws IOException {
    Path renamed = target.toRealPath();
    if (!renamed.equals(name)) {
      unforcedFolders.add(SafeChannels.folderOf(name));
      unforcedFolders.add(SafeChannels.folderOf(renamed));
    }
    if (identity instanceof Path) {
      FileNames.leave(this);
    } else {
      FileNames.stopExpecting(this); // It must stay among the open stores throughout.
    }
    FileNames.vacate(renamed);
    path = target;
    realPath = renamed;
    if (identity instanceof Path) {
      identity = renamed;
    }
    FileNames.enter(this);
    return realPath;
  }

  /** Makes renames durable. A folder that fails is tried again the next time. */
  public void forceRenames() throws IOException {
    for (Path folder : List.copyOf(unforcedFolders)) {
      SafeChannels.forceFolder(folder);
      unforcedFolders.remove(folder);
    }
  }

  /** Tells whether the file may have a name besides this one, which it may have lost. */
  public boolean hasNameBesides(Path name) throws IOException {
    return isNamed(name) ? FileNames.hasOtherNames(name) : !replacement.hasNoName(identity);
  }

  /** Tells whether a name is this file's now. */
  public boolean isNamed(Path name) throws IOException {
    return Files.isRegularFile(name) && identity.equals(FileNames.identityOf(name));
  }

  @Override
  public void close() throws IOException {
    if (sharing.leave()) {
      try (channel) {
        if (direct != null) {
          direct.close();
        }
      } finally {
        FileNames.leave(this);
      }
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
