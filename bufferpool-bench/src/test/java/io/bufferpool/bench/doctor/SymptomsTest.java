package io.bufferpool.bench.doctor;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.doctor.Symptoms.Symptom;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SymptomsTest {
  @ParameterizedTest
  @CsvSource({
    "Hits=900 Misses=100 MissesByCause.POOL_SIZE=90 MissesByCause.RING=10, 9.0% of, resize",
    "Hits=900 Misses=100 MissesByCause.RING=100, a ring, Ring.NEVER",
    "Hits=900 Misses=100 MissesByCause.FIRST_TOUCH=100, first touch, warm restart",
    "Hits=900 Misses=100 Evictions=100, does not count misses by cause, resize",
    "Hits=900 Misses=100, the pool fills, warm restart",
    "Hits=99000 Misses=900 PagesReadAhead=0 MedianLatencyNanos.READ=1000000, 1000 us, prefetch",
    "PagesReadAhead=100 PagesReadAheadUnused=25, pagesReadAheadUnused, Prefetch less",
    "Hits=9000 Misses=100 PagesReadAheadUnused=25, pagesReadAheadUnused, Prefetch less",
    "Hits=9000 Misses=200 Writes.EVICTION=20, waiting for writes, dirtyLimit",
    "Hits=2000 LatchWaits=20, latchWaits, less time",
    "Hits=100 LocalShare=0.5, 50.0%, withNodeCopies",
    "FrameWaits=1, frameWaits, leakDetection"
  })
  void aSymptomHasItsRemedyAndASectionOfTheGuide(String figures, String seen, String remedy)
      throws IOException {
    List<Symptom> found = find(figures);
    assertEquals(1, found.size(), found::toString);
    Symptom symptom = found.get(0);
    assertTrue(symptom.seen().contains(seen) && symptom.remedy().contains(remedy), found::toString);
    assertTrue(
        Files.readAllLines(Path.of("../docs/tuning.md")).contains("## " + symptom.section()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Hits=0 LocalShare=0",
        "Misses=19 Evictions=19",
        "Hits=951 Misses=49 MissesByCause.POOL_SIZE=49",
        "Hits=99000 Misses=900 PagesReadAhead=900 MedianLatencyNanos.READ=1000000",
        "PagesReadAhead=1000 PagesReadAheadUnused=249",
        "Hits=9000 Misses=201 Writes.EVICTION=20",
        "Hits=2001 LatchWaits=20 LocalShare=NaN"
      })
  void figuresBelowTheThresholdsAreNoSymptom(String figures) {
    assertEquals(List.of(), find(figures));
  }

  @Test
  void whatHappenedBeforeTheWatchIsNoSymptom() {
    Reading same = reading("Misses=1000 Evictions=1000 FrameWaits=5 LatchWaits=1000");
    Interval pool = new Interval("pool", same, same, Duration.ofSeconds(1));
    assertEquals(List.of(), new Symptoms(pool, List.of()).find());
  }

  @Test
  void descriptorsNearTheirLimitAreASymptom() {
    assertTrue(Symptoms.ofDescriptors(799, 1000).isEmpty());
    assertTrue(Symptoms.ofDescriptors(800, 1000).orElseThrow().remedy().contains("ulimit"));
  }

  private static List<Symptom> find(String figures) {
    Interval pool =
        new Interval("pool", new Reading(Map.of()), reading(figures), Duration.ofSeconds(1));
    return new Symptoms(pool, List.of()).find();
  }

  private static Reading reading(String figures) {
    Map<String, Object> values = new HashMap<>();
    for (String figure : figures.split(" ")) {
      values.put(figure.split("=")[0], Double.valueOf(figure.split("=")[1]));
    }
    return new Reading(values);
  }
}
