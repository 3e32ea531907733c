package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * HOT and COOL frames with a count of 0 to 3, ghosts of evicted pages, and a COOL share that
 * adapts. It descends from LIRS and CLOCK-Pro.
 *
 * <ul>
 *   <li>A new page is COOL. If it is hit before the victim hand comes round, or comes back as a
 *       ghost, it asks for room among the HOT.
 *   <li>Each such request moves the cooling hand past one HOT frame. It lowers that frame's count,
 *       or demotes it at 0, and only then is there room. So HOT pages that are in use keep their
 *       place against a loop or a scan, and stale ones give way.
 *   <li>A page that comes back just after its eviction shows which side was too small: the COOL if
 *       it had never been HOT, and the HOT if it had.
 * </ul>
 *
 * <pre>
 * usage = | count (2 bits) | DEMOTED | HOT |
 * </pre>
 */
final class Adaptive implements Evictor {
  private static final int HOT = 1;
  private static final int DEMOTED = 2;
  private static final int ONE_HIT = 4;

  /** A twentieth of the frames is the least COOL share, and the measure of "just" throughout. */
  private static final int MARGIN_DIVISOR = 20;

  /** A ghost's note is this bit above the time, which is coarse enough to wrap seldom. */
  private static final int WAS_DEMOTED = 1 << 15;

  private static final int TIME = WAS_DEMOTED - 1;

  private final Hand victimHand;
  private final Hand coolingHand;
  private final GhostTable ghosts;
  private final int frames;
  private final int margin;
  private final int maxCool;
  private final int firstHot;
  private final int timeUnit;

  private final FreshWindow fresh;
  private final HotFrames hot;
  private final PaddedCount coolEvictions = new PaddedCount();
  private final PaddedCount demotedEvictions = new PaddedCount();
  private final AtomicInteger coolTarget;

  Adaptive(Hand hand) {
    victimHand = hand;
    hot = new HotFrames(hand);
    coolingHand = hand.another();
    frames = hand.frames();
    ghosts = new GhostTable(frames);
    margin = Math.min(frames, Math.max(2, frames / MARGIN_DIVISOR));
    maxCool = Math.max(margin, frames - frames / 4);
    firstHot = Math.min(frames - margin, frames - frames / 5);
    timeUnit = Math.max(1, frames / 1024);
    fresh = new FreshWindow(hand, hot);
    fresh.resize(Math.max(frames / MARGIN_DIVISOR, Math.min(32, frames / 4)));
    coolTarget = new AtomicInteger(margin);
  }

  @Override
  public int admit(long key, Sweep sweep) {
    boolean filling = victimHand.steps() <= frames;
    if (filling) {
      forgetFreshHits(sweep);
    }
    int note = ghosts.take(key);
    if (note == GhostTable.NONE) {
      // While the frames first fill there is nothing to protect, and a loop needs a part that
      // stays.
      return filling && hot.count() < firstHot ? HOT : 0;
    }
    adapt(note);
    return makeRoom(sweep) ? HOT + ONE_HIT : 0;
  }

  @Override
  public void returnedElsewhere(long key) {
    int note = ghosts.take(key);
    if (note != GhostTable.NONE) {
      adapt(note);
    }
  }

  private void adapt(int note) {
    boolean demoted = (note & WAS_DEMOTED) != 0;
    long since = (evictions(demoted).get() / timeUnit - note) & TIME;
    if (since * timeUnit < margin) {
      coolTarget.updateAndGet(
          target -> Math.max(margin, Math.min(maxCool, target + (demoted ? -1 : 1))));
    }
  }

  @Override
  public int hit(int frame, int usage) {

    return usage >= SATURATED ? usage : usage + ONE_HIT;
  }

  @Override
  public boolean isFresh(int frame, int usage) {
    return usage == 0 && fresh.contains(frame);
  }

  @Override
  public int victim(Sweep sweep) {
    int keptForVictim = sweep.remaining() / 2;
    boolean tooHot = hot.count() > frames - coolTarget.get();
    while (tooHot && sweep.remaining() > keptForVictim) {
      tooHot = !coolOne(sweep, keptForVictim);
    }
    while (sweep.remaining() > 0) {
      int frame = sweep.advanceTo(victimHand, hot, false);
      forgetFreshHits(sweep);
      int usage = sweep.inspect(frame);
      if (usage == Sweep.SKIP || (usage & HOT) != 0) {
        continue;
      }
      if (usage < ONE_HIT) {
        return frame;
      }
      int spent = usage & DEMOTED;
      if (sweep.update(spent) && makeRoom(sweep) && sweep.inspect(frame) == spent) {
        sweep.update(HOT);
      }
    }
    return NONE;
  }

  /** Leaves the sweep one look, for the frame under the hand. */
  private void forgetFreshHits(Sweep sweep) {
    for (int frame; sweep.remaining() > 1 && (frame = fresh.nextToLeave()) != NONE; ) {
      int usage = sweep.inspect(frame);
      if (usage >= ONE_HIT && (usage & (HOT | DEMOTED)) == 0) {
        sweep.update(0);
      }
    }
  }

  private boolean makeRoom(Sweep sweep) {
    return hot.count() < frames - coolTarget.get() || coolOne(sweep, 0);
  }

  /** Ages the next HOT frame, and tells whether that demoted it. */
  private boolean coolOne(Sweep sweep, int keep) {
    while (sweep.remaining() > keep) {
      int usage = sweep.inspect(sweep.advanceTo(coolingHand, hot, true));
      if (usage != Sweep.SKIP && (usage & HOT) != 0) {
        boolean spent = usage < ONE_HIT;
        return sweep.update(spent ? DEMOTED : usage - ONE_HIT) && spent;
      }
    }
    return false;
  }

  @Override
  public void evicted(long key, int usage) {
    boolean demoted = (usage & (HOT | DEMOTED)) != 0;
    int time = (int) (evictions(demoted).add(1) / timeUnit) & TIME;
    ghosts.put(key, demoted ? WAS_DEMOTED | time : time);
  }

  @Override
  public void expect(long key) {
    // Dated long ago, because it says nothing of this partition's shares.
    ghosts.put(key, (int) (coolEvictions.get() / timeUnit + TIME / 2) & TIME);
  }

  private PaddedCount evictions(boolean demoted) {
    return demoted ? demotedEvictions : coolEvictions;
  }

  @Override
  public void usageChanged(int frame, int from, int to) {
    if (((from ^ to) & HOT) != 0) {
      hot.flip(frame, (to & HOT) != 0);
    }
  }

  @Override
  public int usageOf(Standing standing) {
    return switch (standing) {
      case DOOMED, UNPROVEN -> 0;
      case AWAITED -> HOT;
      case FAVOURED -> HOT + SATURATED;
    };
  }

  @Override
  public boolean isEvictable(int usage) {
    return (usage & ~DEMOTED) == 0;
  }

  @Override
  public boolean isNearEviction(int usage) {
    return usage < ONE_HIT; // A HOT one can be demoted just ahead of the victim hand.
  }

  @Override
  public String describe(int usage) {
    String kind = (usage & HOT) != 0 ? "HOT" : (usage & DEMOTED) != 0 ? "DEMOTED" : "COOL";
    return kind + " count=" + usage / ONE_HIT;
  }

  @Override
  public void resize(int f) {
    victimHand.resize(f);
    coolingHand.resize(f);
  }

  @Override
  public int aged(int usage) {
    return usage - ONE_HIT;
  }
}
