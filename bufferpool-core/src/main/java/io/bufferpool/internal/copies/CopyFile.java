package io.bufferpool.internal.copies;

import io.bufferpool.PageStore;
import io.bufferpool.internal.io.Stores;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of the double-write file, which the manual lays out: a header, and regions that batches are appended
 * to. Every checksum is salted, so that neither a page's bytes nor another such file can pass for a batch's head.
 */
final class CopyFile {
  static final int VERSION = 2;
  static final int BLOCK = 4096;

  private static final long MAGIC = 0x4250_4442_4C57_5254L; // "BPDBLWRT"
  private static final int HEADER_BYTES = 32;
  private static final int MAX_REGION_BYTES = 16 << 20;

  /** Even the smallest region has this much room for names, beside eight pages. */
  private static final int NAME_ROOM = 4 * BLOCK;

  /** A record is the checksum of its body, the body's length, and the body. */
  private static final int RECORD_BYTES = 2 * Integer.BYTES;

  final PageStore store;
  final int version;
  final int pageSize;
  final int regionBytes;
  private final long salt;

  /** Has room for the largest batch so far, so that each is one write. */
  private ByteBuffer buffer = ByteBuffer.allocate(0);

  /**
   * Gives the copies of a file another name, or with an empty new name voids those from a page up. In a rename, the
   * last number stands for the file that is to be replaced.
   */
  record Change(String name, String newName, long firstPage) {
    int bytes() {
      return bytesOf(name) + bytesOf(newName) + Long.BYTES;
    }
  }

  /** One copy. Its name is empty if that is the same as the last entry's. */
  record Entry(String name, long page, int checksum) {
    int bytes() {
      return bytesOf(name) + Long.BYTES + Integer.BYTES;
    }
  }

  /**
   * What a batch says. Its changes concern the copies of earlier batches.
   *
   * @param previous the serial number of the last batch that was forced, since those that failed are skipped
   * @param oldest that of the first batch which still counts
   * @param home the folder that the double-write file was in when these names were right, or an empty text
   * @param moves the renames and unlinks that may or may not have happened
   */
  record Head(
      long serial,
      long previous,
      long oldest,
      String home,
      List<Change> moves,
      List<Change> changes,
      List<Entry> entries) {
    int bytes() {
      return RECORD_BYTES
          + 3 * Long.BYTES
          + bytesOf(home)
          + 3 * Integer.BYTES
          + Stream.concat(moves.stream(), changes.stream())
              .mapToInt(Change::bytes)
              .sum()
          + entries.stream().mapToInt(Entry::bytes).sum();
    }
  }

  /** A head, and where it, its first copy and the next batch lie. */
  record Batch(Head head, long start, long firstCopy, long end) {}

  private CopyFile(PageStore store, int version, int pageSize, int regionBytes, long salt) {
    this.store = store;
    this.version = version;
    this.pageSize = pageSize;
    this.regionBytes = regionBytes;
    this.salt = salt;
  }

  /** Chooses the layout of a new file, and writes nothing. */
  static CopyFile plan(PageStore store, int pageSize, long poolBytes) {
    long pageBytes = Math.max(8L * pageSize, Math.min(MAX_REGION_BYTES, 2 * poolBytes));
    return new CopyFile(
        store, VERSION, pageSize, NAME_ROOM + (int) roundUp(pageBytes), Host.secret());
  }

  /** Tells whether a store has something that was never a double-write file. */
  static boolean isForeign(PageStore store) throws IOException {
    ByteBuffer header = Stores.read(store, 0, HEADER_BYTES);
    return header.getLong(0) != MAGIC && !isBlank(store, header);
  }

  private static boolean isBlank(PageStore store, ByteBuffer header) throws IOException {
    return store.size() <= HEADER_BYTES && header.equals(ByteBuffer.allocate(HEADER_BYTES));
  }

  /** Reads the header, or returns null if the store is empty. */
  static @Nullable CopyFile read(PageStore store, int pageSize) throws IOException {
    ByteBuffer header = Stores.read(store, 0, HEADER_BYTES);
    if (isBlank(store, header)) {
      return null;
    } else if (header.getLong(0) != MAGIC
        || header.getInt(28) != checksum(0, header.slice(0, 28))) {
      throw new IOException(store + " is damaged, or is no double-write file. If the last pool"
          + " closed cleanly, delete it. If not, torn pages cannot be repaired from it");
    } else if (header.getInt(8) < 1 || header.getInt(8) > VERSION) {
      throw new IOException(store + " is a double-write file of version " + header.getInt(8)
          + ", and this release reads up to " + VERSION + "; use the release that wrote it");
    } else if (header.getInt(12) != pageSize) {
      throw new IOException(
          store + " has pages of " + header.getInt(12) + " bytes, but the pool has" + " pageSize="
              + pageSize + ". Build the pool with pageSize(" + header.getInt(12) + ")");
    }
    return new CopyFile(store, header.getInt(8), pageSize, header.getInt(16), header.getLong(20));
  }

