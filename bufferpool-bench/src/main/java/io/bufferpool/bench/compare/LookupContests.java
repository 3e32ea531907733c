package io.bufferpool.bench.compare;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The contests between ways in which an engine looks things up in a large resident file. The first
 * arm of each is the base of its ratios.
 */
final class LookupContests {
  private LookupContests() {}

  /** Peeks in batches that are preloaded, beside plain peeks and the mapping. */
  static List<Arm> preloaded(Stage stage) throws IOException {
    IntFunction<long[]> input = round -> Positions.uniform(round, stage.accesses, 0, stage.pages);
    MappedFile mapped = stage.keep(new MappedFile(stage.file(stage.pages)));
    return List.of(
        Arm.reading("preloaded", input, largePool(stage)::readPreloaded),
        Arm.reading("unbatched", input, largePool(stage)::read),
        Arm.reading("mapped", input, Stage.load(mapped, stage.pages)::read));
  }

  /**
   * Shared reads with one cursor, and with a new one for each. The arms share a pool, so each draws
   * positions of its own, or the second would find the first one's in the processor's cache.
   */
  static List<Arm> newCursor(Stage stage) throws IOException {
    PoolCache pool = largePool(stage);
    IntFunction<long[]> input = seed -> Positions.uniform(seed, stage.accesses, 0, stage.pages);
    return List.of(
        Arm.reading("reused_cursor", round -> input.apply(2 * round), pool::readShared),
        Arm.reading("new_cursor", round -> input.apply(2 * round + 1), pool::readWithNewCursors));
  }

  /** Searches from the root of a {@link TreeFile} to a leaf. */
  static List<Arm> descent(Stage stage) throws IOException {
    TreeFile tree = new TreeFile(stage.pages);
    int frames = Stage.framesFor(tree.pages());
    Map<String, PageCache> caches = stage.caches(frames, tree::create);
    caches.put("caffeine", stage.keep(new CaffeineCache(stage.file(tree::create), frames)));
    caches.put("mapped", stage.keep(new MappedFile(stage.file(tree::create))));
    IntFunction<long[]> input = round -> tree.randomKeys(round, stage.accesses / TreeFile.LEVELS);
    long[] firstLongs = Positions.firstLongs(tree.pages());
    List<Arm> arms = new ArrayList<>();
    for (Map.Entry<String, PageCache> entry : caches.entrySet()) {
      PageCache cache = entry.getValue();
      for (int pass = 0; pass < Stage.LOADING_PASSES; pass++) {
        cache.read(firstLongs);
      }
      // The right rows, times the step, add up to the keys.
      arms.add(Arm.reading(entry.getKey(), input, keys -> cache.descend(keys) * TreeFile.KEY_STEP));
    }
    return arms;
  }

  private static PoolCache largePool(Stage stage) throws IOException {
    return Stage.load(
        stage.pool(Stage.framesFor(stage.pages), stage.pages, builder -> builder), stage.pages);
  }
}
