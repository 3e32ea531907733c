package io.bufferpool.numa;

import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One io_uring. The kernel shares two queues with the process: requests go in at the tail of the submission queue, and
 * results come out at the head of the completion queue. Neither can overflow, because the first has room for a batch
 * and the second for every slot. A wait is for the ring or for an eventfd, the bell, which other threads can ring.
 */
final class Uring implements NativeIo.Ring {
  private static final int SETUP = 425;
  private static final int ENTER = 426;
  private static final int REGISTER = 427;
  private static final int REGISTER_MAX_WORKERS = 19;
  private static final int HELPERS = 64;
  private static final int SETUP_CQ_SIZE = 1 << 3;
  private static final int FEATURES_OF_5_11 = 1 | 1 << 8;
  private static final long REQUESTS_OFFSET = 0x1000_0000;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED_POPULATE = 0x8001;
  private static final int MAP_PRIVATE_ANONYMOUS = 0x22;
  private static final int EFD_CLOEXEC_NONBLOCK = 0x80800;
  private static final short POLLIN = 1;
  private static final byte READV = 1;
  private static final byte WRITEV = 2;
  private static final byte READ = 22;
  private static final byte WRITE = 23;
  private static final int REQUEST_BYTES = 64;
  private static final int RESULT_BYTES = 16;
  private static final int VECTOR_BYTES = 16;

  // Offsets in struct io_uring_params.
  private static final int CQ_ENTRIES = 4;
  private static final int FLAGS = 8;
  private static final int FEATURES = 20;
  private static final int SQ_TAIL = 44;
  private static final int SQ_ARRAY = 64;
  private static final int CQ_HEAD = 80;
  private static final int CQ_TAIL = 84;
  private static final int CQ_RESULTS = 100;

  // The memory of this class: those parameters, a struct pollfd each for the ring and the bell, the
  // timeout of a wait, the numbers that go to and come from the bell, the limits on the kernel's
  // helpers, and each slot's vector.
  private static final int POLL_RING = 128;
  private static final int POLL_BELL = 136;
  private static final int TIMEOUT = 144;
  private static final int ONE = 160;
  private static final int RUNG = 168;
  private static final int LIMITS = 176;
  private static final int VECTORS = 192;

  private static final VarHandle INTS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final IoCalls calls;
  private final UringIo.Numbers numbers;
  private final int ring;
  private final int bell;
  private final int maxPieces;
  private final ByteBuffer own;
  private final long ownAddress;
  private final ByteBuffer queues;
  private final ByteBuffer requests;

  // What a close gives back. Guarded by this.
  private final List<ByteBuffer> mappings = new ArrayList<>(3);
  private final List<Integer> descriptors = new ArrayList<>(2);

  /** The tail of the submission queue, and how many requests before it the kernel has not been told of. */
  private int tail;

  private int queued;

  Uring(IoCalls calls, UringIo.Numbers numbers, int slots, int maxPieces) throws IOException {
    this.calls = calls;
    this.numbers = numbers;
    this.maxPieces = maxPieces;
    try {
      own = map(-1, 0, VECTORS + slots * maxPieces * VECTOR_BYTES);
      ownAddress = calls.addressOf(own);
      own.putInt(FLAGS, SETUP_CQ_SIZE).putInt(CQ_ENTRIES, Math.max(slots, MAX_BATCH));
      ring = open("io_uring_setup", SETUP, MAX_BATCH, ownAddress);
      if ((own.getInt(FEATURES) & FEATURES_OF_5_11) != FEATURES_OF_5_11) {
        throw new IOException("it needs Linux 5.11 or later");
      }
      check("io_uring_enter", calls.call(ENTER, ring, 0, 0, 0, 0, 0));
      check("ppoll", calls.call(numbers.ppoll(), 0, 0, ownAddress + TIMEOUT, 0, 0, 0));
      bell = open("eventfd2", numbers.eventfd(), 0, EFD_CLOEXEC_NONBLOCK);
      int length = Math.max(
          own.getInt(SQ_ARRAY) + MAX_BATCH * Integer.BYTES,
          own.getInt(CQ_RESULTS) + own.getInt(CQ_ENTRIES) * RESULT_BYTES);
      queues = map(ring, 0, length);
      requests = map(ring, REQUESTS_OFFSET, MAX_BATCH * REQUEST_BYTES);
    } catch (IOException | RuntimeException | Error e) {
      close();
      throw e;
    }
    own.putInt(POLL_RING, ring).putShort(POLL_RING + 4, POLLIN);
    own.putInt(POLL_BELL, bell).putShort(POLL_BELL + 4, POLLIN).putLong(ONE, 1);
    for (int index = 0; index < MAX_BATCH; index++) {
      queues.putInt(own.getInt(SQ_ARRAY) + index * Integer.BYTES, index);
    }
  }

  /**
   * The kernel gives a request that would block to a helper thread, and by default has four of those for each
   * processor. One stuck file could occupy them all, so this allows twice the default depth. Before Linux 5.15 the call
   * fails, and the kernel's default stays.
   */
  void allowHelpers() {
    own.putInt(LIMITS, HELPERS);
    calls.call(REGISTER, ring, REGISTER_MAX_WORKERS, ownAddress + LIMITS, 2, 0, 0);
  }

