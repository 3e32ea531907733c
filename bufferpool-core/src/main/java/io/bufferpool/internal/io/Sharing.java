package io.bufferpool.internal.io;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;

/** Who has an open local file: one pool that writes it, or any number that read it. The system gives a process one lock on a file, so they share its descriptors. */
final class Sharing {
  private final Path path;
  private final AsynchronousFileChannel channel;

  private final ReentrantLock guard = new ReentrantLock();

  // Guarded by the guard.
  private FileLock lock;
  private int users = 1;
  private final List<Runnable> atLastClose = new ArrayList<>();

  Sharing(Path path, FileLocks.Locked locked) {
    this.channel = locked.channel();
    this.path = path;
    this.lock = locked.lock();
  }

  boolean isClosing() {
    guard.lock();
    try {
      return users == 0;
    } finally {
      guard.unlock();
    }
  }

  /** Adds a reader, or returns false if the file is closing. */
  boolean join() throws IOException {
    guard.lock();
    try {
      checkNoWriter();
      users += users > 0 ? 1 : 0;
      return users > 0;
    } finally {
      guard.unlock();
    }
  }

  void checkNoWriter() throws IOException {
    guard.lock();
    try {
      if (users > 0 && !lock.isShared()) {
        throw FileLocks.inUse(path, "another pool or store of this process");
      }
    } finally {
      guard.unlock();
    }
  }

  /** Trades the lock for an exclusive or a shared one. The JDK cannot do that in one step, so another process may get in between. */
  void setWriting(boolean writing) throws IOException {
    guard.lock();
    try {
      if (writing && users > 1) {
        throw FileLocks.inUse(path, "another pool of this process");
      }
      if (lock.isShared() == writing || !lock.isValid()) {

        lock.release();
        FileLock traded = channel.tryLock(0, Long.MAX_VALUE, !writing);
        lock = Objects.requireNonNullElse(
            traded == null ? channel.tryLock(0, Long.MAX_VALUE, true) : traded, lock);
        if (traded == null && writing) {
          throw FileLocks.inUse(path, "another process");
        }
      }
    } finally {
      guard.unlock();
    }
  }

  void atLastClose(Runnable action) {
    guard.lock();
    try {
      atLastClose.add(action);
    } finally {
      guard.unlock();
    }
  }

  /** Takes a user away, and tells whether it was the last. */
  boolean leave() {
    guard.lock();
    try {
      if (users == 0 || --users > 0) {
        return false;
      }
      atLastClose.forEach(Runnable::run);
      return true;
    } finally {
      guard.unlock();
    }
  }
}
