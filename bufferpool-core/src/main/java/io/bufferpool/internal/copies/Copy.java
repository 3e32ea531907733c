package io.bufferpool.internal.copies;

import io.bufferpool.internal.file.Durability;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One version of a page in the double-write file. It is <em>needed</em> until that version has been written in place
 * and its file forced. Guarded by the lock of {@link DoubleWrite}, except for {@link #landed}.
 */
public final class Copy {
  final ProtectedFile owner;
  final long page;

  /** The page's bytes, until they have a position in the double-write file. */
  @Nullable
  ByteBuffer bytes;

  long position;
  int checksum;

  private volatile @Nullable Durability landedIn;
  private long forcesBefore;

  Copy(ProtectedFile owner, long page, @Nullable ByteBuffer bytes) {
    this.owner = owner;
    this.page = page;
    this.bytes = bytes;
  }

  /** Notes that the write in place has ended well. Call it before {@link Durability#wrote}, on any thread. */
  public void landed(Durability durability) {
    forcesBefore = durability.forcesBegun();
    landedIn = durability;
  }

  /** Tells whether it is the newest copy of its page, and not void. */
  boolean isValid() {
    return equals(owner.copies.get(page));
  }

  boolean isNeeded() {
    Durability durability = landedIn;
    return isValid() && (durability == null || !durability.hasForcedAfter(forcesBefore));
  }
}
