package io.bufferpool.monitoring;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.get;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.stamped;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.FileGroupMXBean;
import io.bufferpool.FileOptions;
import io.bufferpool.MissCause;
import io.bufferpool.PageScan;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolMXBean;
import io.bufferpool.Ring;
import io.bufferpool.testing.Pools;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissCauseTest {
  private static void readAll(PagedFile file, boolean scanning, Ring ring) throws IOException {
    try (PageScan scan = file.scan(0, file.pageCount(), ring)) {
      for (long page = 0; page < file.pageCount(); page++) {
        assertEquals(
            Pools.stamp(page), scanning && scan.next() ? scan.getLong(0) : get(file, page));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "RING,true",
    "RING,false",
    "GROUP_MAXIMUM,true",
    "GROUP_MAXIMUM,false",
    "POOL_SIZE,true",
    "POOL_SIZE,false"
  })
  void aPageThatComesBackIsPutDownToWhatRemovedIt(MissCause cause, boolean scanning)
      throws IOException {
    try (BufferPool pool = small(cause == MissCause.POOL_SIZE ? 256 : 4096).build()) {
      FileGroup group =
          pool.group("all", 0, cause == MissCause.GROUP_MAXIMUM ? 256 * PAGE : Long.MAX_VALUE);
      PagedFile file = pool.open(stamped(2000), FileOptions.defaults().withGroup(group));
      readAll(file, true, cause == MissCause.RING ? Ring.ALWAYS : Ring.NEVER);
      readAll(file, scanning, Ring.NEVER);
      for (AccessStats stats : List.of(pool.stats(), file.stats(), group.stats())) {
        assertEquals(2000, stats.misses(MissCause.FIRST_TOUCH));
        assertEquals(stats.misses() - 2000, stats.misses(cause));
        assertTrue(stats.misses(cause) > 1400, stats::toString);
      }
    }
  }

  @Test
  void toStringAndJmxGiveTheSameFiguresAndJmxSetsAGroupsLimits() throws Exception {
    try (BufferPool pool = small(64).jmxName("causes").build()) {
      FileGroup group = pool.group("one", 0, 64 * PAGE);
      PagedFile file = pool.open(stamped(16), FileOptions.defaults().withGroup(group));
      for (int cursor = 0; cursor < 20_000; cursor++) {
        file.cursor().peek(cursor % 16); // Left open, so that its hit is only estimated.
      }
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      PoolMXBean poolBean = JMX.newMXBeanProxy(
          server, new ObjectName("io.bufferpool:type=BufferPool,name=causes"), PoolMXBean.class);
      FileGroupMXBean bean = JMX.newMXBeanProxy(
          server,
          new ObjectName("io.bufferpool:type=FileGroup,pool=causes,name=one"),
          FileGroupMXBean.class);
      assertTrue(poolBean.getHits() > 0);
      assertTrue(pool.stats().toString().contains("hits=" + poolBean.getHits() + ", misses=16,"));
      bean.setLimits(0, 4 * PAGE);
      assertEquals(4, group.residentPages());
      readAll(file, false, Ring.NEVER);
      assertEquals(group.stats().misses() - 16, bean.getMissesByCause().get("GROUP_MAXIMUM"));
      assertEquals(bean.getMissesByCause(), poolBean.getMissesByCause());
      assertTrue(bean.getP99LatencyNanos().get("READ") > 0);
      assertThrows(IllegalArgumentException.class, () -> bean.setLimits(2 * PAGE, PAGE));
    }
  }
}
