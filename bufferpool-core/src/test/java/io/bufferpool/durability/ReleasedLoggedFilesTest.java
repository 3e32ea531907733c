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
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.CorruptPageException;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.testing.Warnings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens pages with LSNs that released jars wrote, and repairs a file that they left torn. */
@ParameterizedClass
@ValueSource(strings = "0.2.0")
@Tag("frames")
class ReleasedLoggedFilesTest {
  private static final int LSN = 48;
  private static final long LOG_START = 0x0011_2233_4455_6600L;
  private static final int TORN = 3;
  private static final FileOptions LOGGED =
      FileOptions.defaults().withHook(PageHook.crc32c(CHECKSUM)).withLsnAt(LSN);

  /** How many changes each page of the torn file has once it is repaired. */
  private static final int[] CHANGES = {0, 0, 2, 2, 1, 0, 0, 0};

  @Parameter
  String release;

  @TempDir
  Path folder;

  private final Log log = new Log();

  @Test
  void pagesOpenWholeWithTheirLsns() throws IOException {
    try (BufferPool pool = settings().build();
        PagedFile file = pool.open(copy("lsn.pages"), LOGGED)) {
      assertEquals(PAGES * PAGE, file.size());
      for (int page = 0; page < PAGES; page++) {
        assertPage(file, page, 0);
      }
    }
  }

  @Test
  void aLoadedPageKeepsItsStoredLsnAndWaitsForTheLog() throws IOException {
    Path path = copy("lsn.pages");
    try (BufferPool pool = settings().build();
        PagedFile file = pool.open(path, LOGGED)) {
      try (PageCursor cursor = file.write(5)) {
        cursor.setLsn(1); // Recovery does this for an old record that it need not redo.
      }
      file.flush();
      assertEquals(1, file.stats().writes());
      assertTrue(log.durableLsn() >= lsn(5, 0), "The log is durable up to the stored LSN");
    }
    assertArrayEquals(Released.bytes(release, "lsn.pages"), Files.readAllBytes(path));
  }

  @Test
  void pagesWithLsnsAreWrittenAsTheReleaseWroteThem() throws IOException {
    Path path = folder.resolve("new");
    try (BufferPool pool = settings().build();
        PagedFile file = pool.open(path, LOGGED)) {
      for (int page = 0; page < PAGES; page++) {
        try (PageCursor cursor = file.allocate()) {
          cursor.putBytes(0, contents(page).array());
          cursor.setLsn(lsn(page, 0));
        }
      }
    }
    assertArrayEquals(Released.bytes(release, "lsn.pages"), Files.readAllBytes(path));
  }

  @Test
  void theTornPageIsRefusedWithoutTheDoubleWriteFile() throws IOException {
    try (BufferPool pool = settings().build();
        PagedFile file = openTorn(pool, copy("torn.pages"))) {
      assertEquals(
          TORN, assertThrows(CorruptPageException.class, () -> read(file, TORN)).page());
    }
  }

  @Test
  void onlyTheTornPageIsRestoredAndFromItsNewestCopy() throws IOException {
    Path path = copy("torn.pages");
    try (Warnings warnings = new Warnings();
        BufferPool pool = settings().doubleWrite(copy("torn.double")).build();
        PagedFile file = openTorn(pool, path)) {
      assertEquals(List.of(), warnings.take());
      assertRepaired(file);
    }
    try (BufferPool pool = settings().build();
        PagedFile file = openTorn(pool, path)) {
      assertRepaired(file);
    }
  }

  @Test
  void theCopiesOutlastTheWritesOfOtherFiles() throws IOException {
    Path copies = copy("torn.double");
    try (BufferPool pool = settings().doubleWrite(copies).build();
        PagedFile other = pool.open(folder.resolve("other"), LOGGED)) {
      // These pages fill each of the double-write file's regions several times.
      for (int page = 0; page < 2048; page++) {
        try (PageCursor cursor = other.allocate()) {
          cursor.setLsn(log.currentLsn());
        }
      }
    }
    try (BufferPool pool = settings().doubleWrite(copies).build();
        PagedFile file = openTorn(pool, copy("torn.pages"))) {
      assertRepaired(file);
    }
  }

  private BufferPool.Builder settings() {
    return BufferPool.builder().frames(64).pageSize(PAGE).writeAheadLog(log);
  }

  private static PagedFile openTorn(BufferPool pool, Path path) throws IOException {
    return pool.open(named("torn", PageStore.open(path)), LOGGED);
  }

  private static void assertRepaired(PagedFile file) throws IOException {
    assertEquals(PAGES, file.pageCount());
    for (int page = 0; page < PAGES; page++) {
      assertPage(file, page, CHANGES[page]);
    }
  }

  /** Compares all of a page but its checksum, which the read itself has checked. */
  private static void assertPage(PagedFile file, int page, int changes) throws IOException {
    byte[] found = read(file, page);
    ByteBuffer expected = contents(page)
        .putLong(LSN, lsn(page, changes))
        .put(CHECKSUM, found, CHECKSUM, Integer.BYTES);
    if (changes > 0) {
      expected.putLong(64, changes).putLong(PAGE - Long.BYTES, changes);
    }
    assertArrayEquals(expected.array(), found, "page " + page);
  }

  /** The release logged one record for each page, and then two rounds of changes to pages 2 to 4. */
  private static long lsn(int page, int changes) {
    return LOG_START + 1 + (changes == 0 ? page : PAGES + 3 * (changes - 1) + page - 2);
  }

  private Path copy(String name) throws IOException {
    return Files.write(folder.resolve(name), Released.bytes(release, name));
  }

  /** A log that ends after all of the release's records, and flushes no further than asked. */
  private static final class Log implements WriteAheadLog {
    private final AtomicLong durable = new AtomicLong();

    @Override
    public long currentLsn() {
      return LOG_START + 100;
    }

    @Override
    public long durableLsn() {
      return durable.get();
    }

    @Override
    public void flushTo(long lsn) {
      durable.accumulateAndGet(lsn, Math::max);
    }
  }
}
