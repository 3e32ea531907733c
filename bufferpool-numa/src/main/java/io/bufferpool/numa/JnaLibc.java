package io.bufferpool.numa;

import com.sun.jna.FunctionMapper;
import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Libc through JNA. Every use of JNA starts here, so only this class fails to link without it.
 * Pointers and sizes are longs, since every {@link Architecture} is 64-bit.
 */
final class JnaLibc implements Libc {
  private static final int PROT_NONE = 0;
  private static final int PROT_READ_WRITE = 0x3;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_HUGETLB = 0x40000;
  private static final int MAP_HUGE_SHIFT = 26;
  private static final long MPOL_F_ADDR = 2;

  /** The bits of a mode below its flags. */
  private static final int MODE_MASK = 0xff;

  /** Room for 1,024 nodes, the most that Linux can be built for. */
  private static final int MASK_WORDS = 16;

  /** The kernel reads one bit fewer than it is told. */
  private static final long MAX_NODE = MASK_WORDS * 64L + 1;

  private static final int UTSNAME_BYTES = 6 * 65;

  /** The calls that are rare enough for a proxy, which alone can make a variadic call. */
  interface Calls extends Library {
    int getpagesize();

    long mmap(long address, long length, int protection, int flags, int file, long offset)
        throws LastErrorException;

    int mprotect(long address, long length, int protection) throws LastErrorException;

    int munmap(long address, long length) throws LastErrorException;

    int madvise(long address, long length, int advice) throws LastErrorException;

    int uname(long address) throws LastErrorException;

    long syscall(long number, Object... arguments) throws LastErrorException;
  }

  private final Architecture architecture;
  private final Calls calls = Native.load("c", Calls.class);
  private final int pageSize = calls.getpagesize();

  private JnaLibc(Architecture architecture) {
    this.architecture = architecture;
  }

  static Libc load(Architecture architecture) {
    FunctionMapper snakeCase =
        (library, method) -> method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    Native.register(
        JnaLibc.class,
        NativeLibrary.getInstance("c", Map.of(Library.OPTION_FUNCTION_MAPPER, snakeCase)));
    return new JnaLibc(architecture);
  }

  /** Mapped directly, because every miss calls it. */
  private static native int schedGetcpu();

  private static native int schedSetaffinity(int thread, long maskBytes, long[] mask)
      throws LastErrorException;

  @Override
  public NativeIo nativeIo() throws IOException {
    return UringIo.tried(new JnaIoCalls(), System.getProperty("os.arch"));
  }

  @Override
  public int pageSize() {
    return pageSize;
  }

  @Override
  public int currentCpu() {
    return schedGetcpu();
  }

  @Override
  public void pin(BitSet cpus) throws ErrnoException {
    long[] mask = cpus.toLongArray();
    call("sched_setaffinity", () -> schedSetaffinity(0, 8L * mask.length, mask));
  }

  @Override
  public long reserve(long length) throws ErrnoException {
    return map(0, length, PROT_NONE, 0);
  }

  @Override
  public void commit(long address, long length) throws ErrnoException {
    call("mprotect", () -> calls.mprotect(address, length, PROT_READ_WRITE));
  }

  @Override
  public long mapHuge(long length, long hugePageSize) throws ErrnoException {
    int size = Long.numberOfTrailingZeros(hugePageSize) << MAP_HUGE_SHIFT;
    return map(0, length, PROT_READ_WRITE, MAP_HUGETLB | size);
  }

  @Override
  public void blank(long address, long length) throws ErrnoException {
    map(address, length, PROT_READ_WRITE, MAP_FIXED | architecture.mapNoReserve());
  }

  @Override
  public void unmap(long address, long length) throws ErrnoException {
    call("munmap", () -> calls.munmap(address, length));
  }

  @Override
  public void advise(long address, long length, int advice) throws ErrnoException {
    call("madvise", () -> calls.madvise(address, length, advice));
  }

  @Override
  public void touch(long address) throws ErrnoException {
    // Any call that makes the kernel store to the address would do; no sandbox forbids this one.
    call("the first touch", () -> calls.uname(address));
    new Pointer(address).clear(UTSNAME_BYTES);
  }

  @Override
  public void bind(long address, long length, Policy policy) throws ErrnoException {
    long[] mask = Arrays.copyOf(policy.nodes().toLongArray(), MASK_WORDS);
    syscall(
        "mbind", architecture.mbind(), address, length, (long) policy.mode(), mask, MAX_NODE, 0L);
  }

  @Override
  public Policy policyAt(long address) throws ErrnoException {
    return policy(address, MPOL_F_ADDR);
  }

  @Override
  public Policy threadPolicy() throws ErrnoException {
    return policy(0, 0);
  }

  @Override
  public int[] nodesOf(long[] addresses) throws ErrnoException {
    int[] nodes = new int[addresses.length];
    syscall(
        "move_pages", architecture.movePages(), 0L, (long) nodes.length, addresses, 0L, nodes, 0L);
    return nodes;
  }

  @Override
  public ByteBuffer wrap(long address, int length) {
    return new Pointer(address).getByteBuffer(0, length);
  }

  private Policy policy(long address, long flags) throws ErrnoException {
    int[] mode = new int[1];
    long[] mask = new long[MASK_WORDS];
    syscall("get_mempolicy", architecture.getMempolicy(), mode, mask, MAX_NODE, address, flags);
    return new Policy(mode[0] & MODE_MASK, BitSet.valueOf(mask));
  }

  private long map(long address, long length, int protection, int flags) throws ErrnoException {
    return call(
        "mmap",
        () -> calls.mmap(address, length, protection, MAP_PRIVATE_ANONYMOUS | flags, -1, 0));
  }

  private void syscall(String name, int number, Object... arguments) throws ErrnoException {
    call(name, () -> calls.syscall(number, arguments));
  }

  private static long call(String name, LongSupplier function) throws ErrnoException {
    try {
      return function.getAsLong();
    } catch (LastErrorException e) {
      throw new ErrnoException(name, e.getErrorCode());
    }
  }
}
