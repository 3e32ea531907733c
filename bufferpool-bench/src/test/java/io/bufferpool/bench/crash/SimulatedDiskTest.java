package io.bufferpool.bench.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulatedDiskTest {
  @Test
  void aPowerCutLosesTearsAndReordersOnlyUnforcedWrites() throws IOException {
    Set<String> outcomes = new HashSet<>();
    for (int seed = 0; seed < 300; seed++) {
      var disk = new SimulatedDisk(seed, 1);
      PageStore store = disk.open("a");
      write(store, "aa");
      store.force();
      write(store, "bb");
      write(store, "cc");
      disk.cutPower();
      ByteBuffer bytes = ByteBuffer.allocate(2);
      while (bytes.hasRemaining()) {
        assertTrue(store.read(bytes, bytes.position()) > 0);
      }
      outcomes.add("" + (char) bytes.get(0) + (char) bytes.get(1));
    }
    assertEquals(Set.of("aa", "ab", "ac", "ba", "bb", "bc", "ca", "cb", "cc"), outcomes);
  }

  @Test
  void someTransfersAreShort() throws IOException {
    PageStore store = new SimulatedDisk(1, 8).open("a");
    Set<Integer> written = new HashSet<>();
    Set<Integer> read = new HashSet<>();
    write(store, "x".repeat(16));
    for (int i = 0; i < 200; i++) {
      written.add(store.write(ByteBuffer.allocate(16), 0));
      read.add(store.read(ByteBuffer.allocate(2), 0));
    }
    assertEquals(Set.of(8, 16), written);
    assertEquals(Set.of(1, 2), read);
  }

  @Test
  void aForceThatFailsOnceForgetsItsWrites() throws IOException {
    var disk = new SimulatedDisk(1, 8);
    PageStore store = disk.open("a");
    write(store, "aa");
    disk.failAt(1, false);
    assertThrows(SimulatedDisk.Fault.class, store::force);
    store.force();
    assertEquals(2, store.size());
    disk.cutPower();
    assertEquals(0, store.size());
  }

  @Test
  void aPowerCutLosesAnyUnforcedChangeOfNamesButKeepsTheOrderOfOneName() throws IOException {
    assertEquals(Set.of("a", "b", "sub/c", "a d", "b d", "sub/c d"), namesAfterForcing());
  }

  @Test
  void aForceOfAFolderKeepsItsNamesAndNoOthers() throws IOException {
    assertEquals(Set.of("sub/c", "sub/c d"), namesAfterForcing("sub"));
    assertEquals(Set.of("sub/c d"), namesAfterForcing(""));
  }

  /** Renames a file twice and creates another, and returns the sets of names that power cuts then leave. */
  private static Set<String> namesAfterForcing(String... folders) throws IOException {
    Set<String> outcomes = new HashSet<>();
    SplittableRandom seeds = new SplittableRandom(1);
    for (int round = 0; round < 200; round++) {
      var disk = new SimulatedDisk(seeds.nextLong(), 1);
      Path home = new SimulatedProvider(disk, "/simulated", store -> store).home;
      disk.open("a");
      Files.move(home.resolve("a"), home.resolve("b"));
      Files.move(home.resolve("b"), home.resolve("sub/c"));
      AsynchronousFileChannel.open(home.resolve("d"), StandardOpenOption.CREATE_NEW)
          .close();
      for (String folder : folders) {
        try (var channel = AsynchronousFileChannel.open(home.resolve(folder))) {
          channel.force(true);
        }
      }
      disk.cutPower();
      outcomes.add(Stream.of("a", "b", "sub/c", "d")
          .filter(name -> Files.exists(home.resolve(name)))
          .collect(Collectors.joining(" ")));
    }
    return outcomes;
  }

  @Test
  void aPowerCutZeroesOnlyWholePagesThatHaveUnforcedWrites() throws IOException {
    Set<String> outcomes = new HashSet<>();
    for (int seed = 0; seed < 100; seed++) {
      var disk = new SimulatedDisk(seed, 1);
      PageStore store = disk.open("a");
      write(store, "aaaa");
      store.force();
      write(store, "b");
      disk.cutPower(name -> 2);
      ByteBuffer bytes = ByteBuffer.allocate(4);
      while (bytes.hasRemaining()) {
        assertTrue(store.read(bytes, bytes.position()) > 0);
      }
      outcomes.add(new String(bytes.array(), StandardCharsets.US_ASCII));
    }
    assertEquals(Set.of("aaaa", "baaa", "\0\0aa"), outcomes);
  }

  private static void write(PageStore store, String text) throws IOException {
    ByteBuffer bytes = StandardCharsets.US_ASCII.encode(text);
    while (bytes.hasRemaining()) {
      store.write(bytes, bytes.position());
    }
  }
}
