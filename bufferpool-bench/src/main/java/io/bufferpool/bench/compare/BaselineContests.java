package io.bufferpool.bench.compare;

import io.bufferpool.bench.compare.HitContests.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The contests of this build, which is the base of the ratios, against another. Each has a {@link BuildLoader}. */
final class BaselineContests {
  private BaselineContests() {}

  static List<Arm> hits(Stage stage, Mode mode) throws IOException {
    List<Arm> arms = new ArrayList<>();
    for (Peer build : stage.builds) {
      PageCache cache = stage.open(build, Stage.framesFor(stage.pages), stage.pages);
      arms.add(mode.arm(
          build.name(),
          round -> Positions.uniform(round, stage.accesses, 0, stage.pages),
          Stage.load(cache, stage.pages)));
    }
    return arms;
  }

  /** As {@link IoContests#misses}. */
  static List<Arm> misses(Stage stage) throws IOException {
    List<Arm> arms = new ArrayList<>();
    for (Peer build : stage.builds) {
      PageCache cache = stage.open(build, stage.pages / IoContests.FILE_TO_POOL, stage.pages);
      arms.add(Arm.reading(build.name(), IoContests.missInput(stage), cache::read));
    }
    return arms;
  }
}
