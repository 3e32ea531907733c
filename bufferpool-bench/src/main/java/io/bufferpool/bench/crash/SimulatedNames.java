package io.bufferpool.bench.crash;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names on a {@link SimulatedDisk}, such as {@code a} and {@code folder/b}. A change of names is atomic, and is
 * durable once one of its folders has been forced. A power cut may lose any other, even if a later one survives. Only
 * the changes of one name keep their order.
 */
final class SimulatedNames {
  /** A creation has no old name, and an unlink no new one. */
  private record Change(@Nullable String from, @Nullable String to, SimulatedFile file) {
    Stream<String> names() {
      return Stream.of(from, to).filter(Objects::nonNull);
    }

    void apply(Map<String, SimulatedFile> files) {
      if (from != null) {
        files.remove(from);
      }
      if (to != null) {
        files.put(to, file);
      }
    }
  }

  /** The names that a lookup finds. */
  final Map<String, SimulatedFile> visible = new TreeMap<>();

  private final Map<String, SimulatedFile> durable = new TreeMap<>();
  private final List<Change> pending = new ArrayList<>();

  void change(@Nullable String from, @Nullable String to, SimulatedFile file) {
    Change change = new Change(from, to, file);
    change.apply(visible);
    pending.add(change);
  }

  boolean isDurable(String name) {
    return Objects.equals(visible.get(name), durable.get(name));
  }

  /** Makes the changes of some names durable. */
  void force(Predicate<String> names) {
    store(change -> change.names().anyMatch(names));
  }

  /** Returns how many changes were lost. */
  int cutPower(Random random) {
    store(change -> random.nextInt(3) == 0);
    int lost = pending.size();
    pending.clear();
    visible.clear();
    visible.putAll(durable);
    return lost;
  }

  /** Stores the chosen changes, and the earlier ones that they build on. */
  private void store(Predicate<Change> chosen) {
    Set<String> names = new HashSet<>();
    Deque<Change> stored = new ArrayDeque<>();
    for (int index = pending.size() - 1; index >= 0; index--) {
      Change change = pending.get(index);
      if (chosen.test(change) || change.names().anyMatch(names::contains)) {
        change.names().forEach(names::add);
        stored.addFirst(pending.remove(index));
      }
    }
    stored.forEach(change -> change.apply(durable));
  }
}
