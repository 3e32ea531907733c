package io.bufferpool.pool;

import static io.bufferpool.testing.Pools.PAGE;
import static io.bufferpool.testing.Pools.evictAll;
import static io.bufferpool.testing.Pools.freeFrames;
import static io.bufferpool.testing.Pools.residentPages;
import static io.bufferpool.testing.Pools.small;
import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.Eviction;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.testing.MemoryStore;
import io.bufferpool.testing.Mode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random steps on a tiny pool, checked against plain arrays. A seed replays a failure. */
@Tag("frames")
class ModelTest {
  private static final int FRAMES = 5;
  private static final int STEPS = 2500;

  private final List<ModelFile> files = new ArrayList<>();
  private final List<Actor> actors = new ArrayList<>();
  private SplittableRandom random;
  private BufferPool pool;
  private int node;

  private static final class Page {
    final byte[] bytes = new byte[PAGE];
    long changes;
  }

  private static final class ModelFile {
    final MemoryStore store = zeroed(0);
    final List<Page> pages = new ArrayList<>();
    PagedFile handle;
  }

  /** A cursor, with the page and mode that it should have: null when it is on no page. */
  private static final class Actor {
    ModelFile file;
    PageCursor cursor;
    Page page;
    Mode mode;
    long changesAtPeek;

    boolean holds() {
      return mode == Mode.READ || mode == Mode.WRITE;
    }

    void leave() {
      page = null;
      mode = null;
    }
  }

