package io.bufferpool.internal.policy;

import io.bufferpool.internal.support.PaddedCount;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the pages that are expected to yield the most hits for the time that they take up a frame. It descends from
 * LHD, and weighs the cost of a write as WATT does.
 *
 * <ul>
 *   <li>Each page has a {@link Note} of its uses, which outlasts its eviction as a ghost. {@link Yields} learns from
 *       all notes what a page with such a note is worth.
 *   <li>A frame has a <em>price</em>, which rises as COOL frames become scarce.
 *   <li>A new page is COOL. When the victim hand comes to it, it turns HOT if it is worth the price, and else goes.
 *   <li>Each new page pays for a review of a few HOT ones. One that is no longer worth the price turns COOL.
 * </ul>
 *
 * <pre>
 * usage = | hits since the last look (2 bits) | DOOMED | HOT |
 * </pre>
 */
final class Adaptive implements Evictor {
  private static final int HOT = 1;
  private static final int DOOMED = 2;
  private static final int ONE_HIT = 4;

  /** The price is one hit a turn when this part of the frames is COOL. So many are also COOL at the start. */
  private static final int COOL_DIVISOR = 36;

  private static final float HIGHEST_PRICE = 8;

  /** A HOT page may be worth this much less than the price, so that pages near it do not go to and fro. */
  private static final float HOT_ADVANTAGE = 1.1f;

  private static final float DIRTY_ADVANTAGE = 1.25f;

  /**
   * Each new page pays for so many reviews. One that finds hits pays for another, and one that cools its page for two.
   * So the reviews are quick while there is news, and slow while there is none.
   */
  private static final float REVIEWS_PER_PAGE = 0.5f;

  private static final int MOST_REVIEWS_PER_PAGE = 6;

  /** Reviews come in rounds of up to so many new pages, so that their cache misses overlap. */
  private static final int LONGEST_ROUND = 8;

  /** Hits on a page are forgotten until so many others have come in, since a scan's second touch is no reuse. */
  private static final int FRESH_PAGES = 32;

  private static final int RECENT = 2 * FRESH_PAGES;

  private static final int GHOSTS_PER_FRAME = 4;

  /** Each doubling of a page's uses lets its ghost stay this much longer. */
  private static final int GHOST_TICKS_PER_LEVEL = 4 * Note.TICKS_PER_TURN;

  private static final int LESSONS_PER_TURN = 8;
  private static final int LEAST_LESSON = 128;
  private static final float DOUBT_PER_FRAME = 0.01f;

  private final Hand hand;
  private final Marks marks;
  private final Yields yields = new Yields();
  private final PaddedCount admissions = new PaddedCount();
  private final int[] newFrames = new int[RECENT];
  private final long[] newKeys = new long[RECENT];
  private volatile Sized sized;

  // The threads that run rounds change these without a lock. A race loses a little time, or repeats
  // a review.
  private double ticks;
  private float debt;
  private int now;
  private int sinceLesson;
  private int lastReviewed;
  private int lastGhost;

  /**
   * All that follows the number of frames.
   *
   * @param stride how far each review is from the last. Neighbouring frames tend to be alike, so in the order of the
   *     ring the price would swing between runs of good pages and runs of poor ones.
   * @param round a power of two, as is {@code freshPages}
   */
  private record Sized(int frames, int stride, int round, int freshPages, GhostTable ghosts) {
    static Sized of(int frames, @Nullable Sized before) {
      int stride = (int) (frames * 0.618);
      while (!BigInteger.valueOf(stride).gcd(BigInteger.valueOf(frames)).equals(BigInteger.ONE)) {
        stride++;
      }
      return new Sized(
          frames,
          stride,
          Integer.highestOneBit(Math.max(1, Math.min(LONGEST_ROUND, frames / 512))),
          Integer.highestOneBit(Math.max(4, Math.min(FRESH_PAGES, frames / COOL_DIVISOR))),
          // The ghosts outlast a small step, so that frequent ones do not keep wiping them.
          before != null && Integer.highestOneBit(before.frames) == Integer.highestOneBit(frames)
              ? before.ghosts
              : new GhostTable(
                  (long) frames * GHOSTS_PER_FRAME,
                  Note.GHOST_BITS,
                  (note, now) ->
                      Note.age(note, now) - GHOST_TICKS_PER_LEVEL * Note.useLevel(note)));
    }

    int after(int frame) {
      int next = frame - (frames - stride);
      return next < 0 ? next + frames : next < frames ? next : 0;
    }
  }

