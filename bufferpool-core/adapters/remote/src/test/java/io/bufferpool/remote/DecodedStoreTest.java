package io.bufferpool.remote;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.remote.DecodedStore.Block;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecodedStoreTest {
  private static final int PAGE = 8192;
  private static final FileOptions READ_ONLY = FileOptions.defaults().withReadOnly(true);

  /** Repeats a block's bytes up to its decoded length. */
  private static final BlockDecoder REPEAT = (block, encoded, length) -> {
    byte[] decoded = new byte[length];
    for (int i = 0; i < length; i++) {
      decoded[i] = encoded[i % encoded.length];
    }
    return decoded;
  };

  private final Origin origin = new Origin(1, 1 << 20);

  /** Each block is followed by a trailer of five bytes, as many formats have. */
  private static List<Block> evenBlocks(int decodedBytes) {
    return IntStream.range(0, 20)
        .mapToObj(i -> new Block(i * 1005L, 1000, decodedBytes))
        .toList();
  }

  private byte[] contentOf(Block block) throws IOException {
    return REPEAT.decode(
        0, origin.expected(block.position(), block.encodedBytes()), block.decodedBytes());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, PAGE})
  void anyRangeOfAnyLayoutHasTheDecodedBytes(int alignment) throws IOException {
    Random random = new Random(alignment);
    origin.longestReply = 777;
    List<Block> blocks = new ArrayList<>();
    ByteArrayOutputStream model = new ByteArrayOutputStream();
    long next = 0;
    for (int i = 0; i < 100; i++) {
      Block block = new Block(
          random.nextInt(5) == 0 ? random.nextInt(500_000) : next,
          1 + random.nextInt(3000),
          1 + random.nextInt(20_000));
      next = block.end() + random.nextInt(10);
      blocks.add(block);
      model.write(new byte[Math.floorMod(-model.size(), alignment)]);
      model.write(contentOf(block));
    }
    byte[] expected = model.toByteArray();
    DecodedStore store = DecodedStore.open(origin, blocks, REPEAT, alignment);
    assertEquals(expected.length, store.size());
    for (int i = 0; i < 300; i++) {
      origin.asynchronous = random.nextBoolean();
      int from = random.nextInt(expected.length);
      int to = Math.min(expected.length, from + 1 + random.nextInt(60_000));
      assertArrayEquals(
          Arrays.copyOfRange(expected, from, to), Origin.readFrom(store, from, to - from));
    }
    assertEquals(-1, store.read(ByteBuffer.allocate(1), store.size()));
  }

  @Test
  void aRangeIsOneRequestAndDecodesEachBlockOnce() throws IOException {
    DecodedStore store = DecodedStore.open(origin, evenBlocks(30_000), REPEAT);
    Origin.readFrom(store, 0, (int) store.size());
    assertEquals(1, origin.reads.get());
    assertEquals(20, store.stats().count());
    assertEquals(store.size(), store.stats().bytes());
  }

  @Test
  void aBlockThatIsReadPageByPageIsFetchedAndDecodedOnce() throws IOException {
    List<Block> blocks = evenBlocks(30_000);
    DecodedStore store = DecodedStore.open(origin, blocks, REPEAT, PAGE);
    try (BufferPool pool = BufferPool.builder().frames(64).build();
        PagedFile file = pool.open(store, READ_ONLY)) {
      for (int pass = 0; pass < 2; pass++) {
        byte[] found = new byte[30_000];
        file.reader(Ring.NEVER).getBytes(store.positionOf(7), found, 0, found.length);
        assertArrayEquals(contentOf(blocks.get(7)), found);
      }
    }
    assertEquals(1, origin.reads.get());
    assertEquals(1, store.stats().count());
    assertEquals(1, origin.closes.get());
    assertThrows(ClosedChannelException.class, () -> store.read(ByteBuffer.allocate(1), 0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBadBlockFailsOnlyItsOwnPages(boolean asynchronous) throws IOException {
    BlockDecoder decoder = (block, encoded, length) -> switch (block) {
      case 3 -> throw new IOException("bad checksum");
      case 5 -> throw new ArrayIndexOutOfBoundsException();
      case 7 -> new byte[length - 1];
      case 8 -> new byte[length + 1];
      case 11 -> null;
      default -> REPEAT.decode(block, encoded, length);
    };
    List<Block> blocks = evenBlocks(5000);
    DecodedStore store =
        DecodedStore.open(origin.asynchronous(asynchronous), blocks, decoder, PAGE);
    try (BufferPool pool = BufferPool.builder().frames(256).build();
        PagedFile file = pool.open(store, READ_ONLY)) {
      assertThrows(CompletionException.class, file.load(LongStream.range(0, 20).toArray())::join);
      assertEquals(15, file.residentPages());
      for (int block = 0; block < 20; block++) {
        long position = store.positionOf(block);
        if (Set.of(3, 5, 7, 8, 11).contains(block)) {
          IOException error =
              assertThrows(IOException.class, () -> Origin.readFrom(store, position, 1));
          assertTrue(error.getMessage().contains("block " + block), error.getMessage());
        } else {
          byte[] found = new byte[5000];
          file.reader(Ring.NEVER).getBytes(position, found, 0, found.length);
          assertArrayEquals(contentOf(blocks.get(block)), found);
        }
      }
    }
  }

  @Test
  void noBlocksMakeAnEmptyFile() throws IOException {
    DecodedStore store = DecodedStore.open(origin, List.of(), REPEAT);
    assertEquals(0, store.size());
    assertEquals(-1, store.readAsync(ByteBuffer.allocate(1), 0).join());
    assertThrows(IndexOutOfBoundsException.class, () -> store.positionOf(0));
  }

  @Test
  void badInputIsRefused() {
    assertThrows(IllegalArgumentException.class, () -> new Block(-1, 1, 1));
    assertThrows(IllegalArgumentException.class, () -> new Block(0, 0, 1));
    assertThrows(IllegalArgumentException.class, () -> new Block(0, 1, 0));
    assertThrows(IllegalArgumentException.class, () -> new Block(Long.MAX_VALUE, 1, 1));
    assertThrows(
        IllegalArgumentException.class, () -> DecodedStore.open(origin, List.of(), REPEAT, 0));
    assertThrows(
        EOFException.class,
        () -> DecodedStore.open(origin, List.of(new Block(1 << 20, 1, 1)), REPEAT));
  }
}
