package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Random;
import org.apache.lucene.store.AlreadyClosedException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PooledInputTest {
  private static final int PAGE = 4096;

  private final BufferPool pool = BufferPool.builder().frames(64).pageSize(PAGE).build();
  private final ByteBuffer bytes = ByteBuffer.allocate(4 * PAGE);
  private Directory directory;
  private PooledInput input;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    new Random(1).nextBytes(bytes.array());
    Files.write(folder.resolve("file"), bytes.array());
    directory = new PooledDirectory(pool, folder);
    input = (PooledInput) directory.openInput("file", IOContext.DEFAULT);
  }

  @AfterEach
  void close() throws IOException {
    IOUtils.close(input, directory, pool);
  }

  @Test
  void readsByPositionAndInSequenceShareAWindowAndDoNotDisturbEachOther() throws IOException {
    ByteBuffer expected = bytes.slice(13, 3 * PAGE).order(ByteOrder.LITTLE_ENDIAN);
    PooledInput slice = input.slice("part", 13, 3 * PAGE);
    Random random = new Random(2);
    int room = expected.capacity() - Long.BYTES;
    for (int step = 0, at = 0; step < 200_000; step++) {
      at = (random.nextInt(300) == 0 ? random.nextInt(room) : at + random.nextInt(12)) % room;
      switch (random.nextInt(4)) {
        case 0 -> assertEquals(expected.get(at), slice.readByte(at));
        case 1 -> assertEquals(expected.getShort(at), slice.readShort(at));
        case 2 -> assertEquals(expected.getInt(at), slice.readInt(at));
        default -> assertEquals(expected.getLong(at), slice.readLong(at));
      }
      if (random.nextInt(50) == 0 && expected.remaining() >= Integer.BYTES) {
        assertEquals(expected.getInt(), slice.readInt());
      }
      assertEquals(expected.position(), slice.getFilePointer());
    }
  }

  @Test
  void aWindowEndsWithItsSliceAndWithItsFile() throws IOException {
    RandomAccessInput slice = input.randomAccessSlice(100, 500);
    for (int at = 0; at < 500; at++) {
      assertEquals(bytes.get(100 + at), slice.readByte(at));
    }
    assertThrows(EOFException.class, () -> slice.readByte(500));
    assertThrows(EOFException.class, () -> slice.readLong(493));
    assertThrows(EOFException.class, () -> slice.readLong(Long.MAX_VALUE));
    assertThrows(IllegalArgumentException.class, () -> slice.readByte(-1));
    input.close();
    assertThrows(AlreadyClosedException.class, () -> slice.readByte(499));
  }

  @Test
  void anInputIsLoadedWhenThePoolHasAllItsPages() throws IOException {
    PooledInput slice = input.slice("part", PAGE - 1, 2);
    assertEquals(Optional.of(false), slice.isLoaded());
    slice.readByte();
    assertEquals(Optional.of(false), slice.isLoaded());
    slice.readByte();
    assertEquals(Optional.of(true), slice.isLoaded());
    assertEquals(Optional.of(false), input.isLoaded());
    assertEquals(Optional.of(true), input.slice("empty", 3 * PAGE, 0).isLoaded());
  }
}
