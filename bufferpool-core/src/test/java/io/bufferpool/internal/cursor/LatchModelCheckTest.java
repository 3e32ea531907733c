package io.bufferpool.internal.cursor;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import io.bufferpool.internal.cursor.PooledCounters.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Explores the interleavings of real cursors on a real pool's table, latches and reader slots. Whatever evicts a page
 * or moves its entry, every kind of access must behave as one to an atomic counter. The checker runs one thread at a
 * time, so it cannot find a missing fence.
 */
@Tag("slow")
class LatchModelCheckTest {
  /** These classes run as single steps, so that the checker spends its switches on the protocols. None waits here. */
  private static final Pattern UNEXPLORED = Pattern.compile("io\\.bufferpool\\.internal\\."
      + "((stats|memory|policy|io)\\..*"
      + "|evict\\.(FrameAllocator|FrameSearch|Partitions?|Reclaimers)"
      + "|cursor\\.Observer|file\\.Hooks|support\\.(Deadline|Stack)|table\\.(FlatBudget|PageSet))");

  /** The behaviour that the operations must have. */
  public static class AtomicCounters {
    private final long[] counts = new long[Page.values().length];

    public long increment(Page page) {
      return ++counts[page.ordinal()];
    }

    public long upgradeAndIncrement(Page page) {
      return increment(page);
    }

    public long peekAndIncrement(Page page) {
      return increment(page);
    }

    public long readShared(Page page) {
      return counts[page.ordinal()];
    }

    public long readOptimistically(Page page) {
      return readShared(page);
    }

    public void prepare(Page page) {}

    public void evict(Page page) {}

    public void grow(Page page) {}
  }

  @Test
  void everyInterleavingActsOnAtomicCounters() {
    ModelCheckingOptions options = options();
    race(options, Page.COLD, "readShared", "increment");
    race(options, Page.COLD, "readShared", "evict");
    race(options, Page.COLD, "readOptimistically", "increment");
    race(options, Page.COLD, "readOptimistically", "evict readShared");
    race(options, Page.COLD, "upgradeAndIncrement", "upgradeAndIncrement");
    race(options, Page.COLD, "increment increment", "readShared");
    race(options, Page.COLD, "evict increment", "increment");
    race(options, Page.DIRTY, "readOptimistically", "increment");
    race(options, Page.DIRTY, "peekAndIncrement", "increment");
    race(options, Page.DIRTY, "increment", "grow");
    race(options, Page.BIASED, "readShared", "evict");
    race(options, Page.BIASED, "readShared", "increment");
    race(options, Page.BIASED_DIRTY, "readShared", "increment");
    race(options, Page.BIASED_DIRTY, "upgradeAndIncrement", "readShared");
    race(options, Page.CHUNKED, "readOptimistically", "evict increment");
    options.check(PooledCounters.class);
  }

  private static ModelCheckingOptions options() {
    Map<String, Boolean> unexplored = new ConcurrentHashMap<>(); // The checker asks at every call.
    return new ModelCheckingOptions()
        .sequentialSpecification(AtomicCounters.class)
        .iterations(Integer.getInteger("bufferpool.lincheck.scenarios", 0))
        .invocationsPerIteration(Integer.getInteger("bufferpool.lincheck.interleavings", 300))
        .actorsBefore(1)
        .threads(2)
        .actorsPerThread(2)
        .actorsAfter(1)
        .loopBound(1000)
        .minimizeFailedScenario(false)
        .addGuarantee(forClasses((String name) ->
                unexplored.computeIfAbsent(name, key -> UNEXPLORED.matcher(key).matches()))
            .allMethods()
            .ignore())
        .addGuarantee(forClasses(PooledCounters.class.getName())
            .methods("prepare", "reuseFrame")
            .ignore())
        .addGuarantee(forClasses("io.bufferpool.internal.file.CachedFile")
            .methods("count", "countAt", "countHere", "recordSince")
            .ignore())
        .addGuarantee(forClasses("io.bufferpool.internal.table.Entries")
            .methods("newArray")
            .ignore());
  }

  /**
   * Adds a scenario in which two threads work on a page that is resident at first. Spaces separate each thread's
   * operations.
   */
  private static void race(ModelCheckingOptions options, Page page, String one, String other) {
    options.addCustomScenario(new ExecutionScenario(
        actors(page, "prepare"),
        List.of(actors(page, one), actors(page, other)),
        actors(page, "readShared"),
        null));
  }

  private static List<Actor> actors(Page page, String names) {
    List<Actor> actors = new ArrayList<>();
    for (String name : names.split(" ")) {
      try {
        actors.add(new Actor(PooledCounters.class.getMethod(name, Page.class), List.of(page)));
      } catch (NoSuchMethodException e) {
        throw new AssertionError(e);
      }
    }
    return actors;
  }
}
