package io.bufferpool.internal.memory;

import io.bufferpool.Topology;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.PlatformProvider;
import io.bufferpool.internal.support.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the machine's platform, once. */
public final class Platforms {
  private Platforms() {}

  private static final class Holder {
    static final Platform SYSTEM = Threads.detached(Platforms::load); // JNA starts a thread.
  }

  /** Returns the platform of {@code bufferpool-numa}, or else the portable one. */
  public static Platform system() {
    return Holder.SYSTEM;
  }

  /** Returns the platform that serves a pool's settings. */
  public static Platform select(@Nullable Topology topology, @Nullable Path hugetlbfs) {
    if (topology instanceof SimulatedTopology simulated && !simulated.isSystem()) {
      return new PortablePlatform(topology, "the topology is simulated", hugetlbfs);
    }
    Platform system = system();
    if (topology != null && !topology.equals(system.topology())) {
      return new PortablePlatform(topology, "the topology is not this machine's", hugetlbfs);
    }
    return system instanceof PortablePlatform portable ? portable.with(hugetlbfs) : system;
  }

  private static Platform load() {
    String reason = "bufferpool-numa is not on the class path or module path";
    try {
      Optional<PlatformProvider> provider = ServiceLoader.load(
              PlatformProvider.class, Platforms.class.getClassLoader())
          .findFirst();
      if (provider.isPresent()) {
        return provider.get().load();
      }
    } catch (IOException e) {
      reason = "bufferpool-numa cannot load: " + e.getMessage();
    } catch (RuntimeException | LinkageError | ServiceConfigurationError e) {
      reason = "bufferpool-numa cannot load: " + e;
    }
    return new PortablePlatform(SimulatedTopology.wholeMachine(), reason, null);
  }

  /** Tells whether a platform makes native calls. */
  public static boolean isNative(Platform platform) {
    return !(platform instanceof PortablePlatform);
  }

  /** Tells whether a platform can map the huge pages that an administrator has set aside. */
  public static boolean hasHugePages(Platform platform) {
    return !(platform instanceof PortablePlatform portable) || portable.hugetlbfs() != null;
  }
}
