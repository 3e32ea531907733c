package io.bufferpool.access;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.testing.Pools;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("frames")
class BetweenCursorsTest {
  @Test
  void aPeekBecomesASharedHoldOnlyIfItsPageIsUnchanged() throws IOException {
    try (BufferPool pool = Pools.small(4).build();
        PagedFile file = pool.open(Pools.stamped(2));
        PageCursor reader = file.cursor();
        PageCursor writer = file.cursor()) {
      assertThrows(IllegalStateException.class, reader::tryShare);
      reader.peek(0);
      assertTrue(reader.tryShare() && reader.tryShare());
      assertFalse(writer.tryWrite(0));
      reader.peek(0);
      writer.write(0);
      assertFalse(reader.tryShare());
      writer.release();
      assertFalse(reader.tryShare());
      assertTrue(writer.tryWrite(0), "the failure left no hold");
    }
  }

  @Test
  void aCopyBetweenPagesChecksBothAndDirtiesOnlyItsTarget() throws IOException {
    try (BufferPool pool = Pools.small(4).build();
        PagedFile file = pool.open(Pools.stamped(2))) {
      try (PageCursor source = file.write(0);
          PageCursor target = file.read(1)) {
        assertThrows(IllegalStateException.class, () -> source.copyTo(0, target, 0, 8));
        assertTrue(target.tryUpgrade());
        int last = source.pageSize() - 8;
        assertThrows(IndexOutOfBoundsException.class, () -> source.copyTo(last, target, 0, 9));
        assertThrows(IndexOutOfBoundsException.class, () -> source.copyTo(0, target, last, 9));
        assertThrows(IndexOutOfBoundsException.class, () -> source.copyTo(0, target, 0, -1));
        source.copyTo(0, target, last, 8);
        assertEquals(Pools.stamp(0), target.getLong(Pools.PAGE - 8));
      }
      assertEquals(1, file.stats().dirtyPages());
    }
  }

  @Test
  void aTornLengthThatOverrunsTheTargetLeadsToARetry() throws IOException {
    try (BufferPool pool = Pools.small(8).build()) {
      PagedFile file = pool.open(Pools.zeroed(2));
      try (PageCursor source = file.cursor();
          PageCursor target = file.write(1)) {
        source.peek(0);
        assertThrows(IndexOutOfBoundsException.class, () -> source.copyTo(8, target, 256, 400));
        Pools.put(file, 0, 400);
        source.copyTo(8, target, 256, source.getInt(0));
        assertFalse(source.validate());
      }
    }
  }
}
