package io.bufferpool.internal.file;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RedoPointsTest {
  @Test
  void itAgreesWithAMapAsItGrowsAndShrinks() {
    RedoPoints points = new RedoPoints();
    Map<Long, Long> model = new HashMap<>();
    Random random = new Random(1);
    for (long step = 0; step < 200_000; step++) {
      long page = random.nextInt(5000);
      int entry = points.find(page);
      assertEquals(model.get(page), entry == RedoPoints.NONE ? null : points.oldest(entry));
      if (step / 50_000 % 2 == 1 || random.nextInt(4) == 0) {
        points.remove(page);
        model.remove(page);
      } else if (model.putIfAbsent(page, step) == null) {
        points.add(page, step, step);
      }
    }
    Map<Long, Long> found = new HashMap<>();
    points.forEach(found::put);
    assertEquals(model, found);
  }
}
