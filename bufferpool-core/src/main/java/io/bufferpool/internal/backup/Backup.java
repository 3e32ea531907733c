package io.bufferpool.internal.backup;

import io.bufferpool.PageStore;
import io.bufferpool.Ring;
import io.bufferpool.internal.cursor.Entrance;
import io.bufferpool.internal.cursor.Scan;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.Staging;
import io.bufferpool.internal.io.Stores;
import io.bufferpool.internal.load.Pages;
import io.bufferpool.internal.write.PageWriter;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Copies a file to another store, page by page and through a ring. It holds no page while it runs a hook or writes. */
public final class Backup {

  private Backup() {}

  /** Leaves out the pages that are added meanwhile, since redo makes those. */
  public static void copy(Entrance entrance, PageWriter writer, PageStore target)
      throws IOException {
    CachedFile file = entrance.file();

    long length = file.extent().size();
    Staging.Buffer buffer = writer.staging().takeUpTo(Long.MAX_VALUE, file.io());
    ByteBuffer run = buffer.bytes();
    long copied = 0;
    try (Scan scan = new Scan(
        entrance,
        Scan.Kind.READ,
        Pages.range(0, (length + file.pageSize() - 1) / file.pageSize()),
        Ring.ALWAYS)) {
      for (boolean more = true; more; ) {
        int bytes = 0;
        run.clear();
        while (bytes < run.capacity() && (more = next(scan))) {
          writer.copyOut(
              file, scan.pageNumber(), file.table().address(scan.pageNumber()), run, bytes);
          bytes += file.pageSize();
        }
        scan.release();
        file.durability().check();
        file.hooks().beforeWrite(copied / file.pageSize(), run.limit(bytes));
        Stores.write(target, run.limit((int) Math.min(bytes, length - copied)), copied);
        copied += run.limit();
      }
    } finally {
      writer.staging().giveBack(buffer);
    }
    if (file.isLogged()) {
      writer.gate().passAll(); // The copy may have changes that the log had yet to flush.
    }
    target.truncate(copied);
    target.force();
  }

  private static boolean next(Scan scan) throws IOException {
    try {
      return scan.next();
    } catch (CachedFile.OutsideException e) {
      return false; // The file was cut meanwhile, and the copy ends there too. Redo makes any
      // regrowth.
    }
  }
}
