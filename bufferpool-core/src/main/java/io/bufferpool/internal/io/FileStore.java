package io.bufferpool.internal.io;

import io.bufferpool.FileOptions;
import io.bufferpool.PageStore;
import io.bufferpool.internal.spi.NativeIo;
import io.bufferpool.internal.support.Deadline;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A locked local file that interrupts cannot close, and its entry in the {@link Registry}. It owns the file's name, its
 * lock, its descriptors and the folders that have yet to be forced for it.
 *
 * <p>It has one user that writes it, or any number that read it. The system gives a process one lock on a file, so they
 * share one store, and each closes it once.
 *
 * <p>With direct I/O it has a second descriptor, for the whole blocks of aligned transfers. An odd tail goes through
 * the first, so the file is never padded.
 */
public final class FileStore implements PageStore {
  /** Asks for no direct I/O. */
  public static final int BUFFERED = 0;

  /** The alignment of frames and staging buffers, which no common device exceeds. */
  public static final int MAX_ALIGNMENT = 4096;

  /** The JDK copies a heap buffer through a direct one of the same size, which it then keeps for the thread. */
  private static final int MAX_HEAP_TRANSFER = 256 << 10;

  private final boolean readOnly;
  private final AsynchronousFileChannel channel;
  private final @Nullable AsynchronousFileChannel direct;
  private final int alignment;
  private final Replacement replacement = new Replacement();

  /** The folders in which a rename of this file is not yet durable. */
  private final Set<Path> unforcedFolders = ConcurrentHashMap.newKeySet();

  /** Whether the name is known to be durable. The process that made it may have been killed first. */
  private volatile boolean nameForced;

  private volatile Object identity;
  private volatile Path path;
  private volatile Path realPath;

  private final ReentrantLock guard = new ReentrantLock();

  // Guarded by the guard.
  private FileLock lock;
  private int users = 1;
  private NativeIo.@Nullable File nativeFile;
  private Runnable closeNativeFile = () -> {};

  private FileStore(
      Registry.Found found,
      Object identity,
      Locks.Locked locked,
      boolean readOnly,
      int directPageSize)
      throws IOException {
    this.path = found.path();
    this.realPath = found.name();
    this.identity = identity;
    this.channel = locked.channel();
    this.lock = locked.lock();
    this.readOnly = readOnly;
    alignment = directPageSize == BUFFERED ? 1 : directAlignment(path, directPageSize);
    direct = directPageSize == BUFFERED ? null : SafeChannels.openDirect(path, readOnly);
  }

  /** Opens and locks a file for writing. If it is missing, it is created durably. */
  public static FileStore open(Path path) throws IOException {
    while (true) {
      try (Registry.Found found = Registry.find(path, /* mustBeNew= */ false, Deadline.never())) {
        FileStore store = tryOpen(found, FileOptions.defaults(), BUFFERED);
        if (store != null) {
          return store;
        }
      }
    }
  }

  /**
   * Opens and locks a file that the caller has claimed, or creates it. Returns null if the caller must look for it
   * again, because another program has changed the name meanwhile or the file's store has just closed.
   *
   * @param directPageSize the size of the pages that go by direct I/O, or {@link #BUFFERED}
   */
  public static @Nullable FileStore tryOpen(
      Registry.Found found, FileOptions options, int directPageSize) throws IOException {
    FileStore open = found.store();
    if (open != null) {
      return open.join(found.path(), options.readOnly(), directPageSize != BUFFERED) ? open : null;
    }
    boolean creating = found.identity() == null;
    if (creating && options.readOnly()) {
      throw new NoSuchFileException(found.path().toString());
    }
    Locks.Locked locked;
    try {
      locked = Locks.open(found.name(), found.identity(), options.readOnly());
    } catch (FileAlreadyExistsException e) {
      if (options.createNew()) {
        throw e;
      }
      return null;
    }
    FileStore store = null;
    try {
      Object identity = Registry.identityAt(found.name());
      if (identity == null || !(creating || identity.equals(found.identity()))) {
        locked.channel().close();
        return null;
      }
      store = new FileStore(found, identity, locked, options.readOnly(), directPageSize);
      Registry.enter(store, creating);
      if (creating && !options.lazyForce()) {
        SafeChannels.forceFolders(found.name(), null);
        store.nameForced = true;
      }
      return store;
    } catch (IOException | RuntimeException | Error e) {
      undoOpen(found, store == null ? locked.channel() : store, e);
      throw e;
    }
  }

