package io.bufferpool.internal.copies;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Converts a double-write file of version 1. That has a table of files in two copies, and regions of batches for one
 * file each. Its copies are written again after its end, and only then is its header replaced. So a crash leaves either
 * version whole.
 */
final class Version1 {
  private static final int TABLE_BYTES = 4 * CopyFile.BLOCK;
  private static final int FIRST_REGION = CopyFile.BLOCK + 2 * TABLE_BYTES;
  private static final int MAX_REGIONS = 64;

  private record Stored(long page, long position, int checksum) {}

  private record OldBatch(String file, List<Stored> copies) {}

  private Version1() {}

  static void convert(CopyFile old, CopyFile next) throws IOException {
    Map<String, Long> floors = unsettledFiles(old);
    TreeMap<Long, OldBatch> batches = new TreeMap<>(Comparator.reverseOrder());
    long size = old.store.size();
    for (int region = 0; region < MAX_REGIONS && startOf(old, region) < size; region++) {
      readRegion(old, region, batches);
    }
    CopyLog log = new CopyLog(next);
    log.reserve(next.regions());
    Map<String, Set<Long>> seen = new HashMap<>();
    for (Map.Entry<Long, OldBatch> batch : batches.entrySet()) {
      String file = batch.getValue().file();
      if (batch.getKey() < floors.getOrDefault(file, Long.MAX_VALUE)) {
        continue;
      }
      boolean last = !seen.containsKey(file);
      Set<Long> pages = seen.computeIfAbsent(file, key -> new HashSet<>());
      Deque<Copy> copies = new ArrayDeque<>();
      for (Stored copy : batch.getValue().copies()) {
        ByteBuffer bytes = old.readCopy(copy.position(), copy.checksum());
        // A crash tore the file's last batch before its writes in place, so an older copy still
        // holds.
        if ((bytes != null || !last) && pages.add(copy.page()) && bytes != null) {
          copies.add(new Copy(log.catalog.obtain(file), copy.page(), bytes));
        }
      }
      log.write(copies);
    }
    next.writeHeader();
  }

  /** Returns the first batch that is not void, of each file that may have a torn page. */
  private static Map<String, Long> unsettledFiles(CopyFile old) throws IOException {
    Map<String, Long> floors = new HashMap<>();
    long newest = 0;
    for (int copy = 0; copy < 2; copy++) {
      ByteBuffer table = old.readRecord(CopyFile.BLOCK + (long) copy * TABLE_BYTES, TABLE_BYTES);
      if (table != null && table.getLong(0) > newest) {
        newest = table.getLong();
        floors.clear();
        while (table.hasRemaining()) {
          String file = fileAt(table);
          long floor = table.getLong();
          if (table.get() == 0) {
            floors.put(file, floor);
          }
        }
      }
    }
    return floors;
  }

  private static void readRegion(CopyFile old, int region, Map<Long, OldBatch> into)
      throws IOException {
    long end = startOf(old, region + 1) - CopyFile.BLOCK - old.pageSize;
    for (long position = startOf(old, region), last = 0; position <= end; ) {
      ByteBuffer head = old.readRecord(position, CopyFile.BLOCK);
      if (head == null || head.getLong(0) <= last) {
        return;
      }
      last = head.getLong();
      OldBatch batch = new OldBatch(fileAt(head), new ArrayList<>());
      for (position += CopyFile.BLOCK; head.hasRemaining(); position += old.pageSize) {
        batch.copies().add(new Stored(head.getLong(), position, head.getInt()));
      }
      into.put(last, batch);
      position = CopyFile.roundUp(position);
    }
  }

  private static long startOf(CopyFile old, int region) {
    return FIRST_REGION + (long) region * old.regionBytes;
  }

  private static String fileAt(ByteBuffer record) {
    byte[] hash = new byte[16];
    record.get(hash);
    return Catalog.hashed(hash);
  }
}
