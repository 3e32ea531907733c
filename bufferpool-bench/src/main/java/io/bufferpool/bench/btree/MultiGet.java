package io.bufferpool.bench.btree;

import io.bufferpool.PagedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks up many keys, a batch at a time. The keys of a batch go down the tree together, and the pages
 * of each level are preloaded, so that their waits for memory overlap.
 *
 * <p>Each key of a batch has a lane: a cursor that peeks at the page which the key has reached. A step
 * down validates that page twice, as a single get does. A key whose validation fails leaves the
 * batch, and is looked up alone.
 */
final class MultiGet implements AutoCloseable {
  static final int BATCH = 32;

  /** The lookup of one key, which starts again until it succeeds. */
  interface SingleGet {
    byte @Nullable [] get(long key) throws IOException;
  }

  private final PagedFile file;
  private final int valueBytes;

  /** It grows as lanes are needed, so a session that gets no batches pays for none. */
  private final List<Node> lanes = new ArrayList<>();

  /** The lanes that are still on their way down. The next two arrays are in the same order. */
  private final int[] descending = new int[BATCH];

  private final long[] children = new long[BATCH];
  private final int[] offsets = new int[BATCH];
  private final boolean[] answered = new boolean[BATCH];

  /** It peeks at a child while the lane's cursor stays on the parent. Then the two change places. */
  private Node spare;

  MultiGet(PagedFile file, int valueBytes) {
    this.file = file;
    this.valueBytes = valueBytes;
    this.spare = new Node(file.cursor());
    Arrays.fill(offsets, Node.LEVEL);
  }

  List<byte @Nullable []> getAll(long[] keys, SingleGet fallback) throws IOException {
    List<byte @Nullable []> values = Arrays.asList(new byte[keys.length][]);
    for (int start = 0, count; start < keys.length; start += count) {
      count = Math.min(BATCH, keys.length - start);
      startAtRoot(count);
      for (int left = count; left > 0; ) {
        left = stepDown(searchLevel(left, keys, start, values));
      }
      for (int lane = 0; lane < count; lane++) {
        if (!answered[lane]) {
          values.set(start + lane, fallback.get(keys[start + lane]));
        }
      }
    }
    return values;
  }

  private void startAtRoot(int count) throws IOException {
    for (int lane = 0; lane < count; lane++) {
      spare.page.peek(Node.ROOT); // It comes first, so that a closed session opens no cursor.
      if (lane == lanes.size()) {
        lanes.add(new Node(file.cursor()));
      }
      spare = lanes.set(lane, spare);
      descending[lane] = lane;
      answered[lane] = false;
    }
  }

  /**
   * Answers the keys that have reached a leaf, and notes the child that each of the others needs.
   * Returns how many go on down.
   */
  private int searchLevel(int count, long[] keys, int start, List<byte @Nullable []> values) {
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int lane = descending[index];
      Node node = lanes.get(lane);
      if (node.isLeaf()) {
        values.set(start + lane, copyOfValue(node, keys[start + lane]));
        answered[lane] = node.page.validate();
      } else {
        children[kept] = node.childFor(keys[start + lane]);
        if (node.page.validate()) { // Otherwise the child's number may be garbage.
          descending[kept++] = lane;
        }
      }
    }
    return kept;
  }

  private byte @Nullable [] copyOfValue(Node leaf, long key) {
    int slot = leaf.search(key);
    if (!leaf.holds(slot, key)) {
      return null;
    }
    byte[] value = new byte[valueBytes];
    leaf.copyValue(slot, value);
    return value;
  }

  /** Moves each lane to its child, and returns how many arrived unspoilt. */
  private int stepDown(int count) throws IOException {
    spare.page.preload(children, offsets, count);
    int kept = 0;
    for (int index = 0; index < count; index++) {
      int lane = descending[index];
      spare.page.peek(children[index]);
      if (lanes.get(lane).page.validate()) { // Otherwise the child may have split before the peek.
        spare = lanes.set(lane, spare);
        descending[kept++] = lane;
      }
    }
    return kept;
  }

  @Override
  public void close() {
    spare.page.close();
    lanes.forEach(lane -> lane.page.close());
  }
}
