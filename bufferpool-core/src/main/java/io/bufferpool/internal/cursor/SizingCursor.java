package io.bufferpool.internal.cursor;

import io.bufferpool.internal.table.Access;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The pool's own cursor for channels and truncation, which give a file a length that is not of whole pages. */
public final class SizingCursor extends RangeCursor {
  public SizingCursor(Entrance entrance) {
    super(entrance, /* mayUseRing= */ false);
  }

  /** Moves to a page, or returns false if it is outside the file. */
  public boolean moveIfInside(long target, Access access) throws IOException {
    return OutOfLine.moveIfInside(this, target, access);
  }

  /** Puts bytes in a page and releases it, growing the file only as far as they go. */
  public void putExactly(long target, int offset, ByteBuffer bytes) throws IOException {
    long end = entrance.extent.position(target) + offset + bytes.remaining();
    entrance.slow.holdAnywhere(this, target, bytes.remaining() < pageSize, end);
    putBytes(offset, bytes);
    entrance.extent.extendTo(end);
    keepLength();
    release();
  }

  /** Zeroes the page that it holds from an offset, without growing the file back. */
  public void zeroTail(int offset) {
    fill(offset, pageSize - offset, (byte) 0);
    keepLength();
  }

  /** Has the page that it holds written, as no change of the engine's and with no growth. */
  public void keepLength() {
    changed = false;
    dirtiedByPool = true;
  }

  /** Lets a truncation that refuses some page end, after which the page is there or gone. */
  public void awaitShapeChange() throws IOException {
    entrance.file.deadline().lock(entrance.extent.shapeLock(), "a change of the file's length");
    entrance.extent.shapeLock().unlock();
  }
}
