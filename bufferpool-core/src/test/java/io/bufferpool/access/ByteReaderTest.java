package io.bufferpool.access;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.ByteReader;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Ring;
import io.bufferpool.testing.Await;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Task;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("frames")
class ByteReaderTest {
  @ParameterizedTest
  @CsvSource({"NEVER, 0", "ALWAYS, 0", "NEVER, 0.4", "ALWAYS, 0.4"})
  void everyReadAgreesWithTheBytesOfTheFile(Ring ring, double chaos) throws IOException {
    int size = 40 * PAGE + 13;
    Random random = new Random(1);
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    ByteBuffer model = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    MemoryStore store = zeroed(0);
    store.write(ByteBuffer.wrap(bytes), 0);
    try (BufferPool pool = small(16).chaos(chaos, 1).build();
        PagedFile file = pool.open(store)) {
      ByteReader reader = file.reader(ring);
      for (int step = 0, at = 0; step < 5000; step++) {
        at = Math.min(size - 8, step % 8 == 0 ? random.nextInt(size) : at + random.nextInt(300));
        int count = random.nextInt(Math.min(200, (size - at) / 8) + 1);
        ByteBuffer rest = model.slice(at, size - at).order(ByteOrder.LITTLE_ENDIAN);
        assertEquals(
            List.of(model.get(at), model.getShort(at), model.getInt(at), model.getLong(at)),
            List.of(
                reader.getByte(at), reader.getShort(at), reader.getInt(at), reader.getLong(at)));
        byte[] some = new byte[count + 1];
        int[] ints = new int[count + 1];
        long[] longs = new long[count + 1];
        float[] floats = new float[count + 1];
        reader.getBytes(at, some, 1, count);
        reader.getInts(at, ints, 1, count);
        reader.getLongs(at, longs, 1, count);
        reader.getFloats(at, floats, 1, count);
        for (int index = 0; index < count; index++) {
          assertEquals(rest.get(index), some[index + 1]);
          assertEquals(rest.getInt(4 * index), ints[index + 1]);
          assertEquals(rest.getLong(8 * index), longs[index + 1]);
          assertEquals(rest.getFloat(4 * index), floats[index + 1]);
        }
      }
      assertEquals(bytes[size - 1], reader.getByte(size - 1));
      for (long position : new long[] {size - 1, size, 41 * PAGE, Long.MAX_VALUE}) {
        assertThrows(EOFException.class, () -> reader.getShort(position));
      }
      assertThrows(IndexOutOfBoundsException.class, () -> reader.getInt(-1));
      Await.until("nothing is held", () -> pool.stats().heldPages() == 0);
    }
  }

  @Test
  void itSeesWholeChangesAndGrowthAndItsHandlesClose() throws Exception {
    MemoryStore store = zeroed(1);
    try (BufferPool pool = small(4).build();
        PagedFile file = pool.open(store)) {
      PagedFile view = pool.open(store, FileOptions.defaults().withReadOnly(true));
      ByteReader reader = view.reader(Ring.NEVER);
      Task<Void> writer = Task.run(() -> {
        for (int round = 0; round < 100_000; round++) {
          try (PageCursor page = file.write(0)) {
            page.fill(0, PAGE, (byte) round);
          }
        }
      });
      for (long[] words = new long[PAGE / 8]; !writer.isDone(); ) {
        reader.getLongs(0, words, 0, words.length);
        assertEquals(words[0], words[words.length - 1]);
      }
      writer.join();
      file.allocate().close();
      assertEquals(0, reader.getLong(PAGE));
      view.close();
      assertThrows(IllegalStateException.class, () -> reader.getLong(PAGE));
    }
  }
}
