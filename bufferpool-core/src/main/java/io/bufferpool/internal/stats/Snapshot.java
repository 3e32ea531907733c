package io.bufferpool.internal.stats;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.bufferpool.AccessStats;
import io.bufferpool.MissCause;
import io.bufferpool.Operation;
import io.bufferpool.WriteCause;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** The counters of a file, a partition or a pool at one moment. */
abstract class Snapshot implements AccessStats {
  final Figures figures;

  Snapshot(Figures figures) {
    this.figures = figures;
  }

  final Figures since(AccessStats earlier) {
    if (!(earlier instanceof Snapshot before)) {
      throw Figures.notEarlier();
    }
    return figures.minus(before.figures);
  }

  final Histogram histogram(Distribution kind) {
    return figures.source().histogram(kind, figures.rows());
  }

  @Override
  public final Histogram latencyNanos(Operation operation) {
    return histogram(Distribution.of(operation));
  }

  @Override
  public final long heldPages() {
    return figures.heldPages().getAsLong();
  }

  final long get(Counter counter) {
    return figures.get(counter);
  }

  @Override
  public final long hits() {
    return Math.max(0, get(Counter.HITS) + get(Counter.ESTIMATED_HITS));
  }

  @Override
  public final long misses() {
    return Arrays.stream(MissCause.values()).mapToLong(this::misses).sum();
  }

  @Override
  public final long misses(MissCause cause) {
    return get(Counter.misses(cause));
  }

  @Override
  public final long evictions() {
    return get(Counter.EVICTIONS);
  }

  @Override
  public final long writes() {
    return Arrays.stream(WriteCause.values()).mapToLong(this::writes).sum();
  }

  @Override
  public final long writes(WriteCause cause) {
    return get(Counter.writes(cause));
  }

  @Override
  public final long dirtyPages() {
    return Math.max(0, get(Counter.DIRTY));
  }

  /** Each figure has the name and the value of its method. */
  @Override
  public String toString() {
    Map<String, Object> all = new LinkedHashMap<>();
    all.put("hits", hits());
    all.put("misses", misses());
    Arrays.stream(MissCause.values())
        .forEach(cause -> all.put("misses(" + cause + ")", misses(cause)));
    all.put("evictions", evictions());
    all.put("writes", writes());
    Arrays.stream(WriteCause.values())
        .forEach(cause -> all.put("writes(" + cause + ")", writes(cause)));
    all.put("dirtyPages", dirtyPages());
    all.put("allocations", allocations());
    all.put("pagesReadAhead", pagesReadAhead());
    all.put("pagesReadAheadUnused", pagesReadAheadUnused());
    all.put("transfersInFlight", transfersInFlight());
    all.put("latchWaits", latchWaits());
    all.put("frameWaits", frameWaits());
    all.put("localSamples", localSamples());
    all.put("remoteSamples", remoteSamples());
    all.put("borrowed", borrowed());
    all.put("migrations", migrations());
    return all.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
  }

  @Override
  public final long localSamples() {
    return get(Counter.LOCAL_SAMPLES);
  }

  @Override
  public final long remoteSamples() {
    return get(Counter.REMOTE_SAMPLES);
  }

  @Override
  public final long allocations() {
    return get(Counter.ALLOCATIONS);
  }

  @Override
  public final long borrowed() {
    return get(Counter.BORROWED);
  }

  @Override
  public final long migrations() {
    return get(Counter.MIGRATIONS);
  }

  @Override
  public final long pagesReadAhead() {
    return get(Counter.READ_AHEAD);
  }

  @Override
  public final long pagesReadAheadUnused() {
    return get(Counter.READ_AHEAD_UNUSED);
  }

  @Override
  public final long transfersInFlight() {
    return Math.max(0, get(Counter.IN_FLIGHT));
  }

  @Override
  public final Histogram transferBytes(Operation operation) {
    return switch (operation) {
      case READ -> histogram(Distribution.READ_BYTES);
      case WRITE -> histogram(Distribution.WRITE_BYTES);
      default -> new Histogram(1);
    };
  }

  @Override
  public final long latchWaits() {
    return get(Counter.LATCH_WAITS);
  }

  @Override
  public final long frameWaits() {
    return get(Counter.FRAME_WAITS);
  }
}