  /** Closes what a failed open had opened, and removes the file if that open had made it. */
  public static void undoOpen(Registry.Found found, Closeable opened, Throwable cause) {
    try (opened) {
      if (found.identity() == null) {
        Registry.move(found.name(), null);
      }
    } catch (IOException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  /** Adds a reader, or returns false if the file has closed. */
  private boolean join(Path by, boolean reading, boolean directly) throws IOException {
    lockGuard();
    try {
      if (users == 0) {
        return false;
      } else if (!reading || !lock.isShared()) {
        throw Locks.inUse(by, "another pool or store of this process");
      } else if (isDirect() != directly) {
        throw Locks.inUse(
            by, "another pool of this process, with" + (directly ? "out" : "") + " direct I/O");
      }
      users++;
      return true;
    } finally {
      guard.unlock();
    }
  }

  private void lockGuard() {
    Deadline.never().tryLock(guard);
  }

  private static int directAlignment(Path path, int pageSize) throws IOException {
    int block = (int) Math.min(MAX_ALIGNMENT, Files.getFileStore(path).getBlockSize());
    if (pageSize % block != 0) {
      throw new IOException("Direct I/O needs pages of whole blocks: pageSize=" + pageSize
          + ", blockSize=" + block + ", file=" + path + ". Use larger pages, or open it without");
    }
    return block;
  }

  /** Returns its identity in the {@link Registry}. Where files have no keys, that follows the name. */
  public Object identity() {
    return identity;
  }

  void setIdentity(Object value) {
    identity = value;
  }

  /**
   * Says whether its pool may write it. While that may not, others can read it. The JDK cannot trade a lock in one
   * step, so another process may get in between.
   */
  public void setWriting(boolean writing) throws IOException {
    lockGuard();
    try {
      if (writing && users > 1) {
        throw Locks.inUse(path, "another pool of this process");
      }
      if (lock.isShared() == writing || !lock.isValid()) {
        lock.release();
        FileLock traded = channel.tryLock(0, Long.MAX_VALUE, !writing);
        lock = Objects.requireNonNullElse(
            traded == null ? channel.tryLock(0, Long.MAX_VALUE, true) : traded, lock);
        if (traded == null && writing) {
          throw Locks.inUse(path, "another process");
        }
      }
    } finally {
      guard.unlock();
    }
  }

  /** Throws if its user may write it. */
  void checkNoWriter() throws IOException {
    lockGuard();
    try {
      if (users > 0 && !lock.isShared()) {
        throw Locks.inUse(path, "another pool or store of this process, or is a double-write file");
      }
    } finally {
      guard.unlock();
    }
  }

  /** Returns the descriptor for native I/O, which all users share, or null if none can be had. */
  NativeIo.@Nullable File nativeFile(IoSystem system) {
    lockGuard();
    try {
      if (nativeFile == null && users > 0) {
        NativeIo.File opened = system.open(this, readOnly);
        nativeFile = opened;
        closeNativeFile = opened == null ? closeNativeFile : system.closerOf(opened);
      }
      return nativeFile;
    } finally {
      guard.unlock();
    }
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
      if (Registry.isExpected(this)) {
        replacement.check(realPath, identity);
      }
    }
  }

  /** Makes its name durable. A folder that fails is tried again the next time. */
  public void forceName() throws IOException {
    if (!nameForced) {
      try {
        SafeChannels.forceFolders(realPath, null);
      } catch (NoSuchFileException | AccessDeniedException e) {
        // The folder is gone or may not be read, and the file's bytes are durable all the same.
      }
      nameForced = true;
    }
    for (Path folder : List.copyOf(unforcedFolders)) {
      unforcedFolders.remove(folder);
      try {
        SafeChannels.forceFolder(folder);
      } catch (Throwable e) {
        unforcedFolders.add(folder);
        throw e;
      }
    }
  }

  @Override
  public void truncate(long size) throws IOException {
    channel.truncate(size);
  }

  @Override
  @SuppressWarnings("try") // The claim does its work by being held.
  public void delete() throws IOException {
    Path name = realPath;
    try (Registry.Claim claim = Registry.claim(Deadline.never(), name)) {
      if (isNamed(name)) {
        Registry.move(name, null);
      }
    }
    SafeChannels.forceFolders(name, null);
  }

  /** Is told that one of the file's names has been changed. */
  void renamed(Path name, Path target) {
    unforcedFolders.add(SafeChannels.folderOf(name));
    unforcedFolders.add(SafeChannels.folderOf(target));
    if (name.equals(realPath)) {
      path = target;
      realPath = target;
    }
  }

  /** Tells whether the file may have a name besides this one, which it may have lost. */
  public boolean hasNameBesides(Path name) throws IOException {
    return isNamed(name) ? Registry.hasOtherNames(name) : !replacement.hasNoName(identity);
  }

  /** Tells whether a name is this file's now. */
  public boolean isNamed(Path name) throws IOException {
    return identity.equals(Registry.identityAt(name));
  }

  @Override
  public void close() throws IOException {
    lockGuard();
    try {
      if (users > 0 && --users == 0) {
        try (channel;
            direct) {
          closeNativeFile.run();
        } finally {
          Registry.leave(this);
        }
      }
    } finally {
      guard.unlock();
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
