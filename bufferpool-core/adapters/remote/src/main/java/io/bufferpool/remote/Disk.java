package io.bufferpool.remote;

import static io.bufferpool.remote.ChunkIndex.SIZE_CHUNK;
import static io.bufferpool.remote.SlotQueues.NONE;
import static io.bufferpool.remote.TierFiles.CHUNK;
import static io.bufferpool.remote.TierFiles.SECTOR;
import static io.bufferpool.remote.TierFiles.SECTORS;

import io.bufferpool.FileInUseException;
import io.bufferpool.remote.ChunkIndex.Run;
import io.bufferpool.remote.TierFiles.Label;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the chunks of a tier. No failure of the disk gets past this class: a chunk that cannot be read or
 * trusted is absent, and one that cannot be written is not kept.
 */
final class Disk implements Closeable {
  /** One read of the data file covers at most so many bytes. */
  private static final int LONGEST_RUN = 16 * CHUNK;

  private final ChunkIndex index;
  private final Faults damage;
  private final Faults errors;
  private final Meter hits = new Meter();

  /** Is null if the files could not be opened, and once they are closed. Readers pair with the write in close. */
  private volatile @Nullable TierFiles files;

  Disk(Path folder, int slots, TierFiles.Opener opener) throws IOException {
    index = new ChunkIndex(slots);
    damage = new Faults(
        "The disk tier in " + folder + " has dropped damaged data, which it will fetch again");
    errors = new Faults(
        "The disk tier in " + folder + " has met an error of its disk, and reads from the origin");
    try {
      TierFiles opened = TierFiles.open(folder, opener);
      files = opened;
      opened.load(slots, index::restore, damage);
    } catch (FileInUseException e) {
      throw e;
    } catch (IOException e) {
      errors.note(e);
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  boolean contains(ObjectId object, long chunk) {
    return files != null && index.contains(object, chunk);
  }

  /** Reads up to {@code length} bytes, all within the object, and stops at an absent chunk. Returns the count. */
  int read(ObjectId object, long position, ByteBuffer target, int length) {
    long start = System.nanoTime();
    int done = 0;
    while (done < length) {
      long at = position + done;
      int count = readRun(
          object, at / CHUNK, (int) (at % CHUNK), target, Math.min(length - done, LONGEST_RUN));
      if (count == 0) {
        break;
      }
      done += count;
    }
    if (done > 0) {
      hits.succeeded(start, done);
    }
    return done;
  }

  private int readRun(ObjectId object, long chunk, int offset, ByteBuffer target, int length) {
    TierFiles open = files;
    Run run = index.find(object, chunk, offset, length);
    if (open == null || run == null) {
      return 0;
    }
    int end = Math.min(offset + length, run.stamps().length * CHUNK);
    int from = offset & -SECTOR;
    int to = TierFiles.wholeSectors(end);
    boolean inPlace = from == offset && to == end;
    ByteBuffer sectors =
        inPlace ? target.slice(target.position(), to - from) : ByteBuffer.allocate(to - from);
    try {
      open.read(run.slot(), from, sectors);
    } catch (IOException e) {
      noteError(e);
      for (int i = 0; i < run.stamps().length; i++) {
        if (index.withdraw(run.slot() + i, run.stamps()[i])) {
          index.release(run.slot() + i, /* failed= */ true);
        }
      }
      return 0;
    }
    int count = Math.max(0, Math.min(end, soundChunks(run, sectors, from, to) * CHUNK) - offset);
    if (inPlace) {
      target.position(target.position() + count);
    } else {
      target.put(sectors.array(), offset - from, count);
    }
    return count;
  }

  /** Drops the damaged chunks of a run, and returns how many at its start can be trusted. */
  private int soundChunks(Run run, ByteBuffer sectors, int from, int to) {
    int sound = run.stamps().length;
    for (int i = 0; i < run.stamps().length; i++) {
      boolean matches = true;
      for (int sector = Math.max(i * SECTORS, from / SECTOR);
          sector < Math.min((i + 1) * SECTORS, to / SECTOR);
          sector++) {
        int start = sector * SECTOR - from;
        matches &= TierFiles.checksum(sectors.limit(start + SECTOR).position(start))
            == run.checksums()[sector];
      }
      int slot = run.slot() + i;
      if (!matches || !index.isUnchanged(slot, run.stamps()[i])) {
        sound = Math.min(sound, i);
        // If the chunk has left the slot, this was a race with a writer and not damage.
        if (index.withdraw(slot, run.stamps()[i])) {
          damage.note("slot " + slot + " does not match its checksum");
          erase(slot);
        }
      }
    }
    return sound;
  }

  /**
   * Keeps what remains of a buffer, which begins at a chunk's start and ends at a chunk's or the object's end. The
   * buffer is not advanced.
   *
   * @param read how many of the bytes, from the first, a reader has been given
   * @param trusted whether the chunks skip probation
   */
  void write(ObjectId object, long firstChunk, ByteBuffer bytes, int read, boolean trusted) {
    long chunk = firstChunk;
    for (long offset = 0; offset < bytes.remaining(); offset += CHUNK, chunk++) {
      TierFiles open = files;
      int slot = open == null || index.contains(object, chunk) ? NONE : index.reserve();
      if (open == null || slot == NONE) {
        continue;
      }
      Label label = null;
      try {
        int length = (int) Math.min(CHUNK, bytes.remaining() - offset);
        label =
            open.write(slot, object, chunk, bytes.slice(bytes.position() + (int) offset, length));
      } catch (IOException e) {
        noteError(e);
        return;
      } finally {
        if (label == null) {
          index.release(slot, /* failed= */ true);
        }
      }
      index.publish(slot, label, (int) Math.max(0, Math.min(CHUNK, read - offset)), trusted);
    }
  }

  OptionalLong sizeOf(ObjectId object) {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES);
    return readRun(object, SIZE_CHUNK, 0, bytes, Long.BYTES) == 0
        ? OptionalLong.empty()
        : OptionalLong.of(bytes.getLong(0));
  }

  void writeSize(ObjectId object, long size, boolean trusted) {
    write(
        object, SIZE_CHUNK, ByteBuffer.allocate(Long.BYTES).putLong(0, size), Long.BYTES, trusted);
  }

  void forget(ObjectId object) {
    long size = sizeOf(object).orElse(0);
    for (long chunk = SIZE_CHUNK; chunk * CHUNK < size; chunk++) {
      int slot = index.withdraw(object, chunk);
      if (slot != NONE) {
        erase(slot);
      }
    }
  }

  /** Clears a reserved slot's label, so that a restart does not bring its chunk back, and frees the slot. */
  private void erase(int slot) {
    TierFiles open = files;
    try {
      if (open != null) {
        open.clear(slot);
      }
    } catch (IOException e) {
      noteError(e);
    } finally {
      index.release(slot, /* failed= */ false);
    }
  }

  /** A transfer that a close has cut short is no fault of the disk. */
  private void noteError(IOException error) {
    if (files != null) {
      errors.note(error);
    }
  }

  TierStats stats(ReadStats fetches, long sharedFetches) {
    return new Snapshot(
        hits.snapshot(),
        fetches,
        sharedFetches,
        index.usedBytes(),
        index.evictions(),
        damage.count(),
        errors.count());
  }

  private record Snapshot(
      @Override ReadStats hits,
      @Override ReadStats fetches,
      @Override long sharedFetches,
      @Override long usedBytes,
      @Override long evictions,
      @Override long damaged,
      @Override long diskErrors)
      implements TierStats {}

  @Override
  public synchronized void close() {
    TierFiles open = files;
    files = null;
    try {
      if (open != null) {
        open.close();
      }
    } catch (IOException e) {
      errors.note(e);
    }
  }
}