  Adaptive(Hand hand) {
    this.hand = hand;
    marks = hand.marks();
    sized = Sized.of(hand.frames(), null);
    Arrays.fill(newFrames, Integer.MAX_VALUE);
    yields.learn(0, 1);
  }

  @Override
  public void resize(int frames) {
    hand.resize(frames);
    sized = Sized.of(frames, sized);
  }

  @Override
  public int admit(int frame, long key, Sweep sweep) {
    Sized size = sized;
    sweep.setNote(frame, Note.firstUse(now));
    long count = admissions.add(1);
    newFrames[(int) count & (RECENT - 1)] = frame;
    newKeys[(int) count & (RECENT - 1)] = key;
    if ((count & (size.round() - 1)) == 0) {
      settleNewPages(size, (int) count, sweep);
      runRound(size, sweep);
    }
    // While the frames first fill there is nothing to protect, and a loop needs a part that stays.
    return isFilling() && coolFrames() > 1 + size.frames() / COOL_DIVISOR ? HOT : 0;
  }

  /** Gives the pages of a round the notes of their ghosts, and forgets the hits of those that stop being fresh. */
  private void settleNewPages(Sized size, int count, Sweep sweep) {
    for (int back = 0; back < size.round(); back++) {
      size.ghosts().preload(newKeys[(count - back) & (RECENT - 1)]);
      int older = newFrames[(count - back - size.freshPages()) & (RECENT - 1)];
      if (older < size.frames()) {
        sweep.preload(older);
      }
    }
    for (int back = 0; back < size.round(); back++) {
      int place = (count - back) & (RECENT - 1);
      int time = now;
      int ghost = recall(newKeys[place], time);
      if (ghost != GhostTable.NONE && newFrames[place] < size.frames()) {
        sweep.setNote(newFrames[place], Note.lookedAt(Note.usedAt(ghost, time, 1), time));
      }
      int older = newFrames[(place - size.freshPages()) & (RECENT - 1)];
      int usage = older < size.frames() ? sweep.inspect(older) : Sweep.SKIP;
      if (usage >= ONE_HIT) {
        sweep.update(usage & HOT);
      }
    }
  }

  /** Takes a page's ghost, and learns that such a page came back. */
  private int recall(long key, int time) {
    int ghost = sized.ghosts().take(key);
    // One that another partition has just passed on did not wait here, and was counted there.
    if (ghost != GhostTable.NONE && Note.age(ghost, time) > 1) {
      yields.count(ghost, Note.age(ghost, time), 0, true);
    }
    return ghost;
  }

  private void runRound(Sized size, Sweep sweep) {
    int frames = unkeptFrames();
    double ticksPerPage = (double) Note.TICKS_PER_TURN / frames;
    ticks += size.round() * ticksPerPage;
    now = (int) (long) ticks;
    countGhosts(size, ticksPerPage);
    runReviews(size, sweep);
    sinceLesson += size.round();
    if (sinceLesson >= Math.max(LEAST_LESSON, frames / LESSONS_PER_TURN)) {
      double turns = (double) sinceLesson / frames;
      sinceLesson = 0;
      yields.learn(turns, 2 + frames * DOUBT_PER_FRAME);
    }
  }

  /** Counts the waiting of one ghost for each new page. It stands for that of all the others. */
  private void countGhosts(Sized size, double ticksPerPage) {
    GhostTable ghosts = size.ghosts();
    for (int left = size.round(), place = lastGhost; left > 0; left--, lastGhost = place) {
      place = place + 1 < ghosts.size() ? place + 1 : 0;
      int ghost = ghosts.noteAt(place);
      if (ghost != GhostTable.NONE) {
        yields.count(ghost, Note.age(ghost, now), (float) (ghosts.size() * ticksPerPage), false);
      }
    }
  }

  private void runReviews(Sized size, Sweep sweep) {
    float credit = debt + size.round() * REVIEWS_PER_PAGE;
    for (int left = size.round() * MOST_REVIEWS_PER_PAGE; credit > 0 && left > 0; ) {
      int count = Math.min(left, (int) Math.ceil(credit));
      for (int ahead = count > 1 ? count : 0, frame = lastReviewed; ahead > 0; ahead--) {
        frame = nextHot(size, frame);
        sweep.preload(frame);
      }
      for (; count > 0; count--, left--) {
        credit += review(size, sweep, isFilling() ? 0 : price());
      }
    }
    debt = Math.min(0, credit);
  }

  /** Returns the next HOT frame in the order of the reviews, or another if none is near. */
  private int nextHot(Sized size, int last) {
    int frame = size.after(last);
    for (int left = Long.SIZE; left > 0 && !marks.is(Marks.Kind.HOT, frame); left--) {
      frame = size.after(frame);
    }
    return frame;
  }

