package io.bufferpool.probe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What the kernel says of this process's I/O. A pool hides a failed ring by using threads, so only this can tell. */
public final class ProcessIo {
  private static final String RING = "anon_inode:[io_uring]";

  private ProcessIo() {}

  /** Returns how many descriptors are rings. */
  public static long rings() throws IOException {
    return descriptors(RING).size();
  }

  /** Returns how many descriptors are eventfds, of which each ring has one. */
  public static long eventfds() throws IOException {
    return descriptors("anon_inode:[eventfd]").size();
  }

  /** Returns how many descriptors are of files in a folder, even deleted ones. */
  public static long descriptorsIn(Path folder) throws IOException {
    return descriptors(folder.toRealPath() + "/").size();
  }

  /** Returns how many mappings belong to rings. */
  public static long ringMappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.endsWith(RING))
        .count();
  }

  /** Returns how many results the open rings have given. */
  public static long ringResults() throws IOException {
    return sumOverRings("CqTail:");
  }

  /** Returns how many requests the kernel has taken from the open rings. */
  public static long ringRequests() throws IOException {
    return sumOverRings("SqHead:");
  }

  private static long sumOverRings(String name) throws IOException {
    long sum = 0;
    for (Path descriptor : descriptors(RING)) {
      sum += field(Path.of("/proc/self/fdinfo").resolve(descriptor.getFileName()), name);
    }
    return sum;
  }

  /** Returns the numbers of a file's descriptors, in a list that may be changed. */
  public static List<Integer> descriptorsOf(Path file) throws IOException {
    List<Integer> numbers = new ArrayList<>();
    for (Path link : descriptors(file.toRealPath().toString())) {
      numbers.add(Integer.valueOf(link.getFileName().toString()));
    }
    return numbers;
  }

  /** Returns how many bytes system calls have read or written. Transfers through a ring are not among them. */
  public static long bytesOfCalls() throws IOException {
    Path counters = Path.of("/proc/self/io");
    return field(counters, "rchar:") + field(counters, "wchar:");
  }

  /** Returns how many system calls have read. */
  public static long readCalls() throws IOException {
    return field(Path.of("/proc/self/io"), "syscr:");
  }

  private static long field(Path file, String name) throws IOException {
    return Files.readAllLines(file).stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> Long.parseLong(line.substring(name.length()).strip()))
        .sum();
  }

  private static List<Path> descriptors(String targetPrefix) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> links = Files.list(Path.of("/proc/self/fd"))) {
      for (Path link : links.toList()) {
        try {
          if (Files.readSymbolicLink(link).toString().startsWith(targetPrefix)) {
            found.add(link);
          }
        } catch (NoSuchFileException e) {
          // It was closed after the listing.
        }
      }
    }
    return found;
  }
}
