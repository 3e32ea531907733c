package io.bufferpool.internal.memory;

import io.bufferpool.MemoryReport.FrameAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A pool's segments, and the only code that reaches them by raw address. Whoever can reach this object
 * keeps the segments mapped, even after the pool has closed.
 *
 * <p>The accessors check nothing. The caller must pass the address of one of this pool's frames, plus an
 * offset that it has checked against the page size. They are little-endian and need no alignment. They
 * are static so that a raw access does not even load this object, which it only has to keep alive.
 *
 * <p>The way to the bytes is chosen once for each JVM, as {@link FrameAccess} describes. The method
 * handles are constants, so the compiler turns each call into one instruction. Without raw access an
 * address is made up: the segment's number is in its upper half, and the offset in its lower.
 */
public final class Memory {
  private static final Way WAY = choose();
  private static final boolean RAW = WAY.access() != FrameAccess.BUFFERS;

  private static final MethodHandle GET_BYTE = WAY.handles().get(0);
  private static final MethodHandle PUT_BYTE = WAY.handles().get(1);
  private static final MethodHandle GET_SHORT = WAY.handles().get(2);
  private static final MethodHandle PUT_SHORT = WAY.handles().get(3);
  private static final MethodHandle GET_INT = WAY.handles().get(4);
  private static final MethodHandle PUT_INT = WAY.handles().get(5);
  private static final MethodHandle GET_LONG = WAY.handles().get(6);
  private static final MethodHandle PUT_LONG = WAY.handles().get(7);

