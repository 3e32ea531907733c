package io.bufferpool.internal.table;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/**
 * Explores the interleavings of the production table, latches and reader slots. Two pages share a
 * chunk, and each is a counter kept in two words of a frame. Whatever evicts or moves them, every
 * kind of read must behave as a read of an atomic counter.
 */
@Param(name = "page", gen = IntGen.class, conf = "0:1")
public class LatchModelCheckTest {
  private static final int FRAMES = 12;
  private static final long GARBAGE = -1000;

  private final PageTable table = new PageTable(new FlatBudget(0, 0), 0);
  private final ReaderSlots slots = new ReaderSlots(1, 1);
  private final Latches latches = new Latches(table, slots);
  private final long[] memory = new long[2 * FRAMES];
  private final long[] disk = new long[2];
  private final AtomicInteger nextFrame = new AtomicInteger();

  /** The behaviour that the operations must have. */
  public static class AtomicCounters {
    private final long[] counts = new long[2];

    public long increment(int page) {
      return ++counts[page];
    }

    public long upgradeAndIncrement(int page) {
      return ++counts[page];
    }

    public long readShared(int page) {
      return counts[page];
    }

    public long readOptimistically(int page) {
      return counts[page];
    }

    public void evict(int page) {}
  }

  @Operation
  public long increment(@Param(name = "page") int page) {
    acquire(page, Access.EXCLUSIVE);
    return incrementAndRelease(page);
  }

  @Operation
  public long upgradeAndIncrement(@Param(name = "page") int page) {
    acquire(page, Access.SHARED);
    if (latches.tryUpgrade(page, table.state(page), 1, ReaderSlots.NONE)) {
      return incrementAndRelease(page);
    }
    latches.releaseShared(page);
    return increment(page);
  }

  @Operation
  public long readShared(@Param(name = "page") int page) {
    acquire(page, Access.SHARED);
    long value = read(table.address(page));
    latches.releaseShared(page);
    return value;
  }

  @Operation
  public long readOptimistically(@Param(name = "page") int page) {
    long stamp = latches.tryAcquire(page, Access.PEEK);
    long value = read(table.address(page));
    return PageState.isResident(stamp) && PageState.isUnchanged(stamp, table.state(page))
        ? value
        : readShared(page);
  }

  @Operation
  public void evict(@Param(name = "page") int page) {
    if (latches.trySeize(page, table.state(page))) {
      int frame = (int) table.address(page);
      disk[page] = read(frame);
      latches.remove(page);
      memory[frame] = GARBAGE;
    }
  }

  private long incrementAndRelease(int page) {
    int frame = (int) table.address(page);
    long value = ++memory[frame];
    memory[frame + 1] = value;
    latches.releaseExclusive(page, true, false);
    return value;
  }

  private long read(long address) {
    long first = memory[(int) address];
    return first == memory[(int) address + 1] ? first : GARBAGE;
  }

  private void acquire(int page, Access access) {
    while (!PageState.isResident(latches.tryAcquire(page, access))) {
      if (PageState.isAbsent(table.state(page)) && table.claim(page, 2)) {
        int frame = 2 * nextFrame.getAndIncrement();
        memory[frame] = disk[page];
        memory[frame + 1] = disk[page];
        table.install(page, frame, 0, false);
        if (access == Access.SHARED) {
          latches.releaseExclusive(page, false, true);
        }
        return;
      }
    }
  }

  @Test
  void everyInterleavingActsOnAtomicCounters() throws Exception {
    ModelCheckingOptions options = new ModelCheckingOptions()
        .sequentialSpecification(AtomicCounters.class)
        .iterations(Integer.getInteger("bufferpool.lincheck.scenarios", 3))
        .invocationsPerIteration(Integer.getInteger("bufferpool.lincheck.interleavings", 700))
        .actorsBefore(1)
        .threads(2)
        .actorsPerThread(2)
        .actorsAfter(1);
    race(options, List.of("readShared"), List.of("increment"));
    race(options, List.of("readShared"), List.of("evict"));
    race(options, List.of("readOptimistically"), List.of("increment"));
    race(options, List.of("readOptimistically"), List.of("evict", "readShared"));
    race(options, List.of("upgradeAndIncrement"), List.of("upgradeAndIncrement"));
    race(options, List.of("increment", "increment"), List.of("readShared"));
    race(options, List.of("evict", "increment"), List.of("increment"));
    options.check(LatchModelCheckTest.class);
  }

  /** Adds a scenario in which two threads work on a page that is resident at first. */
  private static void race(ModelCheckingOptions options, List<String> one, List<String> other) {
    options.addCustomScenario(new ExecutionScenario(
        actors(List.of("readOptimistically")),
        List.of(actors(one), actors(other)),
        actors(List.of("readShared")),
        null));
  }

  private static List<Actor> actors(List<String> names) {
    List<Actor> actors = new ArrayList<>();
    for (String name : names) {
      try {
        actors.add(new Actor(LatchModelCheckTest.class.getMethod(name, int.class), List.of(0)));
      } catch (NoSuchMethodException e) {
        throw new AssertionError(e);
      }
    }
    return actors;
  }
}
