package io.bufferpool.guest;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** The suite's own x86-64 system calls, so that no answer comes from the code under test. */
public final class Kernel {
  static final int MBIND = 237;
  static final int SET_MEMPOLICY = 238;
  static final int GET_MEMPOLICY = 239;
  static final int MOVE_PAGES = 279;

  private static final int PRCTL = 157;
  private static final int SCHED_SETAFFINITY = 203;
  private static final int SCHED_GETAFFINITY = 204;
  private static final long PR_SET_SECCOMP = 22;
  private static final long PR_SET_NO_NEW_PRIVS = 38;
  private static final long SECCOMP_MODE_FILTER = 2;
  private static final int LOAD_WORD = 0x20;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int RETURN = 0x06;
  private static final long GIVE_EPERM = 0x0005_0001;
  private static final long ALLOW = 0x7fff_0000;
  private static final int BASE_PAGE = 4096;

  private static final Function SYSCALL =
      Function.getFunction("c", "syscall", Function.THROW_LAST_ERROR);

  private Kernel() {}

  static long addressOf(ByteBuffer buffer) {
    return Pointer.nativeValue(Native.getDirectBufferPointer(buffer));
  }

  /** Returns the nodes of every base page in a range; a negative one is an errno. */
  static Set<Integer> nodesOf(long address, long length) {
    long first = address / BASE_PAGE;
    long[] pages = new long[(int) ((address + length - 1) / BASE_PAGE - first + 1)];
    Arrays.setAll(pages, i -> (first + i) * BASE_PAGE);
    return Arrays.stream(nodesOf(pages)).boxed().collect(Collectors.toSet());
  }

  static int[] nodesOf(long[] addresses) {
    int[] nodes = new int[addresses.length];
    call((long) MOVE_PAGES, 0L, (long) nodes.length, addresses, 0L, nodes, 0L);
    return nodes;
  }

  /** Returns the mask of the CPUs that the calling thread may run on. */
  static long affinity() {
    long[] mask = {0};
    call((long) SCHED_GETAFFINITY, 0L, 8L, mask);
    return mask[0];
  }

  /** Runs work on a new thread that is pinned to a CPU, and checks that it stayed pinned. */
  static <T> T onCpu(int cpu, Callable<T> work) throws Exception {
    FutureTask<T> task = new FutureTask<>(() -> {
      long[] mask = {1L << cpu};
      call((long) SCHED_SETAFFINITY, 0L, 8L, mask);
      T result = work.call();
      Expect.equal(1L << cpu, affinity(), "The caller's affinity");
      return result;
    });
    new Thread(task, "cpu-" + cpu).start();
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Exception cause) {
        throw cause;
      }
      throw (Error) e.getCause();
    }
  }

  /** Makes system calls give EPERM, on this thread and those that it starts, by seccomp. */
  public static void forbid(int... calls) {
    List<Long> filter = new ArrayList<>();
    // The call's number is the first word of seccomp_data.
    filter.add(instruction(LOAD_WORD, 0, 0));
    for (int call : calls) {
      filter.add(instruction(JUMP_IF_EQUAL, 1, call));
      filter.add(instruction(RETURN, 0, GIVE_EPERM));
    }
    filter.add(instruction(RETURN, 0, ALLOW));
    try (Memory code = new Memory(8L * filter.size())) {
      for (int i = 0; i < filter.size(); i++) {
        code.setLong(8L * i, filter.get(i));
      }
      long[] program = {filter.size(), Pointer.nativeValue(code)};
      call((long) PRCTL, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
      call((long) PRCTL, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0L, 0L);
    }
  }

  /** Packs a sock_filter: u16 code, u8 skip if true, u8 skip if false, u32 operand. */
  private static long instruction(int code, long skipIfFalse, long operand) {
    return code | skipIfFalse << 24 | operand << 32;
  }

  private static void call(Object... numberAndArguments) {
    SYSCALL.invokeLong(numberAndArguments);
  }
}
