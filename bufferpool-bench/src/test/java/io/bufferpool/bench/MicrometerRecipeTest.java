package io.bufferpool.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileOptions;
import io.bufferpool.MissCause;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteCause;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MicrometerRecipeTest {
  private static MeterRegistry recipe(BufferPool pool) {
    MeterRegistry registry = new SimpleMeterRegistry();
    FunctionCounter.builder("bufferpool.hits", pool, p -> p.stats().hits()).register(registry);
    for (MissCause cause : MissCause.values()) {
      FunctionCounter.builder("bufferpool.misses", pool, p -> p.stats().misses(cause))
          .tag("cause", cause.name())
          .register(registry);
    }
    for (WriteCause cause : WriteCause.values()) {
      FunctionCounter.builder("bufferpool.writes", pool, p -> p.stats().writes(cause))
          .tag("cause", cause.name())
          .register(registry);
    }
    Gauge.builder("bufferpool.dirty", pool, p -> p.stats().dirtyPages()).register(registry);
    Gauge.builder("bufferpool.free", pool, p -> p.stats().freeFrames()).register(registry);
    for (FileGroup group : pool.groups()) { // the groups that exist now
      FunctionCounter.builder("bufferpool.group.hits", group, g -> g.stats().hits())
          .tag("group", group.name())
          .register(registry);
    }
    return registry;
  }

  @Test
  void theManualHasThisRecipe() throws IOException {
    String page = Files.readString(Path.of("../docs/monitoring.md"));
    String source =
        Files.readString(Path.of("src/test/java/io/bufferpool/bench/MicrometerRecipeTest.java"));
    assertEquals(code(source, "return registry;"), code(page, "```"));
  }

  /** Returns the recipe in a text, without white space. */
  private static String code(String text, String end) {
    int start = text.indexOf("MeterRegistry registry =");
    return text.substring(start, text.indexOf(end, start)).replaceAll("\\s", "");
  }

  @Test
  void theMetersFollowThePool(@TempDir Path folder) throws IOException {
    Path path = Files.write(folder.resolve("table"), new byte[4 * 8192]);
    try (BufferPool pool =
            BufferPool.builder().frames(16).backgroundWriter(false).build();
        PagedFile file =
            pool.open(path, FileOptions.defaults().withGroup(pool.group("tenant", 0, 1 << 20)))) {
      MeterRegistry meters = recipe(pool);
      for (int i = 0; i < 7; i++) {
        file.read(i % 4).close();
      }
      file.allocate().close();
      file.allocate().close();
      pool.checkpoint();
      file.allocate().close();
      assertEquals(3, meters.get("bufferpool.hits").functionCounter().count());
      assertEquals(
          3,
          meters
              .get("bufferpool.group.hits")
              .tag("group", "tenant")
              .functionCounter()
              .count());
      for (MissCause cause : MissCause.values()) {
        assertEquals(
            cause == MissCause.FIRST_TOUCH ? 4 : 0,
            meters
                .get("bufferpool.misses")
                .tag("cause", cause.name())
                .functionCounter()
                .count());
      }
      for (WriteCause cause : WriteCause.values()) {
        assertEquals(
            cause == WriteCause.CHECKPOINT ? 2 : 0,
            meters
                .get("bufferpool.writes")
                .tag("cause", cause.name())
                .functionCounter()
                .count());
      }
      assertEquals(1, meters.get("bufferpool.dirty").gauge().value());
      assertEquals(9, meters.get("bufferpool.free").gauge().value());
    }
  }
}
