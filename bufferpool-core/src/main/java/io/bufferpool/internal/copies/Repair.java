package io.bufferpool.internal.copies;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.file.Hooks;
import io.bufferpool.internal.io.Stores;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Compares a file that is being opened with its copies, and restores the pages that a crash has spoiled. */
final class Repair {
  private final CachedFile file;
  private final boolean protectable;

  Repair(CachedFile file, boolean protectable) {
    this.file = file;
    this.protectable = protectable;
  }

  /** Sees that a page is sound, or throws if that cannot be told. The file must then be forced. */
  void mend(long page, ByteBuffer copy) throws IOException {
    ByteBuffer found = Stores.read(file.store(), file.extent().position(page), file.pageSize());
    boolean differs = !found.equals(copy);
    boolean wiped = differs && Hooks.isAllZero(found);
    if (file.options().readOnly()) {
      // A read of any other spoiled page fails by itself.
      if (wiped) {
        throw refusal(page, "is all zeros", "Open it for writing once, which repairs it");
      }
      return;
    } else if (differs && !protectable) {
      throw refusal(page, "may be torn", "Open it once with the hooks that it was written with");
    } else if (wiped || (differs && !isSound(page, found))) {
      if (!file.hooks().accepts(page, duplicate(copy))) {
        throw refusal(
            page,
            "and its copy both fail the hooks",
            "Open it with those that it was written with");
      }
      found = copy;
      System.getLogger("io.bufferpool")
          .log(System.Logger.Level.DEBUG, "Page " + page + " of " + file + " was restored");
    }
    // Also a sound one: after a failed force, Linux may have it in its cache alone, and the device
    // a torn one.
    Stores.write(file.store(), found, file.extent().position(page));
    file.durability().wrote(0);
  }

  /** A hook may also throw at a damaged page, as a cipher with a tag does. A valid copy is never the wrong choice. */
  private boolean isSound(long page, ByteBuffer bytes) {
    return file.hooks().acceptsQuietly(page, duplicate(bytes));
  }

  /** The hooks may decode what they are shown. */
  private static ByteBuffer duplicate(ByteBuffer bytes) {
    return ByteBuffer.allocate(bytes.limit()).put(0, bytes, 0, bytes.limit());
  }

  private IOException refusal(long page, String fault, String remedy) {
    return new IOException(file + " was not closed cleanly under double-write, and page " + page
        + " " + fault + ". " + remedy);
  }
}
