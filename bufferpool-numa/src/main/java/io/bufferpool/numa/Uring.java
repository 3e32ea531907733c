package io.bufferpool.numa;

import io.bufferpool.internal.spi.NativeIo;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * One io_uring, for one file. The kernel shares two queues with the process: requests go in at the tail of the
 * submission queue, and results come out at the head of the completion queue. Neither can overflow, because each
 * has room for every slot.
 */
final class Uring implements NativeIo.Ring {
  private static final int SETUP = 425;
  private static final int ENTER = 426;
  private static final int ENTER_WAIT_WITH_TIMEOUT = 1 | 8;
  private static final int ONE_MAPPING_AND_TIMEOUTS = 1 | 1 << 8;
  private static final long REQUESTS_OFFSET = 0x1000_0000;
  private static final int PROT_READ_WRITE = 3;
  private static final int MAP_SHARED_POPULATE = 0x8001;
  private static final byte READV = 1;
  private static final byte WRITEV = 2;
  private static final byte READ = 22;
  private static final byte WRITE = 23;
  private static final int REQUEST_BYTES = 64;
  private static final int RESULT_BYTES = 16;
  private static final int VECTOR_BYTES = 16;

  // Offsets in struct io_uring_params.
  private static final int SQ_ENTRIES = 0;
  private static final int CQ_ENTRIES = 4;
  private static final int FEATURES = 20;
  private static final int SQ_TAIL = 44;
  private static final int SQ_ARRAY = 64;
  private static final int CQ_HEAD = 80;
  private static final int CQ_TAIL = 84;
  private static final int CQ_RESULTS = 100;

  // The memory of this class: those parameters, the argument of a wait, its timeout, and each
  // slot's vector.
  private static final int WAIT_ARGUMENT = 128;
  private static final int WAIT_ARGUMENT_BYTES = 24;
  private static final int TIMEOUT = 160;
  private static final int VECTORS = 192;
  private static final long WAIT_NANOS = 1_000_000;

  private static final VarHandle INTS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final IoCalls calls;
  private final UringIo.Numbers numbers;
  private final int ring;
  private final int file;
  private final int maxPieces;
  private final ByteBuffer own;
  private final long ownAddress;
  private final ByteBuffer queues;
  private final ByteBuffer requests;

  /** The tail of the submission queue, and how many requests before it the kernel has not been told of. */
  private int tail;

  private int queued;

  static Uring open(IoCalls calls, UringIo.Numbers numbers, int file, int slots, int maxPieces)
      throws IOException {
    ByteBuffer own = ByteBuffer.allocateDirect(VECTORS + slots * maxPieces * VECTOR_BYTES)
        .order(ByteOrder.nativeOrder());
    int ring =
        (int) check("io_uring_setup", calls.call(SETUP, slots, calls.addressOf(own), 0, 0, 0, 0));
    ByteBuffer queues = null;
    try {
      if ((own.getInt(FEATURES) & ONE_MAPPING_AND_TIMEOUTS) != ONE_MAPPING_AND_TIMEOUTS) {
        throw new IOException("it needs Linux 5.11 or later");
      }
      check("io_uring_enter", calls.call(ENTER, ring, 0, 0, 0, 0, 0));
      int length = Math.max(
          own.getInt(SQ_ARRAY) + own.getInt(SQ_ENTRIES) * Integer.BYTES,
          own.getInt(CQ_RESULTS) + own.getInt(CQ_ENTRIES) * RESULT_BYTES);
      queues = map(calls, numbers, ring, 0, length);
      ByteBuffer requests =
          map(calls, numbers, ring, REQUESTS_OFFSET, own.getInt(SQ_ENTRIES) * REQUEST_BYTES);
      return new Uring(calls, numbers, ring, file, maxPieces, own, queues, requests);
    } catch (IOException | RuntimeException | Error e) {
      if (queues != null) {
        calls.call(numbers.munmap(), calls.addressOf(queues), queues.capacity(), 0, 0, 0, 0);
      }
      calls.call(numbers.close(), ring, 0, 0, 0, 0, 0);
      throw e;
    }
  }

  private Uring(
      IoCalls calls,
      UringIo.Numbers numbers,
      int ring,
      int file,
      int maxPieces,
      ByteBuffer own,
      ByteBuffer queues,
      ByteBuffer requests) {
    this.calls = calls;
    this.numbers = numbers;
    this.ring = ring;
    this.file = file;
    this.maxPieces = maxPieces;
    this.own = own;
    this.ownAddress = calls.addressOf(own);
    this.queues = queues;
    this.requests = requests;
    own.putLong(WAIT_ARGUMENT + 16, ownAddress + TIMEOUT).putLong(TIMEOUT + 8, WAIT_NANOS);
    for (int index = 0; index < own.getInt(SQ_ENTRIES); index++) {
      queues.putInt(own.getInt(SQ_ARRAY) + index * Integer.BYTES, index);
    }
  }

  private static ByteBuffer map(
      IoCalls calls, UringIo.Numbers numbers, int ring, long offset, int length)
      throws IOException {
    long address = check(
        "mmap",
        calls.call(numbers.mmap(), 0, length, PROT_READ_WRITE, MAP_SHARED_POPULATE, ring, offset));
    return calls.wrap(address, length).order(ByteOrder.nativeOrder());
  }

  private static long check(String call, long result) throws IOException {
    if (result >= 0) {
      return result;
    }
    String remedy = switch ((int) -result) {
      case ErrnoException.EPERM, ErrnoException.ENOSYS ->
        "allow io_uring_setup and io_uring_enter in the seccomp profile, and check kernel.io_uring_disabled";
      default -> "check ulimit -n and ulimit -l";
    };
    throw new IOException(new ErrnoException(call, (int) -result).getMessage() + "; " + remedy);
  }

  @Override
  public void prepare(
      int slot, boolean write, long position, long[] addresses, int pieces, int pieceBytes) {
    Objects.checkIndex(pieces - 1, maxPieces);
    int at = (tail & (own.getInt(SQ_ENTRIES) - 1)) * REQUEST_BYTES;
    requests.putInt(at + 4, file).putLong(at + 8, position).putLong(at + 32, slot);
    if (pieces == 1) {
      requests
          .put(at, write ? WRITE : READ)
          .putLong(at + 16, addresses[0])
          .putInt(at + 24, pieceBytes);
    } else {
      int vector = VECTORS + slot * maxPieces * VECTOR_BYTES;
      for (int piece = 0; piece < pieces; piece++) {
        own.putLong(vector + piece * VECTOR_BYTES, addresses[piece])
            .putLong(vector + piece * VECTOR_BYTES + 8, pieceBytes);
      }
      requests
          .put(at, write ? WRITEV : READV)
          .putLong(at + 16, ownAddress + vector)
          .putInt(at + 24, pieces);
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

  /** After a close the descriptor may be another's, on which this call fails or merely waits. */
  @Override
  public void await() {
    try {
      calls.call(
          ENTER,
          ring,
          0,
          1,
          ENTER_WAIT_WITH_TIMEOUT,
          ownAddress + WAIT_ARGUMENT,
          WAIT_ARGUMENT_BYTES);
    } finally {
      Reference.reachabilityFence(own);
    }
  }

  @Override
  public void close() {
    calls.call(numbers.munmap(), calls.addressOf(queues), queues.capacity(), 0, 0, 0, 0);
    calls.call(numbers.munmap(), calls.addressOf(requests), requests.capacity(), 0, 0, 0, 0);
    calls.call(numbers.close(), ring, 0, 0, 0, 0, 0);
  }
}
