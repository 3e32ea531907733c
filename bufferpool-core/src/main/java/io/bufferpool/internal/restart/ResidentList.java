package io.bufferpool.internal.restart;

import io.bufferpool.internal.io.Registry;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The warm-restart list's file format. Version 1, big-endian:
 *
 * <pre>
 * "BPRL", int version, int pageSize, int groups,
 * each group: file name (as DataOutput.writeUTF), int node, int count, count x long page (rising),
 * int CRC32C of all before it
 * </pre>
 *
 * <p>A file and node may have several groups. The hottest groups come first.
 */
final class ResidentList {
  private static final int MAGIC = 0x4250_524C;
  private static final int VERSION = 1;

  /** The list of the largest pool is half as long. */
  private static final long MAX_BYTES = 32L << 30;

  private ResidentList() {}

  /** Some pages of one file that lay on one node. */
  @SuppressWarnings("ArrayRecordComponent")
  record Group(String file, int node, long[] pages) {}

  /** Is shown a listed page. */
  interface Visitor {
    void visit(String file, int node, long page);
  }

  /** Replaces the file in one step, so that a crash leaves the old list or the new. */
  static void write(Path path, int pageSize, List<Group> groups) throws IOException {
    Registry.checkNotOpen(path);
    Path folder = path.toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || Files.isDirectory(path)) {
      throw new FileSystemException(
          path.toString(), null, "a list is saved as a file in a folder that exists");
    }
    Path temporary = Files.createTempFile(folder, "resident", ".tmp");
    try {
      try (FileOutputStream file = new FileOutputStream(temporary.toFile())) {
        CRC32C crc = new CRC32C();
        DataOutputStream out =
            new DataOutputStream(new CheckedOutputStream(new BufferedOutputStream(file), crc));
        writeBody(out, pageSize, groups);
        out.writeInt((int) crc.getValue());
        out.flush();
        file.getFD().sync();
      }
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private static void writeBody(DataOutputStream out, int pageSize, List<Group> groups)
      throws IOException {
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeInt(pageSize);
    out.writeInt(groups.size());
    for (Group group : groups) {
      out.writeUTF(group.file());
      out.writeInt(group.node());
      out.writeInt(group.pages().length);
      for (long page : group.pages()) {
        out.writeLong(page);
      }
    }
  }

  /** Streams a list through a visitor. It throws with what is wrong with the list, perhaps only after the last page. */
  static void read(Path path, int pageSize, Visitor visitor) throws IOException {
    Registry.checkNotOpen(path);
    require(Files.notExists(path) || Files.isRegularFile(path), "it is not a regular file");
    try (FileInputStream file = new FileInputStream(path.toFile())) {
      require(Files.size(path) <= MAX_BYTES, "it is longer than the limit of 32 GiB");
      CRC32C crc = new CRC32C();
      DataInputStream in =
          new DataInputStream(new CheckedInputStream(new BufferedInputStream(file), crc));
      require(in.readInt() == MAGIC, "it is not a list of resident pages");
      int version = in.readInt();
      require(
          version == VERSION,
          "its format version is " + version + ", and this release reads " + VERSION);
      int listedSize = in.readInt();
      for (int left = in.readInt(); left > 0; left--) {
        readGroup(in, visitor);
      }
      require((int) crc.getValue() == in.readInt() && in.read() < 0, "its checksum is wrong");
      require(
          listedSize == pageSize,
          "its page size is " + listedSize + ", and the pool's " + pageSize);
    } catch (EOFException e) {
      throw new IOException("it is cut short", e);
    }
  }

  private static void readGroup(DataInputStream in, Visitor visitor) throws IOException {
    String file = in.readUTF();
    int node = in.readInt();
    long last = -1;
    for (int left = in.readInt(); left > 0; left--) {
      long page = in.readLong();
      require(page > last, "its pages are out of order");
      visitor.visit(file, node, page);
      last = page;
    }
  }

  private static void require(boolean sound, String fault) throws IOException {
    if (!sound) {
      throw new IOException(fault);
    }
  }
}
