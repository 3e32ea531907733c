package io.bufferpool.internal.channel;

import io.bufferpool.PagedFile;
import io.bufferpool.internal.cursor.Entrance;
import io.bufferpool.internal.cursor.SizingCursor;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.table.Access;
import io.bufferpool.internal.write.Flusher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** A {@link FileChannel} over a file's cached pages. It holds one page at a time, and none between calls. */
public final class PagedChannel extends FileChannel {
  private static final int TRANSFER_BYTES = 64 << 10;

  /** {@link FileChannel#transferFrom} must grow the file from JDK 21, and before that must move nothing. */
  private static final boolean TRANSFERS_PAST_END = Runtime.version().feature() >= 21;

  private final Flusher flusher;
  private final CachedFile file;
  private final PagedFile handle;
  private final Entrance entrance;
  private final ChannelLocks locks;
  private final ReentrantLock positionLock = new ReentrantLock();
  private long position;
  private volatile boolean fileClosed;

  private interface Call {
    long run() throws IOException;
  }

  /** Makes a channel that owns a handle, which has the given entrance. */
  public PagedChannel(Flusher flusher, PagedFile handle, Entrance entrance, ChannelLocks locks) {
    this.flusher = flusher;
    this.file = entrance.file();
    this.entrance = entrance;
    this.handle = handle;
    this.locks = locks;
  }

  @Override
  public int read(ByteBuffer target, long from) throws IOException {
    checkNotNegative("position", from);
    if (target.isReadOnly()) {
      throw new IllegalArgumentException("A read needs a writable buffer");
    }
    return (int) whileOpen(() -> readPages(target, from));
  }

  private int readPages(ByteBuffer target, long from) throws IOException {
    int wanted = target.remaining();
    int done = 0;
    long end = Long.divideUnsigned(from + wanted + file.pageSize() - 1, file.pageSize());
    try (SizingCursor cursor = newCursor()) {
      while (done < wanted && from + done < file.extent().size()) {
        long at = from + done;
        int offset = (int) (at % file.pageSize());
        if (!cursor.moveInRange(at / file.pageSize(), end, Access.SHARED)) {
          cursor.awaitShapeChange();
          continue;
        }
        int length = (int) Math.max(
            0,
            Math.min(
                Math.min(wanted - done, file.pageSize() - offset), file.extent().size() - at));
        cursor.getBytes(offset, target.slice(target.position(), length));
        target.position(target.position() + length);
        done += length;
      }
    }
    return done == 0 && wanted > 0 ? -1 : done;
  }

  @Override
  public int write(ByteBuffer source, long from) throws IOException {
    checkNotNegative("position", from);
    return (int) whileOpen(() -> writePages(source, from));
  }

  private int writePages(ByteBuffer source, long from) throws IOException {
    checkWritable();
    int wanted = source.remaining();
    if (wanted == 0) {
      return 0;
    }
    long lastPage = Long.divideUnsigned(from + wanted - 1, file.pageSize());
    file.checkAddressable(lastPage);
    try (SizingCursor cursor = newCursor()) {
      for (long at = from; source.hasRemaining(); ) {
        int offset = (int) (at % file.pageSize());
        int length = Math.min(source.remaining(), file.pageSize() - offset);
        cursor.putExactly(at / file.pageSize(), offset, source.slice(source.position(), length));
        source.position(source.position() + length);
        at += length;
      }
    }
    if (file.options().writeThrough()) {
      flusher.write(file, from / file.pageSize(), lastPage + 1);
    }
    return wanted;
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    return (int) read(new ByteBuffer[] {target}, 0, 1);
  }

