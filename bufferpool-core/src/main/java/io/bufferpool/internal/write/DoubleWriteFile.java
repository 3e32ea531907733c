package io.bufferpool.internal.write;

import io.bufferpool.PageStore;
import io.bufferpool.internal.io.Stores;
import io.bufferpool.internal.support.Host;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of the double-write file, which the manual's page on durability lays out: a header, two copies of a table of files, and regions
 * that batches of pages are appended to. Every checksum is salted, so that neither a page's bytes nor another such file can pass for a record.
 */
final class DoubleWriteFile {
  static final int MAX_BATCH_PAGES = 256;
  static final int MAX_REGIONS = 64;
  static final int MAX_FILES = 640;

  private static final long MAGIC = 0x4250_4442_4C57_5254L; // "BPDBLWRT"
  private static final int VERSION = 1;
  private static final int BLOCK = 4096;
  private static final int HEADER_BYTES = 32;
  private static final int TABLE_BYTES = 4 * BLOCK;
  private static final int FIRST_REGION = BLOCK + 2 * TABLE_BYTES;
  private static final int MAX_REGION_BYTES = 16 << 20;

  private final PageStore store;
  private final int pageSize;
  private final int regionBytes;
  private final long salt;
  private long tableSerial;

  /** Has room for the largest batch so far, so that each is one write and allocates little. */
  private ByteBuffer batchBuffer = ByteBuffer.allocate(0);

  /** A file's line in the table. Its copies in batches before {@code floor} are void. It is settled if no write in place can have been torn. */
  record Line(UUID file, long floor, boolean settled) {}

  /** One page's copy. */
  record Copy(long page, long position, int checksum) {}

  /** Copies of one file's pages that became durable together. Serial numbers rise from batch to batch. */
  record Batch(long serial, UUID file, List<Copy> copies) {}

  private DoubleWriteFile(PageStore store, int pageSize, int regionBytes, long salt) {
    this.store = store;
    this.pageSize = pageSize;
    this.regionBytes = regionBytes;
    this.salt = salt;
  }

  /** Opens the file in a store, or starts one in an empty store. Returns null if the store holds anything else, or pages of another size. */
  static @Nullable DoubleWriteFile open(PageStore store, int pageSize, long poolBytes)
      throws IOException {
    ByteBuffer header = Stores.read(store, 0, HEADER_BYTES);
    if (store.size() <= HEADER_BYTES && header.equals(ByteBuffer.allocate(HEADER_BYTES))) {
      long pageBytes = Math.max(8L * pageSize, Math.min(MAX_REGION_BYTES, 2 * poolBytes));
      header
          .putLong(0, MAGIC)
          .putInt(8, VERSION)
          .putInt(12, pageSize)
          .putInt(16, BLOCK + roundUp((int) pageBytes))
          .putLong(20, Host.secret())
          .putInt(28, checksum(0, header.slice(0, 28)));
    }
    if (header.getLong(0) != MAGIC || header.getInt(28) != checksum(0, header.slice(0, 28))) {
      return null;
    }
    if (header.getInt(8) != VERSION) {
      throw new IOException(store + " is a double-write file of version " + header.getInt(8)
          + ", and this release reads " + VERSION + "; use the release that wrote it");
    }
    if (header.getInt(12) != pageSize) {
      return null;
    }
    // Also for an old file: after a failed force Linux serves bytes that it will never write.
    Stores.write(store, header, 0);
    store.force();
    return new DoubleWriteFile(store, pageSize, header.getInt(16), header.getLong(20));
  }

