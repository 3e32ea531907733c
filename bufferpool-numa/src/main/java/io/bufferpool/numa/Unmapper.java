package io.bufferpool.numa;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Unmaps addresses once their buffer is unreachable. A {@code Cleaner} would need a thread, which would outlive the
 * last pool. So this borrows the JDK's finalizer thread: while any buffer is watched, one piece of garbage sweeps after
 * each collection and leaves another behind. Where finalization is off, the next pool's allocations sweep.
 */
final class Unmapper {
  private static final ReferenceQueue<ByteBuffer> UNREACHABLE = new ReferenceQueue<>();
  private static final Map<Reference<ByteBuffer>, Runnable> WATCHED = new ConcurrentHashMap<>();
  private static final AtomicBoolean ARMED = new AtomicBoolean();

  private Unmapper() {}

  /** Runs an action once a buffer is unreachable. The action must not refer to the buffer. */
  static void watch(ByteBuffer buffer, Runnable unmap) {
    WATCHED.put(new PhantomReference<>(buffer, UNREACHABLE), unmap);
    sweep();
  }

  @SuppressWarnings(
      "ReachabilityFenceUsage") // The fence only keeps the compiler from dropping the object.
  private static void sweep() {
    for (Reference<?> gone = UNREACHABLE.poll(); gone != null; gone = UNREACHABLE.poll()) {
      Objects.requireNonNull(WATCHED.remove(gone)).run();
    }
    if (!WATCHED.isEmpty() && ARMED.compareAndSet(false, true)) {
      Reference.reachabilityFence(new Garbage());
    }
  }

  private static final class Garbage {
    @Override
    @SuppressWarnings({"deprecation", "removal", "Finalize"})
    protected void finalize() {
      ARMED.set(false);
      sweep();
    }
  }
}
