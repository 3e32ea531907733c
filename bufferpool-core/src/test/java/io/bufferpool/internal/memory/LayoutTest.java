package io.bufferpool.internal.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("frames")
class LayoutTest {
  @ParameterizedTest
  @CsvSource({"512,2", "512,1000", "8192,2", "8192,3", "8192,4096", "1048576,4096"})
  void everyFrameOfAHugePoolLiesInsideItsOwnSegment(int pageSize, long gibibytes) {
    int total = Math.toIntExact((gibibytes << 30) / pageSize);
    int[] frames = {total / 3 + 1, total / 3, total - 2 * (total / 3) - 1};
    Layout layout = new Layout(pageSize, frames);
    assertEquals(
        total, layout.segments().stream().mapToLong(Layout.Extent::frames).sum());
    for (Layout.Extent extent : layout.segments()) {
      assertTrue(Layout.bytesFor(extent.frames(), pageSize) <= 5L << 28);
    }
    for (int partition = 0; partition < frames.length; partition++) {
      int last = frames[partition] - 1;
      Layout.Extent extent = layout.extent(layout.segment(partition, last));
      assertEquals(partition, extent.partition());
      assertEquals(last, extent.firstFrame() + extent.frames() - 1);
      assertEquals(
          (extent.frames() - 1L) * pageSize, layout.offset(layout.segment(partition, last), last));
    }
  }
}