  private int open(String name, int call, long first, long second) throws IOException {
    int descriptor = (int) check(name, calls.call(call, first, second, 0, 0, 0, 0));
    descriptors.add(descriptor);
    return descriptor;
  }

  /** Maps a part of a ring, or with -1 memory that costs nothing until it is touched. */
  private ByteBuffer map(int descriptor, long offset, int length) throws IOException {
    int flags = descriptor < 0 ? MAP_PRIVATE_ANONYMOUS : MAP_SHARED_POPULATE;
    long address = check(
        "mmap", calls.call(numbers.mmap(), 0, length, PROT_READ_WRITE, flags, descriptor, offset));
    ByteBuffer mapping = calls.wrap(address, length).order(ByteOrder.nativeOrder());
    mappings.add(mapping);
    return mapping;
  }

  private static long check(String call, long result) throws IOException {
    if (result >= 0) {
      return result;
    }
    String remedy = switch ((int) -result) {
      case ErrnoException.EPERM, ErrnoException.ENOSYS ->
        call.startsWith("io_uring")
            ? "allow io_uring_setup and io_uring_enter in the seccomp profile, and check kernel.io_uring_disabled"
            : "allow " + call + " in the seccomp profile";
      default -> "check ulimit -n and ulimit -l";
    };
    throw new IOException(new ErrnoException(call, (int) -result).getMessage() + "; " + remedy);
  }

  @Override
  public void prepare(
      int slot, NativeIo.File file, boolean write, long[] vector, int pieces, long position) {
    Objects.checkIndex(pieces - 1, maxPieces);
    int at = (tail & (MAX_BATCH - 1)) * REQUEST_BYTES;
    requests.putInt(at + 4, ((UringIo.Descriptor) file).descriptor);
    requests.putLong(at + 8, position).putLong(at + 32, slot);
    if (pieces == 1) {
      requests.put(at, write ? WRITE : READ);
      requests.putLong(at + 16, vector[0]).putInt(at + 24, (int) vector[1]);
    } else {
      int copy = VECTORS + slot * maxPieces * VECTOR_BYTES;
      for (int index = 0; index < 2 * pieces; index++) {
        own.putLong(copy + index * Long.BYTES, vector[index]);
      }
      requests.put(at, write ? WRITEV : READV);
      requests.putLong(at + 16, ownAddress + copy).putInt(at + 24, pieces);
    }
    tail++;
    queued++;
  }

  @Override
  public int submit() {
    INTS.setRelease(
        queues, own.getInt(SQ_TAIL), tail); // Pairs with the kernel's read of the requests.
    while (queued > 0) {
      long taken = calls.call(ENTER, ring, queued, 0, 0, 0, 0);
      if (taken > 0) {
        queued -= (int) taken;
      } else if (taken != -ErrnoException.EINTR) {
        break;
      }
    }
    // The kernel reads the queue only in a call that submits, so the rest can be taken back.
    int refused = queued;
    queued = 0;
    tail -= refused;
    INTS.setRelease(queues, own.getInt(SQ_TAIL), tail);
    return refused;
  }

  @Override
  public long poll() {
    int head = queues.getInt(own.getInt(CQ_HEAD));
    // Pairs with the kernel's write of the tail, which follows the result and the transfer's bytes.
    if (head == (int) INTS.getAcquire(queues, own.getInt(CQ_TAIL))) {
      return NativeIo.NONE;
    }
    int at = own.getInt(CQ_RESULTS) + (head & (own.getInt(CQ_ENTRIES) - 1)) * RESULT_BYTES;
    long ended = queues.getLong(at) << Integer.SIZE | Integer.toUnsignedLong(queues.getInt(at + 8));
    INTS.setRelease(
        queues, own.getInt(CQ_HEAD), head + 1); // The kernel may now reuse the result's place.
    return ended;
  }

  @Override
  public void await(long nanos) {
    own.putLong(TIMEOUT + 8, nanos); // The kernel counts it down in place.
    long ready =
        calls.call(numbers.ppoll(), ownAddress + POLL_RING, 2, ownAddress + TIMEOUT, 0, 0, 0);
    if (ready > 0 && own.getShort(POLL_BELL + 6) != 0) {
      calls.call(numbers.read(), bell, ownAddress + RUNG, Long.BYTES, 0, 0, 0);
    }
  }

  /** It excludes a close, after which the bell's number may be another file's. */
  @Override
  public synchronized void wake() {
    if (!descriptors.isEmpty()) {
      calls.call(numbers.write(), bell, ownAddress + ONE, Long.BYTES, 0, 0, 0);
    }
  }

  @Override
  public synchronized void close() {
    for (ByteBuffer mapping : mappings) {
      calls.call(numbers.munmap(), calls.addressOf(mapping), mapping.capacity(), 0, 0, 0, 0);
    }
    for (int descriptor : descriptors) {
      calls.call(numbers.close(), descriptor, 0, 0, 0, 0, 0);
    }
    mappings.clear();
    descriptors.clear();
  }
}
