package io.bufferpool.numa;

import io.bufferpool.internal.spi.KernelFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The kernel's account of this process's mappings, from smaps and numa_maps.
 *
 * <p>The kernel walks the page tables of every mapping that it prints, so reading a whole file for
 * each segment would be quadratic. A check at start-up stops at its own mapping, which being the
 * newest lies below the other segments; a report shares one reading among all segments.
 */
final class ProcessMaps {
  private static final long SHARE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final Pattern NODE_PAGES = Pattern.compile(" N(\\d+)=(\\d+)");
  private static final Pattern PAGE_KIB = Pattern.compile(" kernelpagesize_kB=(\\d+)");
  private static final Pattern MAPPING = Pattern.compile("([0-9a-f]+)[- ]");

  /** A mapping's policy in the kernel's words, and the nodes that its pages lie on. */
  record Location(String policy, Map<Integer, Long> bytesByNode) {
    static final Location UNKNOWN = new Location("unknown", Map.of());
  }

  /** All that is known of a mapping. */
  record Usage(long transparentBytes, Location location) {}

  private final KernelFiles files;
  private final ReentrantLock lock = new ReentrantLock();

  /** What is left of the last reading, by address. Guarded by the lock. */
  private final Map<Long, Usage> unclaimed = new HashMap<>();

  private long readAtNanos;

  ProcessMaps(KernelFiles files) {
    this.files = files;
  }

  /** Returns how much of a mapping is in transparent huge pages, or -1 if that is not shown. */
  long transparentBytes(long address) {
    return readSmaps(address).getOrDefault(address, -1L);
  }

  /** Returns how much of the mappings that begin in a range is in transparent huge pages. */
  long transparentBytes(long address, long length) {
    return readSmaps(address + length - 1).entrySet().stream()
        .filter(each -> each.getKey() >= address && each.getKey() < address + length)
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  Location location(long address) {
    return readNumaMaps(address).getOrDefault(address, Location.UNKNOWN);
  }

  /** Answers from a reading that is fresh and has not served this address before. */
  Usage usage(long address) {
    lock.lock();
    try {
      if (!unclaimed.containsKey(address) || System.nanoTime() - readAtNanos > SHARE_NANOS) {
        unclaimed.clear();
        Map<Long, Location> locations = readNumaMaps(Long.MAX_VALUE);
        readSmaps(Long.MAX_VALUE)
            .forEach((start, huge) -> unclaimed.put(
                start, new Usage(huge, locations.getOrDefault(start, Location.UNKNOWN))));
        readAtNanos = System.nanoTime();
      }
      return Objects.requireNonNullElse(unclaimed.remove(address), new Usage(0, Location.UNKNOWN));
    } finally {
      lock.unlock();
    }
  }

  /** Drops what was read of an earlier mapping at an address. */
  void forget(long address) {
    lock.lock();
    try {
      unclaimed.remove(address);
    } finally {
      lock.unlock();
    }
  }

  private Map<Long, Long> readSmaps(long lastAddress) {
    Map<Long, Long> huge = new HashMap<>();
    try (BufferedReader in = open("proc/self/smaps")) {
      long start = 0;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        Matcher header = MAPPING.matcher(line);
        if (header.lookingAt()) {
          start = Long.parseUnsignedLong(header.group(1), 16);
          if (start > lastAddress) {
            break;
          }
        } else if (line.startsWith("AnonHugePages:")) {
          huge.put(start, KernelFiles.bytes(line, "AnonHugePages"));
        }
      }
    } catch (IOException e) {
      // What is missing is reported as unknown.
    }
    return huge;
  }

  private Map<Long, Location> readNumaMaps(long lastAddress) {
    Map<Long, Location> locations = new HashMap<>();
    try (BufferedReader in = open("proc/self/numa_maps")) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        Matcher header = MAPPING.matcher(line);
        if (header.lookingAt()) {
          long start = Long.parseUnsignedLong(header.group(1), 16);
          locations.put(start, parseLocation(line.substring(header.end())));
          if (start >= lastAddress) {
            break;
          }
        }
      }
    } catch (IOException e) {
      // A kernel without NUMA has no such file.
    }
    return locations;
  }

  private static Location parseLocation(String line) {
    Map<Integer, Long> bytes = new HashMap<>();
    Matcher pageKib = PAGE_KIB.matcher(line);
    if (pageKib.find()) {
      long pageSize = Long.parseLong(pageKib.group(1)) << 10;
      for (Matcher pages = NODE_PAGES.matcher(line); pages.find(); ) {
        bytes.put(Integer.valueOf(pages.group(1)), Long.parseLong(pages.group(2)) * pageSize);
      }
    }
    // Two policies have a space in their names: "prefer (many)" and "weighted interleave".
    return new Location(line.split(" (?!\\(many\\)|interleave)", 2)[0], bytes);
  }

  private BufferedReader open(String file) throws IOException {
    return new BufferedReader(new InputStreamReader(files.open(file), StandardCharsets.ISO_8859_1));
  }
}