  /** Looks at the next HOT frame, and returns the reviews that this earns, or -1 for its own cost. */
  private int review(Sized size, Sweep sweep, float price) {
    int frame = nextHot(size, lastReviewed);
    lastReviewed = frame;
    boolean fresh = price == 0 && hand.justPassed(frame, size.freshPages() + size.round());
    int usage = fresh ? Sweep.SKIP : sweep.inspect(frame);
    if (usage == Sweep.SKIP || (usage & HOT) == 0) {
      return -1;
    }
    int next = appraise(frame, usage, sweep) * HOT_ADVANTAGE >= price ? HOT : 0;
    if (next == usage) {
      return -1;
    }
    sweep.update(next);
    return next == 0 ? 2 : 1;
  }

  /** Learns from what has happened to the page last inspected, notes its hits, and returns its worth. */
  private float appraise(int frame, int usage, Sweep sweep) {
    int note = sweep.note(frame);
    int time = now;
    int hits = usage / ONE_HIT;
    if (note == Note.NONE) {
      if (hits == 0) {
        return 0;
      }
      note = Note.firstUse(time);
    }
    int age = Note.age(note, time);
    int unseen = Math.min(age, Note.sinceLook(note, time));
    yields.count(note, age - unseen / 2, hits > 0 ? unseen / 2f : unseen, hits > 0);
    if (hits > 0) {
      note = Note.usedAt(note, time - unseen / (1 + hits), hits);
    }
    sweep.setNote(frame, Note.lookedAt(note, time));
    return yields.worth(note, time) * (sweep.isDirty() ? DIRTY_ADVANTAGE : 1);
  }

  private boolean isFilling() {
    return hand.steps() <= hand.frames();
  }

  private int unkeptFrames() {
    return (int) Math.max(1, hand.frames() - marks.kept().count());
  }

  private long coolFrames() {
    return hand.frames() - marks.hot.count();
  }

  private float price() {
    float scarcity = (1 + (float) unkeptFrames() / COOL_DIVISOR) / Math.max(1, coolFrames());
    return Math.min(HIGHEST_PRICE, scarcity * scarcity);
  }

  @Override
  public int victim(Sweep sweep) {
    float urgency = 1;
    for (int passed = 0; sweep.remaining() > 1; passed++) {
      // When a whole lap of the COOL frames has had no victim, the price rises until a HOT page
      // gives way.
      if (passed >= coolFrames()) {
        urgency *= HOT_ADVANTAGE;
        review(sized, sweep, urgency * price());
        if (coolFrames() <= 0) {
          continue;
        }
      }
      int frame = sweep.advance(hand, Marks.Kind.COOL);
      int usage = sweep.inspect(frame);
      if (usage == DOOMED) {
        return frame;
      } else if (usage != Sweep.SKIP && (usage & HOT) == 0) {
        boolean stays = appraise(frame, usage, sweep) > urgency * price();
        if (stays) {
          sweep.update(HOT);
        } else if (usage == 0 || sweep.update(0)) {
          return frame;
        }
      }
    }
    return NONE;
  }

  @Override
  public void evicted(long key, int note) {
    if (note != Note.NONE) {
      sized.ghosts().put(key, note, now);
    }
  }

  @Override
  public boolean passOn(long key, Evictor next) {
    if (equals(next)) {
      return sized.ghosts().has(key);
    }
    int ghost = recall(key, now);
    if (ghost != GhostTable.NONE && next instanceof Adaptive other) {
      other.evicted(key, Note.dated(ghost, other.now));
    }
    return ghost != GhostTable.NONE;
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
    return usage == 0
        && hand.justPassed(frame, Math.max(FRESH_PAGES, hand.frames() / COOL_DIVISOR));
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
      case DOOMED -> DOOMED;
      case UNPROVEN -> 0;
      case AWAITED, LEAVING -> HOT; // Neither can be a victim now, so other pages must turn COOL.
      case FAVOURED -> HOT + SATURATED;
    };
  }

  @Override
  public boolean isEvictable(int usage) {
    return (usage & ~DOOMED) == 0;
  }

  @Override
  public boolean isNearEviction(int usage) {
    return usage < ONE_HIT; // A HOT one can turn COOL just ahead of the victim hand.
  }

  @Override
  public String describe(int usage) {
    return ((usage & HOT) != 0 ? "HOT" : "COOL") + " count=" + usage / ONE_HIT;
  }
}
