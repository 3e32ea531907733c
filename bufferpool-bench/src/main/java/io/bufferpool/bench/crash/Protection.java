package io.bufferpool.bench.crash;

/** How a {@link Ledger} guards against torn pages. */
enum Protection {
  /** Images in the log, with LSNs that only the engine knows of. */
  IMAGES,
  /** Images in the log, with the pool keeping each page's LSN. */
  LSN,
  /** A double-write file, and no images. */
  DOUBLE_WRITE
}