  private static final VarHandle SHORTS = view(short[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);

  // Growth replaces these, the segments first, before anyone can have one of the new addresses.
  private volatile ByteBuffer[] segments;
  private volatile AddressMap map;

  private final int pageSize;
  private final long anyAddress;

  /**
   * One way to the bytes.
   *
   * @param handles a getter and a setter for each of byte, short, int and long
   * @param addressOf gives the address of a direct buffer
   */
  private record Way(FrameAccess access, List<MethodHandle> handles, MethodHandle addressOf) {}

  Memory(ByteBuffer[] segments, int pageSize) {
    this.pageSize = pageSize;
    this.segments = segments;
    this.map = mapOf(segments);
    this.anyAddress = map.base(0);
  }

  /** Takes a longer array of segments, which begins with the present ones. */
  void grow(ByteBuffer[] all) {
    AddressMap grown = mapOf(all);
    segments = all;
    map = grown;
  }

  private static AddressMap mapOf(ByteBuffer[] segments) {
    long[] bases = new long[segments.length];
    Arrays.setAll(
        bases, segment -> RAW ? addressOf(segments[segment]) : (long) segment << Integer.SIZE);
    return new AddressMap(bases);
  }

  /** Returns the way to the bytes that this JVM uses. */
  public static FrameAccess access() {
    return WAY.access();
  }

  AddressMap map() {
    return map;
  }

  /** Returns the address of some frame. */
  public long anyAddress() {
    return anyAddress;
  }

  public int pageSize() {
    return pageSize;
  }

  /** Returns the buffer of the segment that an address lies in. */
  public ByteBuffer segmentOf(long address) {
    int segment = map.segment(address);
    return segments[segment];
  }

  /** Returns the index of an address in the buffer of its segment. */
  public int indexOf(long address) {
    return map.offset(address);
  }

  private ByteBuffer buffer(long madeUpAddress) {
    return segments[(int) (madeUpAddress >>> Integer.SIZE)];
  }

  public static byte getByte(Memory memory, long address) {
    try {
      return RAW ? (byte) GET_BYTE.invokeExact(address) : memory.buffer(address).get((int) address);
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static void putByte(Memory memory, long address, byte value) {
    try {
      if (RAW) {
        PUT_BYTE.invokeExact(address, value);
      } else {
        memory.buffer(address).put((int) address, value);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static short getShort(Memory memory, long address) {
    try {
      return RAW
          ? (short) GET_SHORT.invokeExact(address)
          : (short) SHORTS.get(memory.buffer(address), (int) address);
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static void putShort(Memory memory, long address, short value) {
    try {
      if (RAW) {
        PUT_SHORT.invokeExact(address, value);
      } else {
        SHORTS.set(memory.buffer(address), (int) address, value);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static int getInt(Memory memory, long address) {
    try {
      return RAW
          ? (int) GET_INT.invokeExact(address)
          : (int) INTS.get(memory.buffer(address), (int) address);
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static void putInt(Memory memory, long address, int value) {
    try {
      if (RAW) {
        PUT_INT.invokeExact(address, value);
      } else {
        INTS.set(memory.buffer(address), (int) address, value);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static long getLong(Memory memory, long address) {
    try {
      return RAW
          ? (long) GET_LONG.invokeExact(address)
          : (long) LONGS.get(memory.buffer(address), (int) address);
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  public static void putLong(Memory memory, long address, long value) {
    try {
      if (RAW) {
        PUT_LONG.invokeExact(address, value);
      } else {
        LONGS.set(memory.buffer(address), (int) address, value);
      }
    } catch (Throwable e) {
      throw unchecked(e);
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  private static long addressOf(ByteBuffer segment) {
    if (!segment.isDirect()) {
      throw new IllegalArgumentException("A segment must lie outside the heap");
    }
    try {
      return (long) WAY.addressOf().invoke(segment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }

  private static VarHandle view(Class<?> arrayType) {
    return MethodHandles.byteBufferViewVarHandle(arrayType, ByteOrder.LITTLE_ENDIAN);
  }

  private static Way choose() {
    // These are little-endian, allow unaligned accesses, and never tear a cursor's address in two.
    boolean suits =
        List.of("amd64", "x86_64", "aarch64", "ppc64le").contains(System.getProperty("os.arch"));
    int release = Runtime.version().feature();
    try {
      if (suits && !"buffers".equalsIgnoreCase(System.getProperty("bufferpool.frameAccess"))) {
        if (release >= 22
            && (boolean)
                Module.class.getMethod("isNativeAccessEnabled").invoke(Memory.class.getModule())) {
          return foreign();
        } else if (release <= 23) {
          return unsafe();
        }
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.DEBUG, "Frames are reached through buffers", e);
    }
    MethodHandle unused = MethodHandles.zero(long.class);
    return new Way(FrameAccess.BUFFERS, Collections.nCopies(8, unused), unused);
  }

  /** Views all of memory as one segment. Java 17 source cannot name these classes. */
  private static Way foreign() throws ReflectiveOperationException {
    Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
    Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
    Object all = segment
        .getMethod("reinterpret", long.class)
        .invoke(segment.getField("NULL").get(null), Long.MAX_VALUE);
    List<MethodHandle> handles = new ArrayList<>();
    for (String type : List.of("BYTE", "SHORT_UNALIGNED", "INT_UNALIGNED", "LONG_UNALIGNED")) {
      VarHandle value = (VarHandle)
          layout.getMethod("varHandle").invoke(layout.getField("JAVA_" + type).get(null));
      handles.add(value.toMethodHandle(VarHandle.AccessMode.GET).bindTo(all));
      handles.add(value.toMethodHandle(VarHandle.AccessMode.SET).bindTo(all));
    }
    MethodHandles.Lookup lookup = MethodHandles.publicLookup();
    return new Way(
        FrameAccess.FOREIGN,
        handles,
        MethodHandles.filterReturnValue(
            lookup.unreflect(segment.getMethod("ofBuffer", Buffer.class)),
            lookup.unreflect(segment.getMethod("address"))));
  }

  /** Finds Unsafe by name, since a trimmed runtime may lack it. */
  private static Way unsafe() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    MethodHandles.Lookup lookup = MethodHandles.publicLookup();
    List<MethodHandle> handles = new ArrayList<>();
    for (Class<?> value : List.of(byte.class, short.class, int.class, long.class)) {
      String name =
          Character.toUpperCase(value.getName().charAt(0)) + value.getName().substring(1);
      handles.add(lookup.unreflect(type.getMethod("get" + name, long.class)).bindTo(unsafe));
      handles.add(
          lookup.unreflect(type.getMethod("put" + name, long.class, value)).bindTo(unsafe));
    }
    Object offset = type.getMethod("objectFieldOffset", Field.class)
        .invoke(unsafe, Buffer.class.getDeclaredField("address"));
    MethodHandle getField =
        lookup.unreflect(type.getMethod("getLong", Object.class, long.class)).bindTo(unsafe);
    return new Way(FrameAccess.UNSAFE, handles, MethodHandles.insertArguments(getField, 1, offset));
  }
}
