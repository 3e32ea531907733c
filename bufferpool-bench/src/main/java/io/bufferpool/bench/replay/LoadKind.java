package io.bufferpool.bench.replay;

/** The kinds of synthetic load. {@link SyntheticLoad} gives each its shape. */
enum LoadKind {
  /** One table that is scanned again and again. */
  LOOP,
  /** Two loops of different lengths and speeds. */
  LOOP_PAIR,
  /** A loop whose accesses are mixed with skewed lookups. */
  LOOP_AND_LOOKUPS,
  /** A loop and skewed lookups that take turns in long bursts. */
  BURSTS,
  /** Lookups beside a scan of pages that never come back. */
  SCAN,
  /** Skewed lookups alone. */
  LOOKUPS,
  /** Uniform lookups in a working set that slides. */
  DRIFT,
  /** Lookups in a working set that is replaced now and then. */
  JUMP,
  /** Accesses that mostly repeat recent ones. */
  RECENT,
  /** Lookups that favour the newest pages of a growing table. */
  LATEST,
  /** Pages that are used twice, some time apart, beside skewed lookups. */
  QUEUE,
  /** Loops, lookups and recent accesses that follow one another. */
  PHASES,
  /** Skewed lookups, some of which write. */
  WRITES,
  /** A loop beside a working set that slides, with writes to both. */
  MIXED_WRITES
}
