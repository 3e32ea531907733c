package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.FileInUseException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills a JVM that is writing a tier, with the signal that it cannot catch. */
@Tag("slow")
class TierKillTest {
  private static final int CAPACITY = 4 << 20;
  private static final int SIZE = 300_001;
  private static final int OBJECTS = 40;

  @TempDir
  Path folder;

  /** Reads one object whole, and then more than the tier holds at random. It prints a line after each read. */
  public static void main(String[] args) throws IOException {
    DiskTier tier = DiskTier.open(Path.of(args[0]), CAPACITY);
    Origin kept = new Origin(OBJECTS, SIZE);
    kept.checkAll(tier.cache("kept", kept), 8192);
    Random random = new Random(Long.parseLong(args[1]));
    while (!System.out.checkError()) {
      int object = random.nextInt(OBJECTS);
      Origin origin = new Origin(object, SIZE);
      origin.checkSome(tier.cache("key" + object, origin), random);
      kept.checkAll(tier.cache("kept", kept), SIZE);
      System.out.println("read");
    }
  }

  @Test
  void aKilledProcessLeavesASoundTierAndNoLock() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      Process child = new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-cp",
              System.getProperty("java.class.path"),
              TierKillTest.class.getName(),
              folder.toString(),
              String.valueOf(round))
          .redirectError(ProcessBuilder.Redirect.INHERIT)
          .start();
      try (BufferedReader lines = child.inputReader()) {
        for (int reads = 1 + random.nextInt(200); reads > 0; reads--) {
          assertEquals("read", lines.readLine());
        }
        assertThrows(FileInUseException.class, () -> DiskTier.open(folder, CAPACITY));
        assertTrue(child.isAlive());
        child.toHandle().destroyForcibly();
        assertNotEquals(0, child.waitFor());
      } finally {
        child.destroyForcibly();
      }
      checkSurvivor();
    }
  }

  private void checkSurvivor() throws IOException {
    try (DiskTier tier = DiskTier.open(folder, CAPACITY)) {
      Origin kept = new Origin(OBJECTS, SIZE);
      kept.checkAll(tier.cache("kept", kept), 8192);
      assertEquals(0, kept.requests());
      for (int object = 0; object < OBJECTS; object++) {
        Origin origin = new Origin(object, SIZE);
        origin.checkAll(tier.cache("key" + object, origin), TierFiles.CHUNK);
      }
      assertEquals(0, tier.stats().damaged() + tier.stats().diskErrors());
    }
  }
}
