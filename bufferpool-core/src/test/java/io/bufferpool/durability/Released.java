package io.bufferpool.durability;

import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.bufferpool.PageCursor;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The files that released jars wrote. The note beside them says how they were made. */
final class Released {
  static final int PAGE = 512;
  static final int PAGES = 8;
  static final int CHECKSUM = 40;

  private Released() {}

  static byte[] bytes(String release, String name) throws IOException {
    String resource = "/io/bufferpool/released/" + release + "/" + name;
    try (InputStream in = Released.class.getResourceAsStream(resource)) {
      assertNotNull(in, resource);
      return in.readAllBytes();
    }
  }

  /** Returns what the release was asked to put in a page, worked out without the pool. */
  static ByteBuffer contents(int page) {
    ByteBuffer bytes = ByteBuffer.allocate(PAGE).order(ByteOrder.LITTLE_ENDIAN);
    for (int offset = 0; offset < PAGE; offset++) {
      bytes.put(offset, (byte) ((page * PAGE + offset) % 251));
    }
    return bytes
        .putLong(0, 0x0102_0304_0506_0708L + page)
        .putInt(9, 0x8112_1314 + page)
        .putShort(13, (short) (0x9122 + page))
        .putChar(15, (char) (0xA132 + page))
        .putFloat(17, 1.1f + page)
        .putDouble(21, -2.3 - page);
  }

  static byte[] read(PagedFile file, long page) throws IOException {
    byte[] bytes = new byte[PAGE];
    try (PageCursor cursor = file.read(page)) {
      cursor.getBytes(0, bytes);
    }
    return bytes;
  }

  /** Lists and double-write files know a store by this name. A path would differ from run to run. */
  static PageStore named(String name, PageStore store) {
    return (PageStore) Proxy.newProxyInstance(
        PageStore.class.getClassLoader(),
        new Class<?>[] {PageStore.class},
        (proxy, method, values) -> switch (method.getName()) {
          case "toString" -> name;
          case "equals" -> proxy == values[0];
          default -> method.invoke(store, values);
        });
  }
}
