package io.bufferpool.bench.experiment;

import io.bufferpool.FileOptions;
import io.bufferpool.Placement;

/** One arm under one load with one number of clients. It is run once in each round. */
record Trial(Load load, int clients, Arm arm) {
  /** A parallel scan needs pages on all nodes, which are either copied or else interleaved. */
  FileOptions fileOptions() {
    return load == Load.PARALLEL_SCAN && !arm.nodeCopies()
        ? arm.fileOptions().withPlacement(Placement.INTERLEAVED)
        : arm.fileOptions();
  }
}
