package io.bufferpool.monitoring;

import static io.bufferpool.testing.Failures.assertRefused;
import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.put;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.bufferpool.BufferPool;
import io.bufferpool.Operation;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolMXBean;
import io.bufferpool.testing.Holds;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class JmxTest {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

  @Test
  void theBeanShowsPresentFiguresUntilThePoolCloses() throws Exception {
    ObjectName name = new ObjectName("io.bufferpool:type=BufferPool,name=orders");
    try (BufferPool pool = small(8).backgroundWriter(false).jmxName("orders").build();
        Holds holds = new Holds()) {
      PoolMXBean bean = JMX.newMXBeanProxy(server, name, PoolMXBean.class);
      assertEquals(0, bean.getMisses());
      PagedFile file = pool.open(stamped(8));
      put(file, 0, 1);
      file.flush();
      put(file, 0, 2);
      holds.read(file, 1, 3);
      assertEquals(PAGE, bean.getPageSize());
      assertEquals(8, bean.getFrames());
      assertEquals(5, bean.getFreeFrames());
      assertEquals(1, bean.getHits());
      assertEquals(3, bean.getMisses());
      assertEquals(1, bean.getDirtyPages());
      assertEquals(2, bean.getHeldPages());
      assertEquals(
          Map.of("FLUSH", 1L, "EVICTION", 0L, "BACKGROUND", 0L, "RING", 0L, "CHECKPOINT", 0L),
          bean.getWrites());
      Histogram reads = pool.stats().latencyNanos(Operation.READ);
      assertEquals(reads.getValueAtPercentile(50), bean.getMedianLatencyNanos().get("READ"));
      assertEquals(reads.getValueAtPercentile(99), bean.getP99LatencyNanos().get("READ"));
      assertEquals(0, bean.getP99LatencyNanos().get("CHECKPOINT"));
      assertEquals(pool.memory().fallbacks(), bean.getFallbacks());
      holds.close();
      evictAll(pool);
      assertEquals(3, bean.getEvictions());
    }
    assertFalse(server.isRegistered(name));
  }

  @Test
  void aNameInUseIsRefusedAndStaysWithItsOwner() throws Exception {
    String odd = "a,b=c:*";
    ObjectName name = new ObjectName("io.bufferpool:type=BufferPool,name=" + ObjectName.quote(odd));
    try (BufferPool pool = small(8).jmxName(odd).build()) {
      assertRefused(IllegalArgumentException.class, () -> small(4).jmxName(odd).build(), odd);
      assertEquals(pool.frames(), server.getAttribute(name, "Frames"));
    }
    try (BufferPool pool = small(4).jmxName(odd).build()) {
      assertEquals(pool.frames(), server.getAttribute(name, "Frames"));
    }
  }
}
