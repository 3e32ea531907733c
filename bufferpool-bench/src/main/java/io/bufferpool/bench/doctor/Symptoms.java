package io.bufferpool.bench.doctor;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** Finds those symptoms of the tuning guide that a pool's figures can show. */
final class Symptoms {
  /** What was seen, what mends it, and the section of the guide that says more. */
  record Symptom(String seen, String remedy, String section) {}

  private static final String MISSES = "Too many misses";
  private static final String SLOW_MISSES = "Slow misses";
  private static final String SLOW_HITS = "Slow hits";
  private static final String LIMITS = "Memory and timeouts";
  private static final String BY_CAUSE = "MissesByCause.";
  private static final String GROW =
      "Turn on advice(true) to learn whether more memory would help, and then resize";
  private static final String WARM =
      "More memory will not help. Keep files open and prefetch, or use a warm restart";

  /** Fewer events than this say nothing about a share. */
  private static final int MIN_EVENTS = 20;

  private static final double MANY_MISSES = 0.05;
  private static final double MANY_UNUSED = 0.25;
  private static final double MANY_WRITES = 0.1;
  private static final double MANY_WAITS = 0.01;
  private static final double LOW_LOCAL_SHARE = 0.7;
  private static final double MANY_DESCRIPTORS = 0.8;

  /** A read that takes longer than this came from a device, and not from the OS cache. */
  private static final long DEVICE_READ_NANOS = 50_000;

  private final Interval pool;
  private final List<Interval> groups;
  private final List<Symptom> found = new ArrayList<>();

  Symptoms(Interval pool, List<Interval> groups) {
    this.pool = pool;
    this.groups = groups;
  }

  /** Returns the causes by which a pool counts its misses. Release 0.2.0 has none. */
  static List<String> causes(Interval pool) {
    return pool.after().values().keySet().stream()
        .filter(name -> name.startsWith(BY_CAUSE))
        .map(name -> name.substring(BY_CAUSE.length()))
        .sorted()
        .toList();
  }

  static long misses(Interval bean, String cause) {
    return bean.rise(BY_CAUSE + cause);
  }

  static Optional<Symptom> ofDescriptors(long open, long limit) {
    return limit <= 0 || open < MANY_DESCRIPTORS * limit
        ? Optional.empty()
        : Optional.of(new Symptom(
            percent(open, limit) + " of the allowed descriptors are open",
            "Raise the limit with ulimit -n or LimitNOFILE, or keep fewer files open",
            LIMITS));
  }

  List<Symptom> find() {
    if (isMany(pool.rise("Misses"), MANY_MISSES, pool.accesses())) {
      tooManyMisses();
    }
    slowMisses();
    waits();
    return found;
  }

  private void tooManyMisses() {
    if (causes(pool).isEmpty()) {
      boolean full = pool.rise("Evictions") > 0;
      add(
          MISSES,
          percent(pool.rise("Misses"), pool.accesses()) + " of accesses miss while the pool "
              + (full ? "evicts" : "fills") + "; its release does not count misses by cause",
          full ? GROW : WARM);
      return;
    }
    cause("POOL_SIZE", "because the pool is too small to keep the page", GROW);
    cause("FIRST_TOUCH", "on the first touch of a page", WARM);
    cause(
        "RING",
        "because a ring reuses its few frames",
        "Data that goes through a ring is being read again. Read it with Ring.NEVER");
    String capped = groups.stream()
        .filter(group -> misses(group, "GROUP_MAXIMUM") > 0)
        .map(Interval::name)
        .collect(Collectors.joining(", "));
    cause(
        "GROUP_MAXIMUM",
        "because a group is at its maximum" + (capped.isEmpty() ? "" : ": " + capped),
        "Raise the group's maximum, which setLimits on its JMX bean does at once");
  }

  /** Names a cause that has a fifth of the misses. One of the four always has. */
  private void cause(String cause, String reason, String remedy) {
    long misses = misses(pool, cause);
    if (5 * misses >= pool.rise("Misses")) {
      add(MISSES, percent(misses, pool.accesses()) + " of accesses miss " + reason, remedy);
    }
  }

  private void slowMisses() {
    long misses = pool.rise("Misses");
    long ahead = pool.rise("PagesReadAhead");
    long readNanos = pool.after().count("MedianLatencyNanos.READ");
    long inFlight =
        Math.max(pool.before().count("TransfersInFlight"), pool.after().count("TransfersInFlight"));
    if (pool.after().has("PagesReadAhead")
        && readNanos > DEVICE_READ_NANOS
        && 2.0 * misses * readNanos >= pool.length().toNanos()
        && inFlight <= 1
        && ahead < misses / 2) {
      add(
          SLOW_MISSES,
          "transfersInFlight is low, while misses wait " + readNanos / 1000 + " us for each read",
          "Name the pages ahead of time with scan, load or prefetch");
    }
    long unused = pool.rise("PagesReadAheadUnused");
    if (isMany(unused, MANY_UNUSED, pool.after().has("PagesReadAhead") ? ahead : misses)) {
      add(SLOW_MISSES, "pagesReadAheadUnused rose by " + unused, "Prefetch less, or later");
    }
    long writes = pool.rise("Writes.EVICTION");
    if (isMany(writes, MANY_WRITES, misses)) {
      add(
          SLOW_MISSES,
          "writes(EVICTION) rose by " + writes + ", so misses are waiting for writes",
          "Leave the background writer on, and set a dirtyLimit");
    }
  }

  private void waits() {
    long latchWaits = pool.rise("LatchWaits");
    if (isMany(latchWaits, MANY_WAITS, pool.accesses())) {
      add(
          SLOW_HITS,
          "latchWaits rose by " + latchWaits + " in " + pool.accesses() + " accesses",
          "Hold pages for less time. Read first, and upgrade only when you must change the page");
    }
    double local = pool.after().share("LocalShare");
    if (pool.rise("Hits") >= MIN_EVENTS && local < LOW_LOCAL_SHARE) {
      add(
          SLOW_HITS,
          "localShare is " + percent(local) + " since the pool was built",
          "Keep each thread on one node, with its own data. For a file that all nodes read, use"
              + " withNodeCopies(true), or INTERLEAVED if it is written");
    }
    if (pool.rise("FrameWaits") > 0) {
      add(
          LIMITS,
          "frameWaits rose by " + pool.rise("FrameWaits"),
          "Hold fewer pages at once, grow the pool, or find a forgotten hold with leakDetection");
    }
  }

  private void add(String section, String seen, String remedy) {
    found.add(new Symptom(seen, remedy, section));
  }

  private static boolean isMany(long events, double share, long of) {
    return events >= MIN_EVENTS && events >= share * of;
  }

  private static String percent(long part, long whole) {
    return percent((double) part / whole);
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
