import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.WriteAheadLog;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the fixtures into a new folder, with the release that is on the class path. */
final class WriteFixtures {
  private static final int PAGE = 512;
  private static final int PAGES = 8;
  private static final int TAIL = 77;
  private static final int CHECKSUM = 40;
  private static final int LSN = 48;
  private static final long LOG_START = 0x0011_2233_4455_6600L;
  private static final FileOptions LOGGED =
      FileOptions.defaults().withHook(PageHook.crc32c(CHECKSUM)).withLsnAt(LSN);

  private static int node;
  private static volatile long logEnd;
  private static volatile boolean crashing;

  public static void main(String[] arguments) throws IOException {
    Path folder = Files.createDirectory(Path.of(arguments[0]));
    try (BufferPool pool = pool()) {
      PagedFile plain = pool.open(folder.resolve("plain.pages"));
      fill(plain, PAGES + 1);
      plain.truncate(PAGES * PAGE + TAIL);
      FileOptions checked = FileOptions.defaults().withHook(PageHook.crc32c(CHECKSUM));
      fill(pool.open(folder.resolve("crc32c.pages"), checked), PAGES);
    }
    try (BufferPool pool = pool()) {
      PagedFile file = pool.open(named("plain", PageStore.open(folder.resolve("plain.pages"))));
      for (long page : new long[] {1, 2, 5, 8}) {
        node = (int) (page % 2);
        file.read(page).close();
      }
      pool.saveResidentPages(folder.resolve("resident.list"));
    }
    try (BufferPool pool = logged().build()) {
      fillLogged(pool.open(folder.resolve("lsn.pages"), LOGGED));
    }
    crash(folder);
  }

  /** Writes pages 2 to 4 three times, and ends the JVM halfway through the last write of page 3. */
  private static void crash(Path folder) throws IOException {
    BufferPool pool = logged().doubleWrite(folder.resolve("torn.double")).build();
    PageStore store = tearing(PageStore.open(folder.resolve("torn.pages")), 3 * PAGE + PAGE / 2);
    PagedFile file = pool.open(named("torn", store), LOGGED);
    fillLogged(file);
    file.flush();
    for (int version = 1; version <= 2; version++) {
      for (int page = 2; page <= 4; page++) {
        try (PageCursor cursor = file.write(page)) {
          cursor.putLong(64, version);
          cursor.putLong(PAGE - Long.BYTES, version);
          cursor.setLsn(++logEnd);
        }
      }
      crashing = version == 2;
      file.flush();
    }
    throw new IllegalStateException("No write was torn");
  }

  /** Returns the settings of a pool with a new log, which is always durable. */
  private static BufferPool.Builder logged() {
    logEnd = LOG_START;
    return BufferPool.builder()
        .frames(64)
        .pageSize(PAGE)
        .backgroundWriter(false)
        .writeAheadLog(new WriteAheadLog() {
          @Override
          public long currentLsn() {
            return logEnd;
          }

          @Override
          public long durableLsn() {
            return logEnd;
          }

          @Override
          public void flushTo(long lsn) {}
        });
  }

  private static BufferPool pool() {
    return BufferPool.builder()
        .frames(64)
        .pageSize(PAGE)
        .partitions(2)
        .topology(Topology.simulated(2, () -> node))
        .build();
  }

  private static void fill(PagedFile file, int pages) throws IOException {
    for (int page = 0; page < pages; page++) {
      try (PageCursor cursor = file.allocate()) {
        put(cursor, page);
      }
    }
  }

  private static void fillLogged(PagedFile file) throws IOException {
    for (int page = 0; page < PAGES; page++) {
      try (PageCursor cursor = file.allocate()) {
        put(cursor, page);
        cursor.setLsn(++logEnd);
      }
    }
  }

  private static void put(PageCursor cursor, int page) {
    for (int offset = 0; offset < PAGE; offset++) {
      cursor.putByte(offset, (byte) ((page * PAGE + offset) % 251));
    }
    cursor.putLong(0, 0x0102_0304_0506_0708L + page);
    cursor.putInt(9, 0x8112_1314 + page);
    cursor.putShort(13, (short) (0x9122 + page));
    cursor.putChar(15, (char) (0xA132 + page));
    cursor.putFloat(17, 1.1f + page);
    cursor.putDouble(21, -2.3 - page);
  }

  /** Once the crash is due, the store writes only the bytes before a position, and ends the JVM. */
  private static PageStore tearing(PageStore store, long cut) {
    return (PageStore) Proxy.newProxyInstance(
        PageStore.class.getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, values) -> {
          if (crashing && method.getName().equals("write")) {
            ByteBuffer bytes = (ByteBuffer) values[0];
            long position = (long) values[1];
            store.write(bytes.slice(bytes.position(), (int) (cut - position)), position);
            Runtime.getRuntime().halt(0);
          }
          return method.invoke(store, values);
        });
  }

  private static PageStore named(String name, PageStore store) {
    return (PageStore) Proxy.newProxyInstance(
        PageStore.class.getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, values) ->
            method.getName().equals("toString") ? name : method.invoke(store, values));
  }
}
