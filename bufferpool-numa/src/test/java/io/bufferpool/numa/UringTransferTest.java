package io.bufferpool.numa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.Topology;
import io.bufferpool.probe.ProcessIo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages come and go through the real kernel's io_uring. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "io_uring needs Linux")
class UringTransferTest extends UringFixture {
  @Test
  void directListedScanReadsThroughTheRing() throws Exception {
    PagedFile file = build(builder(256)).open(stamped("table", PAGES), options(true));
    long[] pages = shuffled(every(2), 1);
    assertScan(file, pages, 0);
    assertTrue(ProcessIo.ringResults() > pages.length / 2);
    assertFewBlockingCalls(pages.length, () -> assertScan(file, pages, 0));
  }

  @Test
  void bufferedReadsGoThroughTheRingOnlyUntilTheOsHasThePages() throws Exception {
    assumeTrue(hasCacheOnlyReads());
    PagedFile file = build(builder(256)).open(cold("table", PAGES));
    assertScan(file, shuffled(every(1), 1), 0);
    long results = ProcessIo.ringResults();
    long ahead = file.stats().pagesReadAhead();
    assertTrue(results > 0);
    assertScan(file, shuffled(every(2), 2), 0);
    assertScan(file, every(1), 0);
    assertTrue(file.stats().pagesReadAhead() - ahead > PAGES / 2);
    assertEquals(results, ProcessIo.ringResults());
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void neighboursAreScatteredIntoFramesOfAnyPartition(boolean direct) throws Exception {
    BufferPool pool =
        build(builder(256).topology(Topology.simulated(2, () -> 0)).partitions(2));
    PagedFile file = pool.open(stamped("table", PAGES), options(direct));
    assertScan(file, shuffled(every(1), 2), 0);
    assertScan(file, every(1), 0);
    long before = ProcessIo.ringResults();
    if (direct || !hasCacheOnlyReads()) {
      assertFewBlockingCalls(PAGES / 4, () -> assertScan(file, every(1), 0));
      long reads = ProcessIo.ringResults() - before;
      assertTrue(reads > 0 && reads < PAGES / 2, reads + " reads");
    } else {
      long calls = ProcessIo.readCalls();
      assertScan(file, every(1), 0);
      long reads = ProcessIo.readCalls() - calls;
      assertTrue(reads < PAGES / 2, reads + " reads");
      assertEquals(before, ProcessIo.ringResults(), "reads that had to be made again");
    }
  }

  @ParameterizedTest(name = "direct={0}, depth={1}")
  @CsvSource({"false,1", "true,1", "false,3", "true,3", "true,256", "true,1024"})
  void loadMakesEveryPageResidentAtAnyDepth(boolean direct, int depth) throws Exception {
    PagedFile file =
        build(builder(2 * PAGES)).open(cold("table", PAGES), options(direct).withIoDepth(depth));
    long[] pages = shuffled(every(2), 3);
    file.load(pages).get();
    // The OS reads ahead of a buffered file, and what it has by then needs no ring.
    assertTrue(ProcessIo.ringResults() > (direct ? pages.length / 2 : 0));
    long misses = file.stats().misses();
    assertScan(file, pages, 0);
    assertEquals(misses, file.stats().misses());
  }

  @Test
  void directFlushAndCheckpointWriteThroughTheRing() throws Exception {
    Path path = stamped("table", PAGES);
    BufferPool pool = build(builder(2 * PAGES).backgroundWriter(false));
    PagedFile file = pool.open(path, options(true));
    write(file, every(1), 1);
    file.flush();
    assertStored(path, every(1), 1);
    write(file, every(2), 2);
    pool.checkpoint();
    assertStored(path, every(2), 2);
    write(file, every(2), 3);
    assertFewBlockingCalls(PAGES / 2, file::flush);
    assertStored(path, every(2), 3);
    assertTrue(ProcessIo.ringResults() >= PAGES / 2);
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void changesSurviveEvictionFlushesAndScansSideBySide(boolean direct) throws Exception {
    Path path = cold("table", PAGES);
    BufferPool pool = build(builder(128));
    PagedFile file = pool.open(path, options(direct));
    List<FutureTask<Void>> writers = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      int offset = writer;
      long[] own = shuffled(Arrays.stream(every(4)).map(page -> page + offset).toArray(), writer);
      writers.add(task(() -> {
        assertScan(file, own, 0);
        for (int version = 1; version <= 4; version++) {
          write(file, own, version);
          if (version == offset) {
            file.flush();
          }
          assertScan(file, own, version);
        }
      }));
    }
    writers.forEach(writer -> new Thread(writer).start());
    for (FutureTask<Void> writer : writers) {
      writer.get();
    }
    assertTrue(ProcessIo.ringResults() > 0);
    assertNoFrameLost(pool);
    assertEquals(List.of("locked"), locksOn(path));
    file.close();
    assertEquals(List.of("free"), locksOn(path));
    assertStored(path, every(1), 4);
  }

  @ParameterizedTest(name = "direct={0}")
  @ValueSource(booleans = {false, true})
  void bytesPastTheEndOfTheFileReadAsZerosInUsedFrames(boolean direct) throws Exception {
    BufferPool pool = build(builder(256).backgroundWriter(false));
    assertScan(pool.open(stamped("filler", PAGES)), every(1), 0);
    // With an odd length the pool expects the end. Once the file has grown, the kernel's short
    // count is the only sign.
    for (boolean grown : new boolean[] {false, true}) {
      int length = 5 * PAGE + 104;
      byte[] ones = new byte[length];
      Arrays.fill(ones, (byte) 1);
      PagedFile file =
          pool.open(Files.write(folder.resolve("tail" + grown), ones), options(direct));
      if (grown) {
        try (PageCursor cursor = file.cursor()) {
          cursor.writeOrExtend(40);
        }
      }
      long[] pages = grown ? new long[] {1, 4, 5, 6, 7, 20, 30, 31} : new long[] {1, 4, 5};
      file.load(pages).get();
      for (long page : pages) {
        try (PageCursor cursor = file.read(page)) {
          for (int at = 0; at < PAGE; at += Long.BYTES) {
            assertEquals(
                page * PAGE + at < length ? 0x0101_0101_0101_0101L : 0, cursor.getLong(at));
          }
        }
      }
      assertEquals(4 + (direct ? 1 : 0), ProcessIo.descriptorsIn(folder));
      file.close();
    }
  }

  @Test
  void manyFilesShareOneRingAndABoundedNumberOfDescriptors() throws Exception {
    BufferPool pool = build(builder(PAGES));
    List<PagedFile> files = new ArrayList<>();
    for (int index = 0; index < 130; index++) {
      PagedFile file = pool.open(stamped("file" + index, 4));
      file.load(new long[] {0, 2}).get();
      assertScan(file, new long[] {0, 2}, 0);
      files.add(file);
    }
    assertEquals(130 + 128, ProcessIo.descriptorsIn(folder));
    files.get(0).close();
    assertEquals(129 + 127, ProcessIo.descriptorsIn(folder));
    pool.open(stamped("late", 4)).load(new long[] {0, 2}).get();
    assertEquals(130 + 128, ProcessIo.descriptorsIn(folder));
    assertEquals(1, rings());
  }

  /** A transfer that the ring got wrong is made again by a blocking call, which only this count reveals. */
  private static void assertFewBlockingCalls(int pages, Work work) throws Exception {
    long before = ProcessIo.bytesOfCalls();
    work.run();
    long moved = (ProcessIo.bytesOfCalls() - before) / PAGE;
    assertTrue(moved < pages / 8, moved + " pages moved by blocking calls");
  }
}