  /** Returns what stands for a file's name. */
  static UUID idOf(String name) {
    try {
      ByteBuffer hash = ByteBuffer.wrap(
          MessageDigest.getInstance("SHA-256").digest(name.getBytes(StandardCharsets.UTF_8)));
      return new UUID(hash.getLong(), hash.getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }

  PageStore store() {
    return store;
  }

  long startOf(int region) {
    return FIRST_REGION + (long) region * regionBytes;
  }

  /** Returns how many pages a batch at a position of a region can have. */
  int room(int region, long position) {
    return (int) Math.max(
        0, Math.min(MAX_BATCH_PAGES, (startOf(region + 1) - position - BLOCK) / pageSize));
  }

  /** Returns where the next batch goes. Batches share no block, so tearing one cannot harm another. */
  long after(long position, int pages) {
    return position + BLOCK + roundUp(pages * pageSize);
  }

  /** Returns the newer of the two tables that are whole. */
  List<Line> readTable() throws IOException {
    List<Line> lines = new ArrayList<>();
    for (int copy = 0; copy < 2; copy++) {
      ByteBuffer table = readRecord(BLOCK + (long) copy * TABLE_BYTES, TABLE_BYTES);
      long serial = table == null ? 0 : table.getLong();
      if (table != null && serial > tableSerial) {
        tableSerial = serial;
        lines.clear();
        while (table.hasRemaining()) {
          lines.add(new Line(
              new UUID(table.getLong(), table.getLong()), table.getLong(), table.get() != 0));
        }
      }
    }
    // It is written again, since the next table goes over the other copy, and this one's force may
    // have failed.
    if (tableSerial > 0) {
      tableSerial--;
      force(lines);
    }
    return lines;
  }

  /** Makes what was written durable, with a new table if one is given. That goes over the older copy. */
  void force(@Nullable List<Line> lines) throws IOException {
    if (lines != null) {
      ByteBuffer table = newRecord(TABLE_BYTES).putLong(tableSerial + 1);
      lines.forEach(line ->
          putId(table, line.file()).putLong(line.floor()).put((byte) (line.settled() ? 1 : 0)));
      long position = BLOCK + ((tableSerial + 1) & 1) * TABLE_BYTES;
      Stores.write(store, sealed(table, position), position);
    }
    store.force();
    tableSerial += lines == null ? 0 : 1;
  }

  /** Returns a region's batches, up to the first that is torn or left from an earlier use. */
  List<Batch> readRegion(int region) throws IOException {
    List<Batch> batches = new ArrayList<>();
    long last = 0;
    for (long position = startOf(region); room(region, position) > 0; ) {
      ByteBuffer head = readRecord(position, BLOCK);
      long serial = head == null ? 0 : head.getLong();
      if (head == null || serial <= last) {
        break;
      }
      UUID file = new UUID(head.getLong(), head.getLong());
      List<Copy> copies = new ArrayList<>();
      while (head.hasRemaining()) {
        copies.add(new Copy(
            head.getLong(), position + BLOCK + (long) copies.size() * pageSize, head.getInt()));
      }
      batches.add(new Batch(serial, file, copies));
      last = serial;
      position = after(position, copies.size());
    }
    return batches;
  }

  /** Writes a batch, which is not yet durable. */
  Batch write(long position, long serial, UUID file, List<Long> pages, List<ByteBuffer> contents)
      throws IOException {
    ByteBuffer head = putId(newRecord(BLOCK).putLong(serial), file);
    List<Copy> copies = new ArrayList<>();
    ByteBuffer all = bufferFor((int) after(0, pages.size())).position(BLOCK);
    for (int index = 0; index < pages.size(); index++) {
      Copy copy = new Copy(
          pages.get(index), position + all.position(), checksum(salt, contents.get(index)));
      head.putLong(copy.page()).putInt(copy.checksum());
      all.put(contents.get(index).duplicate());
      copies.add(copy);
    }
    Stores.write(store, all.put(0, sealed(head, position), 0, BLOCK).flip(), position);
    return new Batch(serial, file, copies);
  }

  private ByteBuffer bufferFor(int bytes) {
    if (batchBuffer.capacity() < bytes) {
      batchBuffer = ByteBuffer.allocate(bytes);
    }
    return batchBuffer.clear();
  }

  /** Returns a copy's bytes, or null if they are damaged. */
  @Nullable
  ByteBuffer read(Copy copy) throws IOException {
    ByteBuffer bytes = Stores.read(store, copy.position(), pageSize);
    return checksum(salt, bytes) == copy.checksum() ? bytes : null;
  }

  private static ByteBuffer putId(ByteBuffer record, UUID file) {
    return record.putLong(file.getMostSignificantBits()).putLong(file.getLeastSignificantBits());
  }

  /** A record is the checksum of its body, the body's length, and the body. */
  private static ByteBuffer newRecord(int bytes) {
    return ByteBuffer.allocate(bytes).position(Long.BYTES);
  }

  private ByteBuffer sealed(ByteBuffer record, long position) {
    int length = record.position() - Long.BYTES;
    record
        .putInt(0, checksum(salt + position, record.slice(Long.BYTES, length)))
        .putInt(Integer.BYTES, length);
    return record.limit(roundUp(record.position())).rewind();
  }

  private @Nullable ByteBuffer readRecord(long position, int bytes) throws IOException {
    ByteBuffer record = Stores.read(store, position, bytes);
    int length = record.getInt(Integer.BYTES);
    boolean whole = length > 0
        && length <= bytes - Long.BYTES
        && record.getInt(0) == checksum(salt + position, record.slice(Long.BYTES, length));
    return whole ? record.slice(Long.BYTES, length) : null;
  }

  private static int checksum(long seed, ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, seed));
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }

  private static int roundUp(int bytes) {
    return (bytes + BLOCK - 1) & -BLOCK;
  }
}
