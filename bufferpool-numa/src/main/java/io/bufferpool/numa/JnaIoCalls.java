package io.bufferpool.numa;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;

/**
 * The system calls of I/O through JNA, mapped directly so that a call is quick and allocates nothing. The C functions
 * are variadic, but {@link UringIo} admits only processors that pass integers to such a function as to any other.
 */
final class JnaIoCalls implements IoCalls {
  static {
    Native.register(JnaIoCalls.class, "c");
  }

  private static native long syscall(long number, long a, long b, long c, long d, long e, long f);

  private static native long syscall(long number, long a, long[] b, long c, long d, long e, long f);

  private static native int open(String path, int flags);

  @Override
  public long call(long number, long a, long b, long c, long d, long e, long f) {
    long result = syscall(number, a, b, c, d, e, f);
    return result == -1 ? -Native.getLastError() : result;
  }

  @Override
  public long call(long number, long a, long[] b, long c, long d, long e, long f) {
    long result = syscall(number, a, b, c, d, e, f);
    return result == -1 ? -Native.getLastError() : result;
  }

  @Override
  public int openFile(String path, int flags) {
    int descriptor = open(path, flags);
    return descriptor < 0 ? -Native.getLastError() : descriptor;
  }

  @Override
  public long addressOf(ByteBuffer buffer) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
  }

  @Override
  public ByteBuffer wrap(long address, int length) {
    return new Pointer(address).getByteBuffer(0, length);
  }
}