  static Stream<Arguments> runs() {
    return Stream.of(Eviction.values())
        .flatMap(eviction -> LongStream.range(0, 6).mapToObj(seed -> Arguments.of(eviction, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("runs")
  void thePoolBehavesAsTheModel(Eviction eviction, long seed) throws IOException {
    random = new SplittableRandom(seed);
    pool = small(FRAMES)
        .eviction(eviction)
        .topology(Topology.simulated(3, () -> node))
        .partitions(1 + (int) (seed % 3))
        .build();
    for (int i = 0; i < 3; i++) {
      ModelFile file = new ModelFile();
      file.handle = pool.open(file.store);
      files.add(file);
      for (int j = 0; j < 4; j++) {
        Actor actor = new Actor();
        actor.file = file;
        actor.cursor = file.handle.cursor();
        actors.add(actor);
      }
    }
    for (int step = 0; step < STEPS; step++) {
      try {
        step(actors.get(random.nextInt(actors.size())));
      } catch (AssertionError | IOException | RuntimeException e) {
        throw new AssertionError("At step " + step + " of seed " + seed + ": " + e, e);
      }
    }
    actors.forEach(actor -> actor.cursor.close());
    assertTrue(pool.stats().evictions() > 100);
    evictAll(pool);
    pool.close();
    files.forEach(ModelTest::assertDurable);
  }

  private void step(Actor actor) throws IOException {
    node = random.nextInt(3);
    int choice = random.nextInt(100);
    if (choice < 2 || actor.file.pages.isEmpty()) {
      allocate(actor);
    } else if (choice < 60) {
      move(actor, Mode.values()[random.nextInt(3)]);
    } else if (choice < 72) {
      upgradeOrDowngrade(actor);
    } else if (choice < 95) {
      actor.cursor.release();
      actor.leave();
    } else if (choice < 99) {
      flush(actor.file);
    } else {
      reopen(actor.file);
    }
    if (actor.mode == Mode.WRITE && random.nextInt(4) != 0) {
      change(actor);
    }
    actors.forEach(ModelTest::assertSeesItsPage);
    assertEquals(actor.file.pages.size(), actor.file.handle.pageCount());
    long resident = files.stream().mapToLong(file -> residentPages(file.handle)).sum();
    assertEquals(FRAMES, resident + freeFrames(pool));
  }

  private void allocate(Actor actor) throws IOException {
    if (heldPages().size() < FRAMES) {
      actor.cursor.close();
      actor.cursor = actor.file.handle.allocate();
      assertEquals(actor.file.pages.size(), actor.cursor.pageNumber());
      actor.page = new Page();
      actor.mode = Mode.WRITE;
      actor.file.pages.add(actor.page);
    }
  }

  private void move(Actor actor, Mode mode) throws IOException {
    int count = actor.file.pages.size();
    int number = random.nextInt(random.nextBoolean() ? count : Math.min(count, 2));
    Page page = actor.file.pages.get(number);
    actor.leave();
    Set<Page> held = heldPages();
    boolean possible =
        held.contains(page) ? mode != Mode.WRITE && !isWritten(page) : held.size() < FRAMES;
    if (possible && (mode == Mode.PEEK || random.nextBoolean())) {
      mode.move(actor.cursor, number);
    } else {
      assertEquals(
          possible,
          mode == Mode.WRITE ? actor.cursor.tryWrite(number) : actor.cursor.tryRead(number));
    }
    if (possible) {
      assertTrue(actor.cursor.validate());
      actor.page = page;
      actor.mode = mode;
      actor.changesAtPeek = page.changes;
    }
  }

  private void upgradeOrDowngrade(Actor actor) {
    if (actor.mode == Mode.WRITE) {
      actor.cursor.downgrade();
      actor.mode = Mode.READ;
    } else if (actor.mode != null) {
      boolean alone = actors.stream()
          .noneMatch(other -> other != actor && other.holds() && other.page == actor.page);
      boolean possible = alone && actor.cursor.validate();
      assertEquals(possible, actor.cursor.tryUpgrade());
      if (possible) {
        actor.mode = Mode.WRITE;
      }
    }
  }

  private void change(Actor actor) {
    int offset = random.nextInt(PAGE);
    byte[] bytes = new byte[1 + random.nextInt(PAGE - offset)];
    random.nextBytes(bytes);
    if (random.nextBoolean()) {
      actor.cursor.putBytes(offset, bytes);
    } else {
      actor.cursor.buffer().put(offset, bytes);
    }
    System.arraycopy(bytes, 0, actor.page.bytes, offset, bytes.length);
    actor.page.changes++;
  }

  private void flush(ModelFile file) throws IOException {
    for (Actor actor : actors) {
      if (actor.file == file && actor.mode == Mode.WRITE) {
        upgradeOrDowngrade(actor);
      }
    }
    file.handle.flush();
    assertDurable(file);
  }

  private void reopen(ModelFile file) throws IOException {
    List<Actor> users = actors.stream().filter(actor -> actor.file == file).toList();
    users.forEach(actor -> actor.cursor.close());
    file.handle.close();
    assertDurable(file);
    file.handle = pool.open(file.store.reopen());
    for (Actor actor : users) {
      actor.leave();
      actor.cursor = file.handle.cursor();
    }
  }

  private Set<Page> heldPages() {
    return actors.stream()
        .filter(Actor::holds)
        .map(actor -> actor.page)
        .collect(Collectors.toSet());
  }

  private boolean isWritten(Page page) {
    return actors.stream().anyMatch(actor -> actor.page == page && actor.mode == Mode.WRITE);
  }

  private static void assertSeesItsPage(Actor actor) {
    if (actor.mode == null) {
      return;
    }
    byte[] seen = new byte[PAGE];
    actor.cursor.getBytes(0, seen);
    if (actor.cursor.validate()) {
      assertArrayEquals(actor.page.bytes, seen);
      assertTrue(
          actor.holds() || actor.changesAtPeek == actor.page.changes, "a stale peek is valid");
    } else {
      assertEquals(Mode.PEEK, actor.mode);
    }
  }

  private static void assertDurable(ModelFile file) {
    assertEquals((long) file.pages.size() * PAGE, file.store.length());
    assertEquals(0, file.store.unforcedWrites());
    for (int page = 0; page < file.pages.size(); page++) {
      assertArrayEquals(
          file.pages.get(page).bytes, file.store.bytesAt((long) page * PAGE, PAGE), "page " + page);
    }
  }
}
