package io.bufferpool.internal.write;

import java.util.ArrayList;
import java.util.List;

/**
 * The writes that are copied, and wait to go to the double-write file together. They may be of several files. Their
 * pages count as being written, so its thread sends them before it waits for anything. Used by one thread.
 */
final class StagedWrites {
  final List<PageWriter.Write> writes = new ArrayList<>();
  int pages;

  /** The pages that were written or staged since a checkpoint last paused. */
  int unpaid;
}
