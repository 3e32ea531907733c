package io.bufferpool.remote;

import io.bufferpool.PageStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * The stored format of a tier, which is two files. Numbers are big-endian, and checksums are CRC-32C.
 *
 * <p>The data file is an array of slots. A slot holds one chunk, which is 16 KiB of an object. A chunk has four
 * sectors, each with a checksum, so that a small read need not read all of it. An object's last sector is padded with
 * zeros.
 *
 * <p>The index file has a header, and then a label for each slot. The header holds a magic number, the version, and
 * their checksum. A label holds the object's id, the chunk's number and the sectors' checksums. It ends with a checksum
 * of all those, of the slot's number and of the version. The label of an empty slot is all zeros.
 *
 * <p>A write clears the label, fills the slot and then writes the label. So a process that is killed never leaves a
 * label on the wrong bytes. Nothing is forced. After a power cut, the checksums tell which writes were lost.
 */
final class TierFiles implements Closeable {
  static final String INDEX = "bufferpool-tier.index";
  static final String DATA = "bufferpool-tier.data";
  static final int SECTOR = 4096;
  static final int SECTORS = 4;
  static final int CHUNK = SECTOR * SECTORS;
  static final int HEADER = 64;
  static final int LABEL = 64;

  private static final long MAGIC = 0x4250_5449_4552_0d0aL;
  private static final int VERSION = 1;
  private static final int LABELS_PER_READ = 1024;

  /** This much of the capacity is left for the header, and for the file system's rounding to blocks. */
  private static final int RESERVE = 16 << 10;

  private final PageStore index;
  private final PageStore data;

  /** What a slot holds. */
  @SuppressWarnings("ArrayRecordComponent") // Labels are never compared.
  record Label(ObjectId object, long chunk, int[] checksums) {}

  /** Takes the labels that a restart finds. */
  interface Finder {
    void found(int slot, Label label);
  }

  /** Opens and locks a file. Tests put a disk that fails here. */
  interface Opener {
    PageStore open(Path file) throws IOException;
  }

  private TierFiles(PageStore index, PageStore data) {
    this.index = index;
    this.data = data;
  }

  static TierFiles open(Path folder, Opener opener) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    PageStore index = opener.open(folder.resolve(INDEX));
    try {
      return new TierFiles(index, opener.open(folder.resolve(DATA)));
    } catch (IOException | RuntimeException | Error e) {
      try (index) {
        throw e;
      }
    }
  }

  static int slotsIn(long capacityBytes) {
    return Math.toIntExact((capacityBytes - RESERVE) / (CHUNK + LABEL));
  }

  /** Cuts the files to so many slots, and reports every label that is whole. */
  void load(int slots, Finder finder, Faults damage) throws IOException {
    index.truncate(labelAt(slots));
    data.truncate((long) slots * CHUNK);
    checkHeader(damage);
    long labels = (index.size() - HEADER) / LABEL;
    long dataBytes = data.size();
    for (int first = 0; first < labels; first += LABELS_PER_READ) {
      ByteBuffer batch =
          ByteBuffer.allocate((int) Math.min(LABELS_PER_READ, labels - first) * LABEL);
      Reads.fully(index, batch, labelAt(first));
      for (int slot = first, offset = 0; offset < batch.limit(); slot++, offset += LABEL) {
        ByteBuffer bytes = batch.slice(offset, LABEL);
        if (bytes.getInt(LABEL - Integer.BYTES) == seal(slot, bytes)
            && (long) slot * CHUNK < dataBytes) {
          finder.found(slot, decode(bytes));
        } else if (!bytes.equals(ByteBuffer.allocate(LABEL))) {
          damage.note("slot " + slot + " has a bad label, or has lost its bytes");
          clear(slot);
        }
      }
    }
  }

  /** Each label proves its own version, so the labels are still read after a bad header. */
  private void checkHeader(Faults damage) throws IOException {
    ByteBuffer wanted = ByteBuffer.allocate(HEADER).putLong(MAGIC).putInt(VERSION);
    wanted.putInt(checksum(wanted.slice(0, wanted.position()))).clear();
    ByteBuffer found = ByteBuffer.allocate((int) Math.min(HEADER, index.size()));
    Reads.fully(index, found, 0);
    if (!found.flip().equals(wanted)) {
      if (found.hasRemaining()) {
        damage.note("the header is not that of format version " + VERSION);
      }
      writeFully(index, wanted, 0);
    }
  }

  /** Fills a buffer whose position is 0 with whole sectors, which may run on into the next slots. */
  void read(int slot, int offset, ByteBuffer target) throws IOException {
    Reads.fully(data, target, (long) slot * CHUNK + offset);
  }

  /** Puts a chunk, whose buffer's position is 0, in a slot that no other thread is writing. */
  Label write(int slot, ObjectId object, long chunk, ByteBuffer bytes) throws IOException {
    ByteBuffer sectors = bytes.remaining() % SECTOR == 0
        ? bytes
        : ByteBuffer.allocate(wholeSectors(bytes.remaining())).put(bytes).clear();
    int[] checksums = new int[SECTORS];
    for (int sector = 0; sector < sectors.limit() / SECTOR; sector++) {
      checksums[sector] = checksum(sectors.slice(sector * SECTOR, SECTOR));
    }
    Label label = new Label(object, chunk, checksums);
    clear(slot);
    writeFully(data, sectors, (long) slot * CHUNK);
    writeFully(index, encode(slot, label), labelAt(slot));
    return label;
  }

  void clear(int slot) throws IOException {
    writeFully(index, ByteBuffer.allocate(LABEL), labelAt(slot));
  }

  /** Rounds a count of bytes up to a sector's end. */
  static int wholeSectors(int bytes) {
    return (bytes + SECTOR - 1) & -SECTOR;
  }

  static int checksum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  private static ByteBuffer encode(int slot, Label label) {
    ByteBuffer bytes = ByteBuffer.allocate(LABEL);
    bytes.putLong(label.object().high()).putLong(label.object().low()).putLong(label.chunk());
    bytes.asIntBuffer().put(label.checksums());
    return bytes.putInt(LABEL - Integer.BYTES, seal(slot, bytes)).clear();
  }

  private static Label decode(ByteBuffer bytes) {
    Label label = new Label(
        new ObjectId(bytes.getLong(), bytes.getLong()), bytes.getLong(), new int[SECTORS]);
    bytes.asIntBuffer().get(label.checksums());
    return label;
  }

  private static int seal(int slot, ByteBuffer label) {
    CRC32C crc = new CRC32C();
    crc.update(
        ByteBuffer.allocate(2 * Integer.BYTES).putInt(VERSION).putInt(slot).flip());
    crc.update(label.slice(0, LABEL - Integer.BYTES));
    return (int) crc.getValue();
  }

  private static long labelAt(int slot) {
    return HEADER + (long) slot * LABEL;
  }

  private static void writeFully(PageStore file, ByteBuffer source, long position)
      throws IOException {
    while (source.hasRemaining()) {
      file.write(source, position + source.position());
    }
  }

  @Override
  public void close() throws IOException {
    try (index) {
      data.close();
    }
  }
}
