package io.bufferpool.bench.crash;

import io.bufferpool.CorruptPageException;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/**
 * The pages of a {@link Ledger}, the log records that describe them, and their redo.
 *
 * <pre>
 * page    checksum (4) | unused (4) | LSN (8) | cells (8 each)
 * record  entries, each: file (1) | page (8) | cell (4) | amount (8), or cell = IMAGE and the page
 * </pre>
 */
final class PageRecords {
  static final int CHECKSUM_OFFSET = 0;

  static final int LSN_OFFSET = 8;
  private static final int FIRST_CELL = 16;
  private static final int IMAGE = -1;
  private static final int ENTRY_HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;

  private PageRecords() {}

  static int cells(int pageSize) {
    return (pageSize - FIRST_CELL) / Long.BYTES;
  }

  static long cell(PageCursor page, int cell) {
    return page.getLong(FIRST_CELL + cell * Long.BYTES);
  }

  static void add(PageCursor page, int cell, long amount) {
    page.putLong(FIRST_CELL + cell * Long.BYTES, cell(page, cell) + amount);
  }

  /** Gives a page its LSN: in its bytes for redo, and in the pool for the log gate. */
  static void setLsn(PageCursor page, long lsn) {
    page.putLong(LSN_OFFSET, lsn);
    page.setLsn(lsn);
  }

  static ByteBuffer newRecord(int entries, int pageSize) {
    return ByteBuffer.allocate(entries * (ENTRY_HEADER_BYTES + pageSize));
  }

  static void putAddition(ByteBuffer record, int file, Script.Addition addition) {
    record.put((byte) file).putLong(addition.page());
    record.putInt(addition.cell()).putLong(addition.amount());
  }

  static void putImage(ByteBuffer record, int file, PageCursor page, int pageSize) {
    record.put((byte) file).putLong(page.pageNumber()).putInt(IMAGE);
    page.getBytes(0, record.slice(record.position(), pageSize));
    record.position(record.position() + pageSize);
  }

  /** Applies a record, and dirties every page that it names, whether or not that had the change. */
  static void redo(IntFunction<PagedFile> files, long lsn, ByteBuffer record) throws IOException {
    while (record.hasRemaining()) {
      PagedFile file = files.apply(record.get());
      long number = record.getLong();
      int cell = record.getInt();
      try (PageCursor page = file.cursor()) {
        if (cell == IMAGE) {
          byte[] image = new byte[file.pageSize()];
          record.get(image);
          page.overwrite(number);
          page.putBytes(0, image);
          setLsn(page, lsn);
        } else {
          redoAddition(page, number, cell, record.getLong(), lsn);
        }
      }
    }
  }

  private static void redoAddition(PageCursor page, long number, int cell, long amount, long lsn)
      throws IOException {
    try {
      page.writeOrExtend(number);
    } catch (CorruptPageException torn) {
      return; // Its image comes later in the log. If none does, the next read of it fails.
    }
    long pageLsn = page.getLong(LSN_OFFSET);
    if (pageLsn < lsn) {
      add(page, cell, amount);
    }
    setLsn(page, Math.max(pageLsn, lsn));
  }
}