  @Override
  public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
    return transferAtPosition(targets, offset, length, false);
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    return (int) write(new ByteBuffer[] {source}, 0, 1);
  }

  @Override
  public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
    return transferAtPosition(sources, offset, length, true);
  }

  /** Moves the position by what each buffer moved, even if the transfer fails halfway. */
  private long transferAtPosition(ByteBuffer[] buffers, int offset, int length, boolean writing)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, buffers.length);
    return withPosition(() -> {
      long start = position;
      for (int index = offset; index < offset + length; index++) {
        ByteBuffer buffer = buffers[index];
        int before = buffer.position();
        try {
          if ((writing ? write(buffer, position) : read(buffer, position)) < 0) {
            return position == start ? -1 : position - start;
          }
        } finally {
          position += buffer.position() - before;
        }
        if (buffer.hasRemaining()) {
          break;
        }
      }
      return position - start;
    });
  }

  @Override
  public long position() throws IOException {
    return withPosition(() -> position);
  }

  @Override
  public FileChannel position(long newPosition) throws IOException {
    checkNotNegative("position", newPosition);
    withPosition(() -> {
      position = newPosition;
      return position;
    });
    return this;
  }

  @Override
  public long size() throws IOException {
    return whileOpen(file.extent()::size);
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    checkNotNegative("size", size);
    withPosition(() -> {
      checkWritable();
      handle.truncate(size);
      if (file.options().writeThrough()) {
        flusher.write(
            file, Math.max(0, file.extent().pageCount() - 1), file.extent().pageCount());
      }
      position = Math.min(position, size);
      return position;
    });
    return this;
  }

  @Override
  public void force(boolean metaData) throws IOException {
    whileOpen(() -> {
      handle.flush();
      return 0;
    });
  }

  @Override
  public long transferTo(long from, long count, WritableByteChannel target) throws IOException {
    ByteBuffer buffer = transferBuffer(from, count, target.isOpen());
    long done = 0;
    while (done < count
        && read(buffer.clear().limit((int) Math.min(buffer.capacity(), count - done)), from + done)
            > 0) {
      done += target.write(buffer.flip());
      if (buffer.hasRemaining()) {
        break;
      }
    }
    return done;
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long from, long count) throws IOException {
    ByteBuffer buffer = transferBuffer(from, count, source.isOpen());
    checkWritable();
    long done = 0;
    while (done < count
        && (TRANSFERS_PAST_END || from <= file.extent().size())
        && source.read(buffer.clear().limit((int) Math.min(buffer.capacity(), count - done))) > 0) {
      done += write(buffer.flip(), from + done);
    }
    return done;
  }

  private ByteBuffer transferBuffer(long from, long count, boolean otherIsOpen) throws IOException {
    if (!isOpen() || !otherIsOpen) {
      throw new ClosedChannelException();
    }
    checkNotNegative("position", from);
    checkNotNegative("count", count);
    return ByteBuffer.allocate((int) Math.min(TRANSFER_BYTES, count));
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long from, long size) {
    throw new UnsupportedOperationException(
        "A paged file cannot be mapped; use its cursors, or read and write");
  }

  @Override
  public FileLock lock(long from, long size, boolean shared) throws IOException {
    return tryLock(from, size, shared);
  }

  @Override
  public FileLock tryLock(long from, long size, boolean shared) throws IOException {
    if (isOpen() && !shared && entrance.isReadOnly()) {
      throw new NonWritableChannelException();
    }
    FileLock lock = isOpen() ? locks.acquire(this, from, size, shared) : null;
    if (lock == null || !isOpen()) {
      locks.releaseAll(this); // A close may have passed before the lock was listed.
      throw new ClosedChannelException();
    }
    return lock;
  }

  @Override
  protected void implCloseChannel() throws IOException {
    locks.releaseAll(this);
    if (!fileClosed) {
      handle.close();
    }
  }

  /** Closes this because its handle is gone. */
  public void closeWithFile() {
    fileClosed = true;
    if (!isOpen()) {
      return; // Its own close holds its monitor, and may be waiting to close this thread's channel.
    }
    try {
      close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private SizingCursor newCursor() {
    entrance.checkOpen();
    return new SizingCursor(entrance);
  }

  private void checkWritable() {
    if (entrance.isReadOnly() || file.hasWholePages()) {
      String why = entrance.isReadOnly()
          ? " is open read-only"
          : " is logged or has hooks, so only cursors may change it";
      NonWritableChannelException refusal = new NonWritableChannelException();
      refusal.initCause(new IllegalStateException(file + why));
      throw refusal;
    }
  }

  private long withPosition(Call call) throws IOException {
    file.deadline().lock(positionLock, "another call on the channel");
    try {
      return whileOpen(call);
    } finally {
      positionLock.unlock();
    }
  }

  /** Reports a file that is closed, or closes meanwhile, in the way that channels do. */
  private long whileOpen(Call call) throws IOException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
    try {
      return call.run();
    } catch (IllegalStateException e) {
      if (!entrance.isClosed() && !file.extent().isClosing()) {
        throw e;
      }
      ClosedChannelException closed = new ClosedChannelException();
      closed.initCause(e);
      throw closed;
    }
  }

  private static void checkNotNegative(String name, long value) {
    if (value < 0) {
      throw new IllegalArgumentException(
          "A channel's " + name + " must not be negative: " + name + "=" + value);
    }
  }
}
