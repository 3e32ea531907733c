package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.PageStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskFailureTest {
  private static final int MIB = 1 << 20;
  private static final Logger LOG = Logger.getLogger("io.bufferpool.remote");

  @TempDir
  Path folder;

  private final FaultyDisk disk = new FaultyDisk();
  private final Origin origin = new Origin(1, 600_000);
  private final List<String> warnings = new CopyOnWriteArrayList<>();
  private final Handler handler = new Handler() {
    @Override
    public void publish(LogRecord entry) {
      if (entry.getLevel() == Level.WARNING) {
        warnings.add(entry.getMessage());
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  };

  @BeforeEach
  void listen() {
    LOG.setUseParentHandlers(false);
    LOG.addHandler(handler);
  }

  @AfterEach
  void stopListening() {
    LOG.removeHandler(handler);
    LOG.setUseParentHandlers(true);
  }

  /** Opens the tier, reads the whole object, and returns the statistics of that life. */
  private TierStats live() throws IOException {
    try (DiskTier tier = DiskTier.open(folder, MIB, disk)) {
      origin.checkAll(tier.cache("key", origin), 20_000);
      return tier.stats();
    }
  }

  private void change(String name, UnaryOperator<byte[]> change) throws IOException {
    Files.write(folder.resolve(name), change.apply(Files.readAllBytes(folder.resolve(name))));
  }

  @Test
  void randomDamageNeverGivesWrongBytesAndHeals() throws IOException {
    live();
    long found = 0;
    for (int seed = 0; seed < 80; seed++) {
      Random random = new Random(seed);
      origin.asynchronous = random.nextBoolean();
      change(
          random.nextBoolean() ? TierFiles.DATA : TierFiles.INDEX, bytes -> damage(bytes, random));
      TierStats damaged = live();
      found += damaged.damaged() + damaged.diskErrors();
      int before = origin.requests();
      live();
      assertEquals(before, origin.requests(), "seed " + seed);
    }
    assertTrue(found > 80 && !warnings.isEmpty(), found + " found");
  }

  private static byte[] damage(byte[] bytes, Random random) {
    int at = random.nextInt(bytes.length);
    int length = random.nextInt(bytes.length - at);
    switch (random.nextInt(5)) {
      case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 1 -> Arrays.fill(bytes, at, at + length, (byte) 0);
      case 2 -> IntStream.range(at, at + length).forEach(i -> bytes[i] = (byte) random.nextInt());
      case 3 -> System.arraycopy(bytes, at & -64, bytes, random.nextInt(at + 1) & -64, length);
      default -> {
        return Arrays.copyOf(bytes, at);
      }
    }
    return bytes;
  }

  @Test
  void oneFlippedBitCostsOneChunk() throws IOException {
    live();
    change(TierFiles.DATA, bytes -> {
      bytes[100_000] ^= 1;
      return bytes;
    });
    TierStats stats = live();
    assertEquals(1, stats.damaged());
    assertEquals(TierFiles.CHUNK, stats.fetches().bytes());
    assertEquals(1, warnings.size());
  }

  @Test
  void labelsFromBeforeAPowerCutDoNotVouchForNewerBytes() throws IOException {
    live();
    byte[] oldIndex = Files.readAllBytes(folder.resolve(TierFiles.INDEX));
    try (DiskTier tier = DiskTier.open(folder, MIB)) {
      tier.put("other", new Origin(2, 2 * MIB));
    }
    change(TierFiles.INDEX, bytes -> oldIndex);
    assertEquals(600_000, live().fetches().bytes());
  }

  /** A kill can come at any write, and must not find a label on bytes that are being replaced. */
  @Test
  void aSlotHasNoLabelWhileItIsWritten() throws IOException {
    disk.onWrite = (position, length) -> {
      ByteBuffer index = ByteBuffer.wrap(Files.readAllBytes(folder.resolve(TierFiles.INDEX)));
      int label = TierFiles.HEADER + (int) (position / TierFiles.CHUNK) * TierFiles.LABEL;
      assertEquals(ByteBuffer.allocate(TierFiles.LABEL), index.slice(label, TierFiles.LABEL));
    };
    try (DiskTier tier = DiskTier.open(folder, MIB, disk)) {
      tier.put("key", ByteBuffer.allocate(2 * MIB));
      assertTrue(tier.stats().evictions() > 0);
    }
  }

  @Test
  void anotherFormatVersionIsReported() throws IOException {
    live();
    change(
        TierFiles.INDEX, bytes -> ByteBuffer.wrap(bytes).putInt(Long.BYTES, 2).array());
    live();
    assertTrue(warnings.get(0).contains("format version 1"), warnings.toString());
    assertEquals(0, live().damaged());
  }

  @ParameterizedTest
  @ValueSource(strings = {TierFiles.DATA, TierFiles.INDEX})
  void aMissingFileCostsARefetch(String name) throws IOException {
    live();
    Files.delete(folder.resolve(name));
    assertEquals(600_000, live().fetches().bytes());
    assertEquals(0, live().fetches().count());
  }

  @Test
  void filesThatCannotBeOpenedGiveATierThatKeepsNothing() throws IOException {
    Files.createDirectory(folder.resolve(TierFiles.DATA));
    TierStats stats = live();
    assertEquals(1, stats.diskErrors());
    assertEquals(0, stats.usedBytes());
    assertEquals(1, warnings.size());
    Files.delete(folder.resolve(TierFiles.DATA));
    assertEquals(0, live().diskErrors());
  }

  @Test
  void aFullDiskKeepsWhatFitsAndTheRestOnceThereIsRoom() throws IOException {
    disk.onWrite = (position, length) -> {
      if (position + length > 200_000) {
        throw new IOException("No space left on device");
      }
    };
    try (DiskTier tier = DiskTier.open(folder, MIB, disk)) {
      PageStore store = tier.cache("key", origin);
      for (int pass = 0; pass < 5; pass++) {
        origin.checkAll(store, 16_384);
      }
      assertEquals(200_000 / TierFiles.CHUNK * TierFiles.CHUNK, tier.stats().usedBytes());
      assertTrue(tier.stats().diskErrors() > 100 && warnings.size() < 10, warnings.toString());
      assertTrue(warnings.get(0).contains("No space left"));
      disk.onWrite = (position, length) -> {};
      origin.checkAll(store, 16_384);
    }
    assertEquals(0, live().fetches().count());
  }

  @Test
  void oneBadSlotDoesNotStopOtherWrites() throws IOException {
    disk.onWrite = (position, length) -> {
      if (position == 3L * TierFiles.CHUNK) {
        throw new IOException("Input/output error");
      }
    };
    assertEquals(1, live().diskErrors());
    assertTrue(live().fetches().bytes() <= 2 * TierFiles.CHUNK);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDiskThatFailsEveryReadFailsNoReader(boolean asynchronous) throws IOException {
    origin.asynchronous = asynchronous;
    live();
    disk.onRead = (position, length) -> {
      throw new IOException("Input/output error");
    };
    TierStats stats = live();
    assertEquals(0, stats.hits().count());
    assertTrue(stats.diskErrors() > 0 && !warnings.isEmpty());
  }
}
