package io.bufferpool.bench.doctor;

import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.doctor.Symptoms.Symptom;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import javax.management.MBeanServerConnection;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;

/** Reads the pools of a process twice, and prints their figures and symptoms. */
record Watch(MBeanServerConnection server, long pid) {
  private static final String OPEN = "OpenFileDescriptorCount";
  private static final String LIMIT = "MaxFileDescriptorCount";

  /** This leaves out {@code HeldPages}, for which a pool would look at every frame. */
  private static final List<String> ATTRIBUTES = List.of(
      "PageSize",
      "Frames",
      "Hits",
      "Misses",
      "MissesByCause",
      "Evictions",
      "Writes",
      "LatchWaits",
      "FrameWaits",
      "LocalShare",
      "MedianLatencyNanos",
      "TransfersInFlight",
      "PagesReadAhead",
      "PagesReadAheadUnused",
      "Fallbacks");

  void report(Duration length, PrintWriter out) throws IOException {
    Map<ObjectName, Reading> before = new TreeMap<>();
    for (ObjectName bean : server.queryNames(named("io.bufferpool:*"), null)) {
      before.put(bean, Reading.of(server, bean, ATTRIBUTES));
    }
    List<ObjectName> pools = before.keySet().stream()
        .filter(named("io.bufferpool:type=BufferPool,name=*")::apply)
        .toList();
    if (pools.isEmpty()) {
      throw new UserError("process " + pid + " has no open pool with a JMX name;"
          + " build the pool with jmxName(...)");
    }
    Map<ObjectName, Interval> intervals = readAgain(before, length);
    out.printf("Process %d, over %d s%n", pid, length.toSeconds());
    descriptors(out);
    for (ObjectName pool : pools) {
      List<Interval> groups = new ArrayList<>();
      intervals.forEach((bean, group) -> {
        if (pool.getKeyProperty("name").equals(bean.getKeyProperty("pool")) && !group.wasClosed()) {
          groups.add(group);
        }
      });
      print(Objects.requireNonNull(intervals.get(pool)), groups, out);
    }
    out.flush();
  }

  private Map<ObjectName, Interval> readAgain(Map<ObjectName, Reading> before, Duration length)
      throws IOException {
    try {
      Thread.sleep(length.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserError("the watch was interrupted", e);
    }
    Map<ObjectName, Interval> intervals = new TreeMap<>();
    for (Map.Entry<ObjectName, Reading> first : before.entrySet()) {
      ObjectName bean = first.getKey();
      Reading after = Reading.of(server, bean, ATTRIBUTES);
      intervals.put(bean, new Interval(nameOf(bean), first.getValue(), after, length));
    }
    return intervals;
  }

  private void descriptors(PrintWriter out) throws IOException {
    Reading system = Reading.of(
        server, named(ManagementFactory.OPERATING_SYSTEM_MXBEAN_NAME), List.of(OPEN, LIMIT));
    if (system.has(LIMIT)) {
      fact(
          out,
          "descriptors",
          "%,d open; the limit is %,d",
          system.count(OPEN),
          system.count(LIMIT));
      Symptoms.ofDescriptors(system.count(OPEN), system.count(LIMIT))
          .ifPresent(symptom -> print(symptom, out));
    } else {
      fact(out, "descriptors", "%s", "unknown");
    }
  }

  private static void print(Interval pool, List<Interval> groups, PrintWriter out) {
    out.printf("%nPool %s%n", pool.name());
    if (pool.wasClosed()) {
      out.println("  It was closed during the watch");
      return;
    }
    Reading now = pool.after();
    fact(out, "size", "%,d frames of %,d bytes", now.count("Frames"), now.count("PageSize"));
    fact(out, "hits", "%,d", pool.rise("Hits"));
    fact(out, "misses", "%,d", pool.rise("Misses"));
    for (String cause : Symptoms.causes(pool)) {
      fact(out, "  " + cause, "%,d", Symptoms.misses(pool, cause));
    }
    fact(out, "evictions", "%,d", pool.rise("Evictions"));
    now.texts("Fallbacks").forEach(text -> fact(out, "fallback", "%s", printable(text)));
    List<Symptom> symptoms = new Symptoms(pool, groups).find();
    String none = pool.accesses() == 0 ? "none, but the pool was idle" : "none";
    out.printf("%nSymptoms: %s%n", symptoms.isEmpty() ? none : symptoms.size());
    symptoms.forEach(symptom -> print(symptom, out));
  }

  private static void print(Symptom symptom, PrintWriter out) {
    out.printf(
        "%n* %s%n    Remedy  %s%n    See     docs/tuning.md, \"%s\"%n",
        symptom.seen(), symptom.remedy(), symptom.section());
  }

  @SuppressWarnings("AnnotateFormatMethod") // Error Prone's annotations are no dependency.
  private static void fact(PrintWriter out, String name, String format, Object... values) {
    out.printf("  %-20s %s%n", name, String.format(Locale.ROOT, format, values));
  }

  private static String nameOf(ObjectName bean) {
    String name = String.valueOf(bean.getKeyProperty("name"));
    return printable(name.startsWith("\"") ? ObjectName.unquote(name) : name);
  }

  /** Keeps another process's text from steering the terminal. */
  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", "?");
  }

  private static ObjectName named(String name) {
    try {
      return new ObjectName(name);
    } catch (MalformedObjectNameException e) {
      throw new IllegalArgumentException(name, e);
    }
  }
}
