package io.bufferpool.internal.table;

/**
 * Where readers of a biased page announce their holds, so that they
 * write to no line that other readers share. The idea is BRAVO's (Dice and Kogan, 2019).
 *
 * <p>A cursor has a row and a page has a column, so a writer looks at one slot in each row. Rows
 * belong to nodes, and a cache line of padding lies between any two.
 */
public final class ReaderSlots {
  /** Stands for no slot. */
  public static final int NONE = 0;

  private static final int COLUMNS = 16;
  private static final int PADDING = 8;
  private static final int STRIDE = COLUMNS + PADDING;

  private final long[] slots;
  private final int rowsPerNode;

  /** Makes the slots; {@code rowsPerNode} is a power of two. */
  public ReaderSlots(int nodes, int rowsPerNode) {
    this.rowsPerNode = rowsPerNode;
    this.slots = new long[PADDING + nodes * rowsPerNode * STRIDE];
  }

  /** Returns one of the rows of a node, given by its place in the topology. */
  public int row(int nodeIndex, int choice) {
    return PADDING + (nodeIndex * rowsPerNode + (choice & (rowsPerNode - 1))) * STRIDE;
  }

  /** Returns the row that has the same place among another node's rows. */
  public int sameRowOn(int nodeIndex, int row) {
    return row(nodeIndex, (row - PADDING) / STRIDE);
  }

  static int slotOf(int row, long page) {
    return row + column(page);
  }

  /** Takes a slot if it is free. The CAS pairs with the reads in {@link #isHeld}. */
  static boolean announce(long[] slots, int slot, long address) {
    return StateWord.compareAndSet(slots, slot, 0, address + 1);
  }

  /** Ends a hold. Pairs with {@link #isHeld}: the reader's reads come before a writer's writes. */
  static void withdraw(long[] slots, int slot) {
    StateWord.set(slots, slot, 0);
  }

  void withdraw(int slot) {
    withdraw(slots, slot);
  }

  /** Tells whether any slot but {@code except} announces the frame. */
  boolean isHeld(long page, long address, int except) {
    for (int slot = PADDING + column(page); slot < slots.length; slot += STRIDE) {
      if (StateWord.get(slots, slot) == address + 1 && slot != except) {
        return true;
      }
    }
    return false;
  }

  long[] words() {
    return slots;
  }

  private static int column(long page) {
    return (int) page & (COLUMNS - 1);
  }
}
