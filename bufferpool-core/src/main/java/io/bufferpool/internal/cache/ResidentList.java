package io.bufferpool.internal.cache;

import io.bufferpool.internal.io.FileNames;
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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The warm-restart list, and its file format. Version 1, big-endian:
 *
 * <pre>
 * "BPRL", int version, int pageSize, int groups,
 * each group: file name (as DataOutput.writeUTF), int node, int count, count x long page (rising),
 * int CRC32C of all before it
 * </pre>
 */
record ResidentList(int pageSize, List<Group> groups) {
  private static final int MAGIC = 0x4250_524C;
  private static final int VERSION = 1;

  /** The pages of one file that lay on one node. */
  @SuppressWarnings("ArrayRecordComponent")
  record Group(String file, int node, long[] pages) {}

  /** Replaces the file in one step, so that a crash leaves the old list or the new. */
  void write(Path path) throws IOException {
    FileNames.checkNotOpen(path);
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
        writeBody(out);
        out.writeInt((int) crc.getValue());
        out.flush();
        file.getFD().sync();
      }
      Files.move(temporary, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  private void writeBody(DataOutputStream out) throws IOException {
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

  /** Reads a list, or throws with what is wrong with it. */
  static ResidentList read(Path path) throws IOException {
    FileNames.checkNotOpen(path);
    try (FileInputStream file = new FileInputStream(path.toFile())) {
      CRC32C crc = new CRC32C();
      DataInputStream in =
          new DataInputStream(new CheckedInputStream(new BufferedInputStream(file), crc));
      require(in.readInt() == MAGIC, "it is not a list of resident pages");
      int version = in.readInt();
      require(
          version == VERSION,
          "its format version is " + version + ", and this release reads " + VERSION);
      int pageSize = in.readInt();
      List<Group> groups = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        groups.add(new Group(in.readUTF(), in.readInt(), readPages(in)));
      }
      require((int) crc.getValue() == in.readInt() && in.read() < 0, "its checksum is wrong");
      return new ResidentList(pageSize, groups);
    } catch (EOFException e) {
      throw new IOException("it is cut short", e);
    }
  }

  /** Grows with what is really there, because a damaged count could be anything. */
  private static long[] readPages(DataInputStream in) throws IOException {
    LongStream.Builder pages = LongStream.builder();
    long last = -1;
    for (int left = in.readInt(); left > 0; left--) {
      long page = in.readLong();
      require(page > last, "its pages are out of order");
      pages.add(page);
      last = page;
    }
    return pages.build().toArray();
  }

  private static void require(boolean sound, String fault) throws IOException {
    if (!sound) {
      throw new IOException(fault);
    }
  }
}
