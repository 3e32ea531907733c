package io.bufferpool.bench.experiment;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.FileOptions;
import io.bufferpool.Placement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** One set of pool settings under comparison. */
record Arm(
    String name,
    boolean partitioned,
    Placement placement,
    Eviction eviction,
    int handBatch,
    boolean nodeCopies) {
  private static final int BATCH = 32;

  /** Returns every arm. Each differs from {@code local_first} in at most one setting. */
  static List<Arm> all() {
    List<Arm> arms = new ArrayList<>();
    arms.add(new Arm("one_partition", false, Placement.LOCAL_FIRST, Eviction.ADAPTIVE, 1, false));
    for (Placement placement : Placement.values()) {
      arms.add(new Arm(nameOf(placement), true, placement, Eviction.ADAPTIVE, 1, false));
    }
    for (Eviction eviction : Eviction.values()) {
      arms.add(new Arm(nameOf(eviction), true, Placement.LOCAL_FIRST, eviction, 1, false));
    }
    arms.add(new Arm("batched_hand", true, Placement.LOCAL_FIRST, Eviction.ADAPTIVE, BATCH, false));
    arms.add(new Arm("node_copies", true, Placement.LOCAL_FIRST, Eviction.ADAPTIVE, 1, true));
    return arms;
  }

  static String nameOf(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Tells whether this arm is there to show a placement, which one node cannot do. */
  boolean needsNodes() {
    return nodeCopies || name.equals(nameOf(placement));
  }

  /** Returns the options of the file, which no load writes. */
  FileOptions fileOptions() {
    return FileOptions.defaults().withReadOnly(true).withNodeCopies(nodeCopies);
  }

  BufferPool.Builder builder(int frames) {
    BufferPool.Builder builder = BufferPool.builder()
        .frames(frames)
        .placement(placement)
        .eviction(eviction)
        .handBatch(handBatch);
    return partitioned ? builder : builder.partitions(1);
  }
}
