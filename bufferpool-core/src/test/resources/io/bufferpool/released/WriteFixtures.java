import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PageCursor;
import io.bufferpool.PageHook;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the fixtures into a new folder, with the release that is on the class path. */
final class WriteFixtures {
  private static final int PAGE = 512;
  private static final int PAGES = 8;
  private static final int TAIL = 77;
  private static final int CHECKSUM = 40;

  private static int node;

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
    }
  }

  private static PageStore named(String name, PageStore store) {
    return (PageStore) Proxy.newProxyInstance(
        PageStore.class.getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, values) ->
            method.getName().equals("toString") ? name : method.invoke(store, values));
  }
}
