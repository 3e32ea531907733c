package io.bufferpool.internal.table;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Finds chunks by their number, in a radix tree whose empty nodes are freed. Changes need the owner's lock. A lookup
 * needs none, and one that races with a change finds the old chunk, the new one or none.
 */
final class ChunkTree {
  private static final int FAN_OUT_SHIFT = 6;
  private static final int FAN_OUT = 1 << FAN_OUT_SHIFT;

  private volatile @Nullable Node root;

  /** Its children are chunks if its shift is 0, and nodes otherwise. */
  private static final class Node {
    final int shift;

    /** Atomic, so that a lookup which finds a child also sees the child's contents. */
    final AtomicReferenceArray<@Nullable Object> children = new AtomicReferenceArray<>(FAN_OUT);

    int count;

    Node(int shift) {
      this.shift = shift;
    }

    int branch(long number) {
      return (int) (number >>> shift) & (FAN_OUT - 1);
    }

    boolean covers(long number) {
      return (number >>> shift) < FAN_OUT;
    }

    void add(int branch, Object child) {
      children.set(branch, child);
      count++;
    }
  }

  long @Nullable [] get(long number) {
    Node top = root;
    Object found = top != null && top.covers(number) ? top : null;
    while (found instanceof Node node) {
      found = node.children.get(node.branch(number));
    }
    return (long[]) found;
  }

  void put(long number, long[] chunk) {
    Node node = Objects.requireNonNullElseGet(root, () -> new Node(0));
    while (!node.covers(number)) {
      Node taller = new Node(node.shift + FAN_OUT_SHIFT);
      if (node.count > 0) {
        taller.add(0, node);
      }
      node = taller;
    }
    root = node;
    while (node.shift > 0) {
      Node child = (Node) node.children.get(node.branch(number));
      if (child == null) {
        child = new Node(node.shift - FAN_OUT_SHIFT);
        node.add(node.branch(number), child);
      }
      node = child;
    }
    node.add(node.branch(number), chunk);
  }

  void remove(long number) {
    remove(Objects.requireNonNull(root), number);
  }

  /** Returns whether the node is left empty. */
  private static boolean remove(Node node, long number) {
    int branch = node.branch(number);
    if (!(node.children.get(branch) instanceof Node child) || remove(child, number)) {
      node.children.set(branch, null);
      node.count--;
    }
    return node.count == 0;
  }

  /** Returns the first number from {@code from} that has a chunk, or {@link PageTable#NONE}. */
  long next(long from) {
    Node top = root;
    return top != null && top.covers(from) ? next(top, 0, from) : PageTable.NONE;
  }

  private static long next(Node node, long first, long from) {
    for (int branch = from > first ? node.branch(from) : 0; branch < FAN_OUT; branch++) {
      Object child = node.children.get(branch);
      if (child != null) {
        long start = first + ((long) branch << node.shift);
        long found = child instanceof Node inner ? next(inner, start, from) : start;
        if (found != PageTable.NONE) {
          return found;
        }
      }
    }
    return PageTable.NONE;
  }
}
