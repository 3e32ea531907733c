package io.bufferpool.internal.jmx;

import io.bufferpool.AccessStats;
import io.bufferpool.BufferPool;
import io.bufferpool.FileGroup;
import io.bufferpool.MissCause;
import io.bufferpool.Operation;
import io.bufferpool.PoolMXBean;
import io.bufferpool.PoolMemoryException;
import io.bufferpool.PoolStats;
import io.bufferpool.SizeAdvice;
import io.bufferpool.WriteCause;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.HdrHistogram.Histogram;

/** A pool in JMX. */
public final class PoolBean implements PoolMXBean {
  private final BufferPool pool;
  private final List<String> fallbacks;
  private final ObjectName name;
  private final Set<ObjectName> groups = ConcurrentHashMap.newKeySet();

  private PoolBean(BufferPool pool, List<String> fallbacks, ObjectName name) {
    this.pool = pool;
    this.fallbacks = fallbacks;
    this.name = name;
  }

  public static PoolBean register(BufferPool pool, List<String> fallbacks, String poolName) {
    try {

      PoolBean bean = new PoolBean(
          pool,
          fallbacks,
          new ObjectName("io.bufferpool:type=BufferPool,name=" + asText(poolName)));
      ManagementFactory.getPlatformMBeanServer().registerMBean(bean, bean.name);
      return bean;
    } catch (InstanceAlreadyExistsException e) {
      throw new IllegalArgumentException(
          "Each open pool needs a JMX name of its own: jmxName=" + poolName + " is taken", e);
    } catch (JMException e) {
      throw new IllegalArgumentException("JMX refused the pool: jmxName=" + poolName, e);
    }
  }

  private static String asText(String name) {
    return name.matches("[\\w. -]+") ? name : ObjectName.quote(name);
  }

  /** Returns what ends the bean. A group works without one, so a refusal is only logged. */
  public Runnable register(FileGroup group) {
    try {
      ObjectName own = new ObjectName("io.bufferpool:type=FileGroup,pool="
          + name.getKeyProperty("name") + ",name=" + asText(group.name()));
      ManagementFactory.getPlatformMBeanServer().registerMBean(new GroupBean(group), own);
      groups.add(own);
      return () -> {
        if (groups.remove(own)) {
          unregister(own);
        }
      };
    } catch (JMException e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.WARNING, "JMX refused the group " + group.name(), e);
      return () -> {};
    }
  }

  public void unregister() {
    groups.forEach(PoolBean::unregister);
    groups.clear();
    unregister(name);
  }

  private static void unregister(ObjectName name) {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (JMException e) {
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.DEBUG, name + " was already unregistered", e);
    }
  }

  @Override
  public Map<Long, Double> getAdvice() {
    return pool.advice().stream()
        .collect(Collectors.toMap(SizeAdvice::capacityBytes, SizeAdvice::hitRatio));
  }

  /** A remote console lacks the pool's classes, so it gets the JDK's exceptions. */
  @Override
  @SuppressWarnings("UnusedException")
  public void resize(long bytes) throws IOException {
    try {
      pool.resize(bytes);
    } catch (IOException | PoolMemoryException e) {
      throw new IOException(e.getMessage());
    }
  }

  private PoolStats stats() {
    return pool.stats();
  }

  @Override
  public int getPageSize() {
    return pool.pageSize();
  }

  @Override
  public int getFrames() {
    return pool.frames();
  }

  @Override
  public int getFreeFrames() {
    return stats().freeFrames();
  }

  @Override
  public long getDirtyPages() {
    return stats().dirtyPages();
  }

  @Override
  public long getHeldPages() {
    return stats().heldPages();
  }

  @Override
  public long getHits() {
    return stats().hits();
  }

  @Override
  public long getMisses() {
    return stats().misses();
  }

  @Override
  public Map<String, Long> getMissesByCause() {
    return byName(MissCause.values(), stats()::misses);
  }

  @Override
  public long getPagesReadAhead() {
    return stats().pagesReadAhead();
  }

  @Override
  public long getEvictions() {
    return stats().evictions();
  }

  @Override
  public Map<String, Long> getWrites() {
    return byName(WriteCause.values(), stats()::writes);
  }

  @Override
  public long getLatchWaits() {
    return stats().latchWaits();
  }

  @Override
  public long getFrameWaits() {
    return stats().frameWaits();
  }

  @Override
  public double getLocalShare() {
    return stats().localShare();
  }

  @Override
  public long getBorrowed() {
    return stats().borrowed();
  }

  @Override
  public long getMigrations() {
    return stats().migrations();
  }

  @Override
  public Map<String, Long> getMedianLatencyNanos() {
    return latencies(stats(), 50);
  }

  @Override
  public Map<String, Long> getP99LatencyNanos() {
    return latencies(stats(), 99);
  }

  @Override
  public String getIoMethod() {
    return pool.ioMethod().name();
  }

  @Override
  public long getTransfersInFlight() {
    return stats().transfersInFlight();
  }

  @Override
  public long getPagesReadAheadUnused() {
    return stats().pagesReadAheadUnused();
  }

  @Override
  public List<String> getFallbacks() {
    return fallbacks;
  }

  static Map<String, Long> latencies(AccessStats stats, double percentile) {
    return byName(Operation.values(), operation -> {
      Histogram nanos = stats.latencyNanos(operation);
      return nanos.getTotalCount() == 0 ? 0 : nanos.getValueAtPercentile(percentile);
    });
  }

  static <E extends Enum<E>> Map<String, Long> byName(E[] keys, ToLongFunction<E> value) {
    return Arrays.stream(keys).collect(Collectors.toMap(Enum::name, value::applyAsLong));
  }
}
