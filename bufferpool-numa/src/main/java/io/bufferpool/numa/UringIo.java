package io.bufferpool.numa;

import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/** Opens descriptors for io_uring, which the JDK does not reveal of its own channels. */
final class UringIo implements NativeIo {
  private static final int O_RDWR = 2;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_PATH = 0x200000;
  private static final int RWF_NOWAIT = 8;

  private final IoCalls calls;
  private final Numbers numbers;

  /** The numbers that differ between processors. */
  record Numbers(
      int read,
      int write,
      int pread,
      int pwrite,
      int preadv2,
      int ppoll,
      int eventfd,
      int close,
      int mmap,
      int munmap,
      int direct) {}

  private UringIo(IoCalls calls, Numbers numbers) {
    this.calls = calls;
    this.numbers = numbers;
  }

  /** Makes a ring and closes it again, to learn whether the system allows that. */
  static UringIo tried(IoCalls calls, String processor) throws IOException {
    Numbers numbers = switch (processor) {
      case "amd64", "x86_64" -> new Numbers(0, 1, 17, 18, 327, 271, 290, 3, 9, 11, 0x4000);
      case "aarch64" -> new Numbers(63, 64, 67, 68, 286, 73, 19, 57, 222, 215, 0x10000);
      case "riscv64" -> new Numbers(63, 64, 67, 68, 286, 73, 19, 57, 222, 215, 0x4000);
      default -> throw new IOException("it needs x86-64, aarch64 or riscv64: os.arch=" + processor);
    };
    new Uring(calls, numbers, Ring.MAX_BATCH, 1).close();
    return new UringIo(calls, numbers);
  }

  @Override
  public long addressOf(ByteBuffer buffer) {
    return calls.addressOf(buffer);
  }

  /**
   * The path may by now name another file, and closing an ordinary descriptor of that would drop the process's locks
   * on it. Closing one made with O_PATH drops none, so the file is identified through such a one first.
   */
  @Override
  public File open(Path path, Object fileKey, boolean readOnly, boolean direct) throws IOException {
    int probe = check(calls.openFile(path.toString(), O_PATH | O_CLOEXEC));
    try {
      String link = "/proc/self/fd/" + probe;
      if (!fileKey.equals(
          Files.readAttributes(Path.of(link), BasicFileAttributes.class).fileKey())) {
        throw new IOException(path + " names another file now");
      }
      long fileSystem = (Long) Files.getAttribute(Path.of(link), "unix:dev");
      int flags = O_CLOEXEC | (readOnly ? 0 : O_RDWR) | (direct ? numbers.direct() : 0);
      return new Descriptor(check(calls.openFile(link, flags)), fileSystem);
    } finally {
      calls.call(numbers.close(), probe, 0, 0, 0, 0, 0);
    }
  }

  @Override
  public Ring newRing(int slots, int maxPieces) throws IOException {
    Uring ring = new Uring(calls, numbers, slots, maxPieces);
    ring.allowHelpers();
    return ring;
  }

  private static int check(int descriptor) throws IOException {
    if (descriptor < 0) {
      throw new IOException(new ErrnoException("open", -descriptor).getMessage());
    }
    return descriptor;
  }

  final class Descriptor implements File {
    final int descriptor;
    private final long fileSystem;

    Descriptor(int descriptor, long fileSystem) {
      this.descriptor = descriptor;
      this.fileSystem = fileSystem;
    }

    @Override
    public long fileSystem() {
      return fileSystem;
    }

    @Override
    public long transfer(boolean write, long address, int bytes, long position) {
      return calls.call(
          write ? numbers.pwrite() : numbers.pread(), descriptor, address, bytes, position, 0, 0);
    }

    @Override
    public long readCached(long[] vector, int pieces, long position) {
      return calls.call(numbers.preadv2(), descriptor, vector, pieces, position, 0, RWF_NOWAIT);
    }

    @Override
    public void close() {
      calls.call(numbers.close(), descriptor, 0, 0, 0, 0, 0);
    }
  }
}
