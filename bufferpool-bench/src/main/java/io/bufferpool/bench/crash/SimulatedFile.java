package io.bufferpool.bench.crash;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** One file of a {@link SimulatedDisk}: what reads see, what is durable, and what lies between. */
final class SimulatedFile {
  /** A write, or with null bytes a truncation to the position. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Pending(int position, byte @Nullable [] bytes) {}

  private final int sectorBytes;
  private final List<Pending> pending = new ArrayList<>();
  private final Image durable = new Image();
  private final Image visible = new Image();

  SimulatedFile(int sectorBytes) {
    this.sectorBytes = sectorBytes;
  }

  int size() {
    return visible.size;
  }

  void read(ByteBuffer target, int position, int length) {
    target.put(visible.bytes, position, length);
  }

  void write(ByteBuffer source, int position, int length) {
    byte[] bytes = new byte[length];
    source.get(bytes);
    change(new Pending(position, bytes));
  }

  void truncate(int size) {
    change(new Pending(size, null));
  }

  private void change(Pending change) {
    pending.add(change);
    visible.apply(change);
  }

  void force() {
    pending.forEach(durable::apply);
    pending.clear();
  }

  /** As Linux after a failed force: the writes can still be read, but will never be stored. */
  void forgetWrites() {
    pending.removeIf(change -> change.bytes() != null);
  }

  /**
   * Keeps some sectors of the unforced writes, in any order that crosses no truncation.
   *
   * @param pageBytes if not 0, some of those writes leave zeros in the whole page of this size where they began
   * @return how many did so
   */
  int cutPower(Random random, int pageBytes) {
    int zeroed = 0;
    for (int from = 0, to = 0; to <= pending.size(); to++) {
      if (to == pending.size() || pending.get(to).bytes() == null) {
        Collections.shuffle(pending.subList(from, to), random);
        from = to + 1;
      }
    }
    for (Pending change : pending) {
      int fate = random.nextInt(pageBytes == 0 ? 3 : 4); // Lost, whole, torn or zeroed.
      byte[] bytes = change.bytes();
      if (fate == 1) {
        durable.apply(change);
      } else if (fate == 2 && bytes != null) {
        tear(change.position(), bytes, random);
      } else if (fate == 3 && bytes != null) {
        durable.put(change.position() / pageBytes * pageBytes, new byte[pageBytes], 0, pageBytes);
        zeroed++;
      }
    }
    pending.clear();
    visible.bytes = durable.bytes.clone();
    visible.size = durable.size;
    return zeroed;
  }

  private void tear(int position, byte[] bytes, Random random) {
    for (int from = 0; from < bytes.length; ) {
      int length = Math.min(bytes.length - from, sectorBytes - (position + from) % sectorBytes);
      if (random.nextBoolean()) {
        durable.put(position + from, bytes, from, length);
      }
      from += length;
    }
  }

  /** Bytes and their length. Those past the length are zero. */
  private static final class Image {
    private byte[] bytes = new byte[0];
    private int size;

    void apply(Pending change) {
      byte[] written = change.bytes();
      if (written != null) {
        put(change.position(), written, 0, written.length);
      } else if (change.position() < size) {
        Arrays.fill(bytes, change.position(), size, (byte) 0);
        size = change.position();
      }
    }

    void put(int position, byte[] source, int from, int length) {
      size = Math.max(size, position + length);
      if (size > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(size, 2 * bytes.length));
      }
      System.arraycopy(source, from, bytes, position, length);
    }
  }
}
