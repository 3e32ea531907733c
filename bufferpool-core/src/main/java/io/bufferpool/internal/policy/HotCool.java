package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;

/**
 * One bit for each frame. A cooling hand keeps a third of the frames COOL, and the victim hand
 * takes the first COOL one. With a single hand, a scan would cool the hot set as fast as it went.
 */
final class HotCool implements Evictor {
  private static final int COOL = PROMPT;
  private static final int HOT = SATURATED;

  /** One admission in this many enters HOT, or stale HOT pages would lock a new working set out. */
  private static final int HOT_ADMISSION_PERIOD = 64;

  private final Hand victimHand;
  private final Hand coolingHand;
  private volatile int minCool;

  /** A hit this close behind the victim hand is a scan's second touch, and no reuse. */
  private volatile int freshWindow;

  private final Marks marks;
  private final PaddedCount admissions = new PaddedCount();

  HotCool(Hand hand) {

    victimHand = hand;
    marks = hand.marks();
    coolingHand = hand.another();
    resize(hand.frames());
  }

  @Override
  public void resize(int frames) {
    victimHand.resize(frames);
    coolingHand.resize(frames);
    minCool = Math.max(1, frames / 3);
    freshWindow = Math.min(32, frames / 4);
  }

  @Override
  public int aged(int usage) {
    return COOL;
  }

  @Override
  public int admit(int frame, long key, Sweep sweep) {
    return admissions.add(1) % HOT_ADMISSION_PERIOD == 0 ? HOT : COOL;
  }

  @Override
  public int hit(int frame, int usage) {
    return isFresh(frame, usage) ? usage : HOT;
  }

  @Override
  public boolean isFresh(int frame, int usage) {
    return victimHand.justPassed(frame, freshWindow);
  }

  @Override
  public int victim(Sweep sweep) {
    int keptForVictim = sweep.remaining() / 2;
    while (marks.coolBeyond(minCool, victimHand.frames()) < 0
        && sweep.remaining() > keptForVictim) {
      if (sweep.inspect(sweep.advance(coolingHand, Marks.Kind.HOT)) == HOT) {
        sweep.update(COOL);
      }
    }
    while (sweep.remaining() > 0) {
      int frame = sweep.advance(victimHand, Marks.Kind.COOL);
      if (sweep.inspect(frame) == COOL) {
        return frame;
      }
    }
    return NONE;
  }

  @Override
  public void usageChanged(int frame, int from, int to) {
    if ((from == HOT) != (to == HOT)) {
      marks.hot.flip(frame, to == HOT);
    }
  }

  @Override
  public String describe(int usage) {
    return usage == HOT ? "HOT" : "COOL";
  }

  @Override
  public boolean isEvictable(int usage) {
    return usage == COOL;
  }

  @Override
  public int usageOf(Standing standing) {
    return standing == Standing.FAVOURED || standing == Standing.AWAITED ? HOT : COOL;
  }
}
