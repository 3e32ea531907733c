package io.bufferpool.internal.policy;

/** PostgreSQL's rule: admit at 1; a hit adds 1 up to 5; the hand subtracts 1, and evicts at 0. */
final class ClockSweep implements Evictor {
  /** The usage that stands for a count of 0, chosen so that 5 is saturated. */
  private static final int ZERO = SATURATED - 5;

  private final Hand hand;

  ClockSweep(Hand hand) {
    this.hand = hand;
  }

  @Override
  public int admit(int frame, long key, Sweep sweep) {
    return ZERO + 1;
  }

  @Override
  public int hit(int frame, int usage) {
    return Math.min(usage + 1, SATURATED);
  }

  @Override
  public int victim(Sweep sweep) {
    while (sweep.remaining() > 0) {
      int frame = sweep.advance(hand, Marks.Kind.ANY);
      int usage = sweep.inspect(frame);
      if (usage == ZERO) {
        return frame;
      }
      if (usage != Sweep.SKIP) {
        sweep.update(usage - 1);
      }
    }
    return NONE;
  }

  @Override
  public void usageChanged(int frame, int from, int to) {
    // The rule keeps no totals.
  }

  @Override
  public String describe(int usage) {
    return "count=" + (usage - ZERO);
  }

  @Override
  public boolean isEvictable(int usage) {
    return usage == ZERO;
  }

  @Override
  public int usageOf(Standing standing) {
    return switch (standing) {
      case DOOMED, LEAVING -> ZERO;
      case AWAITED, UNPROVEN -> ZERO + 1;
      case FAVOURED -> ZERO + 2;
    };
  }

  @Override
  public void resize(int frames) {
    hand.resize(frames);
  }

  @Override
  public int aged(int usage) {
    return usage - 1;
  }
}
