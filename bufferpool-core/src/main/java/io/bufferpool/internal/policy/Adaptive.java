package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * HOT and COOL frames with a count of 0 to 3, a memory of how often pages were used, and a COOL share that adapts. It descends from LIRS, CLOCK-Pro and TinyLFU, and weighs the cost of a write as WATT does.
 *
 * <ul>
 *   <li>A page's <em>worth</em> is its recent uses, as far as misses and the hands have seen them, and more if it is dirty or was evicted lately.
 *   <li>A new page is COOL. It asks for room among the HOT if it is hit before the victim hand comes round, was evicted lately, or has been used often.
 *   <li>Each request moves the cooling hand past up to two HOT frames, lowering their counts. One with a count of 0 gives way if it is worth less. A clean one also does so the second time that it is found unused, or if it is worth far less.
 *   <li>A page that comes back just after its eviction shows which side was too small: the COOL if it had never been HOT, and the HOT if it had.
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

  /** A HOT frame that the cooling hand has found unused, and kept for its worth. */
  private static final int SPARED = HOT | DEMOTED;

  /** A page has come back just after its eviction if fewer than this part of the frames were evicted meanwhile. */
  private static final int MARGIN_DIVISOR = 25;

  /** A twentieth of the frames is COOL at the start, and a fiftieth is the least COOL share. */
  private static final int FIRST_COOL_DIVISOR = 20;

  private static final int MIN_COOL_DIVISOR = 50;

  /** Hits on the last fortieth of the frames to be loaded are forgotten. More would lose the newest pages of a hot set to a scan. */
  private static final int FRESH_DIVISOR = 40;

  /** Each returning page moves the COOL share by this many frames. With one, a new working set waits too long for room. */
  private static final int SHARE_STEP = 2;

  /** A small pool keeps up to this many frames COOL, so that cleaning ahead has room to work. */
  private static final int SMALL_POOL_COOL = 64;

  /** Each victim whose write costs a force raises the COOL share by a step, up to a quarter of the frames and no more than this. */
  private static final int BATCHING_COOL = 256;

  private static final int BATCHING_STEP = 16;

  private static final int LOOKS_PER_REQUEST = 2;

  // In uses: what counts as often, what is far less, and what a write is worth.
  private static final int OFTEN = 3;
  private static final int FAR = 3;
  private static final int DIRTY_WORTH = 5;

  /** The worth of a request that only lowers counts, and that no frame with a count of 0 can resist. */
  private static final int SHRINKING = Integer.MAX_VALUE;

  /** A ghost's note is this bit above the time, which is coarse enough to wrap seldom. */
  private static final int WAS_DEMOTED = 1 << 15;

  private static final int TIME = WAS_DEMOTED - 1;

  private final Hand victimHand;
  private final Hand coolingHand;
  private final FreshWindow fresh;
  private final Marks marks;
  private final PaddedCount coolEvictions = new PaddedCount();
  private final PaddedCount demotedEvictions = new PaddedCount();
  private final AtomicInteger coolTarget = new AtomicInteger();
  private volatile Sized sized;

  /** All that follows the number of frames. */
  private record Sized(
      int frames,
      int minCool,
      int maxCool,
      int firstHot,
      int margin,
      int timeUnit,
      GhostTable ghosts,
      UseCounts uses) {
    static Sized of(int frames, @Nullable Sized before) {
      int floor = Math.max(2, Math.min(frames / FIRST_COOL_DIVISOR, SMALL_POOL_COOL));
      int minCool = Math.min(frames, Math.max(floor, frames / MIN_COOL_DIVISOR));
      // The tables outlast a small step, so that frequent ones do not keep wiping them.
      Sized kept =
          before != null && Integer.highestOneBit(before.frames) == Integer.highestOneBit(frames)
              ? before
              : null;
      return new Sized(
          frames,
          minCool,
          Math.max(minCool, frames - frames / 4),
          Math.min(frames - minCool, frames - frames / FIRST_COOL_DIVISOR),
          Math.max(2, frames / MARGIN_DIVISOR),
          Math.max(1, frames / 1024),
          kept != null ? kept.ghosts : new GhostTable(frames / 2),
          kept != null ? kept.uses : new UseCounts(frames));
    }

    int clampCool(long target) {
      return (int) Math.max(minCool, Math.min(maxCool, target));
    }
  }

  Adaptive(Hand hand) {
    victimHand = hand;
    marks = hand.marks();
    coolingHand = hand.another();
    fresh = new FreshWindow(hand);
    sized = Sized.of(hand.frames(), null);
    resize(hand.frames());
  }

  @Override
  public void resize(int frames) {
    Sized before = sized;
    Sized after = Sized.of(frames, before);
    victimHand.resize(frames);
    coolingHand.resize(frames);
    fresh.resize(Math.max(frames / FRESH_DIVISOR, Math.min(32, frames / 4)));
    coolTarget.set(after.clampCool((long) coolTarget.get() * frames / before.frames()));
    sized = after;
  }

  @Override
  public int admit(long key, Sweep sweep) {
    Sized now = sized;
    boolean filling = victimHand.steps() <= now.frames();
    if (filling) {
      forgetFreshHits(sweep);
    }
    int uses = now.uses().add(key);
    int note = now.ghosts().take(key);
    if (note != GhostTable.NONE) {
      adapt(note);
    } else if (uses <= OFTEN) {
      // While the frames first fill there is nothing to protect, and a loop needs a part that
      // stays.
      return filling && marks.hot.count() < now.firstHot() ? HOT : 0;
    }
    // The extra use wins a tie, so that a new working set need not wait for the old one to fade.
    return makeRoom(sweep, note != GhostTable.NONE ? uses + 1 : uses) ? HOT + ONE_HIT : 0;
  }

  @Override
  public void returnedElsewhere(long key) {
    int note = sized.ghosts().take(key);
    if (note != GhostTable.NONE) {
      adapt(note);
    }
  }

  private void adapt(int note) {
    Sized now = sized;
    boolean demoted = (note & WAS_DEMOTED) != 0;
    long since = (evictions(demoted).get() / now.timeUnit() - note) & TIME;
    if (since * now.timeUnit() < now.margin()) {
      coolTarget.set(now.clampCool(coolTarget.get() + (demoted ? -SHARE_STEP : SHARE_STEP)));
    }
  }

  @Override
  public void needsBatches() {
    Sized now = sized;
    int most = Math.min(now.frames() / 4, BATCHING_COOL);
    int target = coolTarget.get();
    if (target < most) {
      coolTarget.set(now.clampCool(Math.min(most, target + BATCHING_STEP)));
    }
  }

  @Override
  public int hit(int frame, int usage) {
    return usage >= SATURATED ? usage : usage + ONE_HIT;
  }

  @Override
  public int aged(int usage) {
    return usage - ONE_HIT;
  }

  @Override
  public boolean isFresh(int frame, int usage) {
    return usage == 0 && fresh.contains(frame);
  }

  @Override
  public int victim(Sweep sweep) {
    int keptForVictim = sweep.remaining() / 2;
    for (boolean tooHot = marks.coolBeyond(coolTarget.get(), sized.frames()) < 0;
        tooHot && sweep.remaining() > keptForVictim; ) {
      tooHot = !coolOne(sweep, SHRINKING, keptForVictim);
    }
    while (sweep.remaining() > 0) {
      int frame = sweep.advance(victimHand, Marks.Kind.COOL);
      forgetFreshHits(sweep);
      int usage = sweep.inspect(frame);
      if (usage == Sweep.SKIP || (usage & HOT) != 0) {
        continue;
      }
      boolean wasHit = usage >= ONE_HIT;
      int uses =
          wasHit ? sized.uses().add(sweep.key()) : usage == 0 ? sized.uses().get(sweep.key()) : 0;
      if (!wasHit && uses < OFTEN) {
        return frame;
      }
      int spent = usage & DEMOTED;
      int worth = worth(uses, sweep);
      if (sweep.update(spent)) {
        boolean room = makeRoom(sweep, worth);
        if ((room || !wasHit) && sweep.inspect(frame) == spent) {
          if (!room) {
            return frame;
          }
          sweep.update(HOT);
        }
      }
    }
    return NONE;
  }

  private static int worth(int uses, Sweep sweep) {
    return uses + (sweep.isDirty() ? DIRTY_WORTH : 0);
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

  private boolean makeRoom(Sweep sweep, int worth) {
    boolean room = marks.coolBeyond(coolTarget.get(), sized.frames()) > 0;
    for (int look = 0; !room && look < LOOKS_PER_REQUEST; look++) {
      room = coolOne(sweep, worth, 1);
    }
    return room;
  }

  /** Ages the next HOT frame, and tells whether it gave way to a page of some worth. */
  private boolean coolOne(Sweep sweep, int worth, int keep) {
    while (sweep.remaining() > keep) {
      int usage = sweep.inspect(sweep.advance(coolingHand, Marks.Kind.HOT));
      if (usage != Sweep.SKIP && (usage & HOT) != 0) {
        return age(sweep, usage, worth);
      }
    }
    return false;
  }

  /** Weighs the HOT frame last inspected against a request. A clean page's past spares it only once, or an old working set would linger. */
  private boolean age(Sweep sweep, int usage, int worth) {
    int own = worth(sized.uses().get(sweep.key()), sweep);
    boolean clean = !sweep.isDirty();
    if (usage < ONE_HIT
        ? own < worth || (clean && usage == SPARED)
        : clean && worth != SHRINKING && own + FAR < worth) {
      return sweep.update(DEMOTED);
    }
    if (usage < ONE_HIT) {
      sweep.update(SPARED);
    } else if (sweep.update((usage - ONE_HIT) & ~DEMOTED)) {
      sized.uses().add(sweep.key());
    }
    return false;
  }

  @Override
  public void evicted(long key, int usage) {
    Sized now = sized;
    boolean demoted = (usage & (HOT | DEMOTED)) != 0;
    int time = (int) (evictions(demoted).add(1) / now.timeUnit()) & TIME;
    now.ghosts().put(key, demoted ? WAS_DEMOTED | time : time);
  }

  @Override
  public void expect(long key) {
    Sized now = sized;
    // Dated long ago, because it says nothing of this partition's shares.
    now.ghosts().put(key, (int) (coolEvictions.get() / now.timeUnit() + TIME / 2) & TIME);
  }

  private PaddedCount evictions(boolean demoted) {
    return demoted ? demotedEvictions : coolEvictions;
  }

  @Override
  public void usageChanged(int frame, int from, int to) {
    if (((from ^ to) & HOT) != 0) {
      marks.hot.flip(frame, (to & HOT) != 0);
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
}
