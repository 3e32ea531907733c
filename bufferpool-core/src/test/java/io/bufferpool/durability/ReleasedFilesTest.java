package io.bufferpool.durability;

import static io.bufferpool.durability.Released.CHECKSUM;
import static io.bufferpool.durability.Released.PAGE;
import static io.bufferpool.durability.Released.PAGES;
import static io.bufferpool.durability.Released.contents;
import static io.bufferpool.durability.Released.named;
import static io.bufferpool.durability.Released.read;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileOptions;
import io.bufferpool.FrameInfo;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens files that released jars wrote. The note beside them says how they were made. */
@ParameterizedClass
@ValueSource(strings = {"0.1.0", "0.2.0"})
@Tag("frames")
class ReleasedFilesTest {
  private static final int PLAIN_SIZE = PAGES * PAGE + 77;
  private static final FileOptions CHECKED =
      FileOptions.defaults().withHook(PageHook.crc32c(CHECKSUM));

  @Parameter
  String release;

  @TempDir
  Path folder;

  @Test
  void plainPagesOpenWholeWithTheirTail() throws IOException {
    Path path = copy("plain.pages");
    try (BufferPool pool = pool();
        PagedFile file = pool.open(path)) {
      assertEquals(PLAIN_SIZE, file.size());
      assertEquals(PAGES + 1, file.pageCount());
      for (int page = 0; page <= PAGES; page++) {
        assertArrayEquals(plainPage(page), read(file, page), "page " + page);
      }
      try (InputStream channel = Channels.newInputStream(file.channel())) {
        assertArrayEquals(stored("plain.pages"), channel.readAllBytes());
      }
    }
    assertArrayEquals(stored("plain.pages"), Files.readAllBytes(path));
  }

  @Test
  void numbersReadAsTheyWerePut() throws IOException {
    try (BufferPool pool = pool();
        PagedFile file = pool.open(copy("plain.pages"))) {
      for (int page = 0; page <= PAGES; page++) {
        try (PageCursor cursor = file.read(page)) {
          ByteBuffer expected = contents(page);
          assertEquals(expected.getLong(0), cursor.getLong(0));
          assertEquals(expected.getInt(9), cursor.getInt(9));
          assertEquals(expected.getShort(13), cursor.getShort(13));
          assertEquals(expected.getChar(15), cursor.getChar(15));
          assertEquals(expected.getFloat(17), cursor.getFloat(17));
          assertEquals(expected.getDouble(21), cursor.getDouble(21));
        }
      }
    }
  }

  @Test
  void checksummedPagesOpenWhole() throws IOException {
    try (BufferPool pool = pool();
        PagedFile file = pool.open(copy("crc32c.pages"), CHECKED)) {
      assertEquals(PAGES * PAGE, file.size());
      for (int page = 0; page < PAGES; page++) {
        assertCheckedPage(file, page);
      }
    }
  }

  @Test
  void damagedAndMisplacedPagesAreRefused() throws IOException {
    byte[] bytes = stored("crc32c.pages");
    bytes[PAGE] ^= 1;
    bytes[2 * PAGE + CHECKSUM] ^= 1;
    bytes[4 * PAGE - 1] ^= 1;
    System.arraycopy(bytes, 0, bytes, 4 * PAGE, PAGE);
    try (BufferPool pool = pool();
        PagedFile file = pool.open(Files.write(folder.resolve("damaged"), bytes), CHECKED)) {
      for (int page : new int[] {1, 2, 3, 4}) {
        assertEquals(
            page,
            assertThrows(CorruptPageException.class, () -> read(file, page)).page());
      }
      assertCheckedPage(file, 0);
      assertCheckedPage(file, 5);
    }
  }

  @Test
  void plainPagesAreWrittenAsTheReleaseWroteThem() throws IOException {
    Path path = folder.resolve("new");
    try (BufferPool pool = pool();
        PagedFile file = pool.open(path)) {
      fill(file, PAGES + 1);
      file.truncate(PLAIN_SIZE);
    }
    assertArrayEquals(stored("plain.pages"), Files.readAllBytes(path));
  }

  @Test
  void checksummedPagesAreWrittenAsTheReleaseWroteThem() throws IOException {
    Path path = folder.resolve("new");
    try (BufferPool pool = pool();
        PagedFile file = pool.open(path, CHECKED)) {
      fill(file, PAGES);
    }
    assertArrayEquals(stored("crc32c.pages"), Files.readAllBytes(path));
  }

  @Test
  void theListWarmsExactlyItsPagesOnTheirNodes() throws IOException {
    try (Warnings warnings = new Warnings();
        BufferPool pool = pool();
        PagedFile file = pool.open(named("plain", PageStore.open(copy("plain.pages"))))) {
      long loaded = pool.warmUp(copy("resident.list")).join();
      assertEquals(List.of(), warnings.take());
      assertEquals(4, loaded);
      Map<Long, Integer> nodes =
          pool.inspect().collect(Collectors.toMap(FrameInfo::page, FrameInfo::node));
      assertEquals(Map.of(1L, 1, 2L, 0, 5L, 1, 8L, 0), nodes);
      for (long page : nodes.keySet()) {
        assertArrayEquals(plainPage((int) page), read(file, page), "page " + page);
      }
    }
  }

  private static BufferPool pool() {
    return BufferPool.builder()
        .frames(64)
        .pageSize(PAGE)
        .partitions(2)
        .topology(Topology.simulated(2, () -> 0))
        .build();
  }

  /** Returns a page of the plain file, which reads as zeros past the file's end. */
  private static byte[] plainPage(int page) {
    byte[] bytes = contents(page).array();
    Arrays.fill(bytes, Math.min(PAGE, PLAIN_SIZE - page * PAGE), PAGE, (byte) 0);
    return bytes;
  }

  private void assertCheckedPage(PagedFile file, int page) throws IOException {
    ByteBuffer expected =
        contents(page).put(CHECKSUM, stored("crc32c.pages"), page * PAGE + CHECKSUM, Integer.BYTES);
    assertArrayEquals(expected.array(), read(file, page), "page " + page);
  }

  /** Makes the calls that wrote the fixtures. */
  private static void fill(PagedFile file, int pages) throws IOException {
    for (int page = 0; page < pages; page++) {
      ByteBuffer values = contents(page);
      try (PageCursor cursor = file.allocate()) {
        for (int offset = 0; offset < PAGE; offset++) {
          cursor.putByte(offset, (byte) ((page * PAGE + offset) % 251));
        }
        cursor.putLong(0, values.getLong(0));
        cursor.putInt(9, values.getInt(9));
        cursor.putShort(13, values.getShort(13));
        cursor.putChar(15, values.getChar(15));
        cursor.putFloat(17, values.getFloat(17));
        cursor.putDouble(21, values.getDouble(21));
      }
    }
  }

  private byte[] stored(String name) throws IOException {
    return Released.bytes(release, name);
  }

  private Path copy(String name) throws IOException {
    return Files.write(folder.resolve(name), stored(name));
  }
}