  void writeHeader() throws IOException {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
        .putLong(MAGIC)
        .putInt(version)
        .putInt(pageSize)
        .putInt(regionBytes)
        .putLong(salt);
    Stores.write(store, header.putInt(checksum(0, header.slice(0, 28))).flip(), 0);
    store.force();
  }

  /** Writes a batch again. After a failed force, Linux serves bytes that it will never write. */
  void rewrite(Batch batch) throws IOException {
    int bytes = (int) (batch.end() - batch.start());
    Stores.write(store, Stores.read(store, batch.start(), bytes), batch.start());
  }

  long startOf(int region) {
    return BLOCK + (long) region * regionBytes;
  }

  int regionOf(long position) {
    return (int) ((position - BLOCK) / regionBytes);
  }

  /** Returns how many regions the store reaches into. */
  int regions() throws IOException {
    long size = store.size();
    return size <= BLOCK ? 0 : regionOf(size - 1) + 1;
  }

  /** Returns the room that a batch takes. Batches share no block, so tearing one cannot harm another. */
  long lengthOf(int headBytes, int pages) {
    return roundUp(headBytes) + roundUp((long) pages * pageSize);
  }

  /** Returns a region's batches, up to the first whose head is torn or left from an earlier use. */
  List<Batch> readRegion(int region) throws IOException {
    List<Batch> batches = new ArrayList<>();
    long end = startOf(region + 1);
    for (long position = startOf(region), last = 0; position < end; ) {
      ByteBuffer body = readRecord(position, (int) (end - position));
      if (body == null || body.getLong(0) <= last) {
        break;
      }
      Head head = new Head(
          body.getLong(),
          body.getLong(),
          body.getLong(),
          text(body),
          list(body, () -> new Change(text(body), text(body), body.getLong())),
          list(body, () -> new Change(text(body), text(body), body.getLong())),
          list(body, () -> new Entry(text(body), body.getLong(), body.getInt())));
      Batch batch = batchAt(position, head);
      batches.add(batch);
      last = head.serial();
      position = batch.end();
    }
    return batches;
  }

  private Batch batchAt(long position, Head head) {
    int bytes = head.bytes();
    return new Batch(
        head,
        position,
        position + roundUp(bytes),
        position + lengthOf(bytes, head.entries().size()));
  }

  /** Writes a batch and forces it. */
  Batch write(long position, Head head, List<ByteBuffer> pages) throws IOException {
    Batch batch = batchAt(position, head);
    if (buffer.capacity() < batch.end() - position) {
      buffer = ByteBuffer.allocate((int) (batch.end() - position));
    }
    buffer.clear().position(RECORD_BYTES);
    put(buffer.putLong(head.serial()).putLong(head.previous()).putLong(head.oldest()), head.home());
    for (List<Change> changes : List.of(head.moves(), head.changes())) {
      buffer.putInt(changes.size());
      changes.forEach(
          change -> put(put(buffer, change.name()), change.newName()).putLong(change.firstPage()));
    }
    buffer.putInt(head.entries().size());
    head.entries()
        .forEach(entry -> put(buffer, entry.name()).putLong(entry.page()).putInt(entry.checksum()));
    int length = buffer.position() - RECORD_BYTES;
    buffer
        .putInt(0, checksum(salt + position, buffer.slice(RECORD_BYTES, length)))
        .putInt(Integer.BYTES, length);
    int firstCopy = (int) (batch.firstCopy() - position);
    Arrays.fill(buffer.array(), buffer.position(), firstCopy, (byte) 0);
    buffer.position(firstCopy);
    pages.forEach(page -> buffer.put(page.duplicate()));
    Stores.write(store, buffer.flip(), position);
    store.force();
    return batch;
  }

  /** Returns a copy's bytes, or null if they are damaged. */
  @Nullable
  ByteBuffer readCopy(long position, int checksum) throws IOException {
    ByteBuffer bytes = Stores.read(store, position, pageSize);
    return checksum(bytes) == checksum ? bytes : null;
  }

  /** Returns the body of a record that has at most so many bytes, or null if it is not whole. */
  @Nullable
  ByteBuffer readRecord(long position, int most) throws IOException {
    ByteBuffer start = Stores.read(store, position, RECORD_BYTES);
    int length = start.getInt(Integer.BYTES);
    if (length <= 0 || length > most - RECORD_BYTES) {
      return null;
    }
    ByteBuffer body = Stores.read(store, position + RECORD_BYTES, length);
    return start.getInt(0) == checksum(salt + position, body) ? body : null;
  }

  int checksum(ByteBuffer page) {
    return checksum(salt, page);
  }

  private static int checksum(long seed, ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, seed));
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }

  private static <T> List<T> list(ByteBuffer body, Supplier<T> next) {
    return Stream.generate(next).limit(body.getInt()).toList();
  }

  private static int bytesOf(String text) {
    return Integer.BYTES + text.getBytes(StandardCharsets.UTF_8).length;
  }

  private static ByteBuffer put(ByteBuffer body, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    return body.putInt(bytes.length).put(bytes);
  }

  private static String text(ByteBuffer body) {
    byte[] bytes = new byte[body.getInt()];
    body.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  static long roundUp(long bytes) {
    return (bytes + BLOCK - 1) & -BLOCK;
  }
}
