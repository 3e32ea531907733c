package io.bufferpool.files;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.small;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import io.bufferpool.PagedFile;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same seeded calls on a paged channel and on the JDK's give the same results. */
@Tag("frames")
class ChannelModelTest {
  private static final int SPAN = 12 * PAGE;

  @TempDir
  Path folder;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void agreesWithTheJdk(long seed) throws IOException {
    Path paged = folder.resolve("paged");
    Path plain = folder.resolve("plain");
    SplittableRandom seeds = new SplittableRandom(seed);
    try (BufferPool pool = small(3).build()) {
      for (int opening = 0; opening < 4; opening++) {
        FileChannel expected = FileChannel.open(plain, CREATE, READ, WRITE);
        PagedFile file = pool.open(paged, FileOptions.defaults().withWriteThrough(opening == 2));
        FileChannel actual = file.channel();
        try (expected;
            file) {
          compare(expected, actual, seeds, 400);
        }
        assertFalse(actual.isOpen());
        assertThrows(ClosedChannelException.class, actual::size);
        assertArrayEquals(Files.readAllBytes(plain), Files.readAllBytes(paged));
      }
    }
  }

  private static void compare(
      FileChannel expected, FileChannel actual, SplittableRandom seeds, int steps)
      throws IOException {
    for (int step = 0; step < steps; step++) {
      long seed = seeds.nextLong();
      assertEquals(outcome(expected, seed), outcome(actual, seed), "step " + step);
    }
  }

  private static List<Object> outcome(FileChannel channel, long seed) throws IOException {
    Random random = new Random(seed);
    ByteBuffer[] buffers = {buffer(random), buffer(random), buffer(random)};
    int kind = random.nextInt(14);
    Object result;
    try {
      result = call(channel, kind, buffers, random);
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | OverlappingFileLockException e) {
      result = e.getClass();
    }
    List<Object> seen = new ArrayList<>(List.of(kind, result, channel.position(), channel.size()));
    for (ByteBuffer buffer : buffers) {
      seen.add(buffer.position());
      seen.add(buffer.clear());
    }
    return seen;
  }

  private static Object call(FileChannel channel, int kind, ByteBuffer[] buffers, Random random)
      throws IOException {
    long at = amount(random, SPAN);
    long count = amount(random, SPAN);
    return switch (kind) {
      case 0 -> channel.read(buffers[0]);
      case 1 -> channel.read(buffers[0], at);
      case 2 -> channel.read(buffers);
      case 3 -> channel.read(buffers, random.nextInt(3), random.nextInt(3));
      case 4 -> channel.write(buffers[0]);
      case 5 -> channel.write(buffers[0], at);
      case 6 -> channel.write(buffers);
      case 7 -> channel.write(buffers, random.nextInt(3), random.nextInt(3));
      case 8 -> channel.position(at).position();
      case 9 -> channel.truncate(at).size();
      case 10 -> {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        yield List.of(
            channel.transferTo(at, count, Channels.newChannel(out)),
            ByteBuffer.wrap(out.toByteArray()));
      }
      case 11 -> {
        ByteArrayInputStream in = new ByteArrayInputStream(bytes(random, random.nextInt(SPAN)));
        // JDKs differ on a position past the end.
        yield List.of(
            channel.transferFrom(Channels.newChannel(in), Math.min(at, channel.size()), count),
            in.available());
      }
      case 12 -> {
        try (FileLock first = channel.lock(at, 3 * PAGE, random.nextBoolean());
            FileLock second = channel.tryLock(count, PAGE, random.nextBoolean())) {
          yield List.of(first.position(), first.size(), first.isShared(), second.isValid());
        }
      }
      default -> {
        if (random.nextInt(10) == 0) {
          channel.force(random.nextBoolean());
        }
        yield channel.isOpen();
      }
    };
  }

  /** Half of these lie at a page's edge, and a few are -1. */
  private static int amount(Random random, int bound) {
    int any = random.nextInt(bound);
    return random.nextBoolean() ? any : any / PAGE * PAGE + random.nextInt(3) - 1;
  }

  private static ByteBuffer buffer(Random random) {
    int length = Math.max(0, amount(random, 3 * PAGE));
    ByteBuffer buffer = random.nextInt(8) == 0
        ? ByteBuffer.allocateDirect(length + 5)
        : ByteBuffer.allocate(length + 5);
    return buffer.put(bytes(random, length + 5)).position(2).limit(length + 2);
  }

  private static byte[] bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
