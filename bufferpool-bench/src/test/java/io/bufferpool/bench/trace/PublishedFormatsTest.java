package io.bufferpool.bench.trace;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.bufferpool.bench.ToolRun;
import io.bufferpool.bench.cli.UserError;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishedFormatsTest {
  private static final String MSR =
      "1,src,0,Write,16384,100,9\n2,src,0,Read,8000,9000,9\n3,src,1,Read,16384,512,9\n4,other,0,Read,16384,0,9\n";

  @TempDir
  Path folder;

  private Trace read(String name, byte[] bytes, TraceFormat format, String column, int pageSize)
      throws IOException {
    return TraceReader.read(
        Files.write(folder.resolve(name), bytes),
        new TraceOptions(format, column, null, pageSize),
        note -> {});
  }

  private List<Long> read(String text, String column) throws IOException {
    return pages(read("t", text.getBytes(StandardCharsets.UTF_8), TraceFormat.AUTO, column, 8192));
  }

  private static List<Long> pages(Trace trace) {
    return IntStream.range(0, trace.length()).mapToObj(trace::page).toList();
  }

  private void assertRefused(String text, String column, String... parts) {
    String message = assertThrows(UserError.class, () -> read(text, column)).getMessage();
    for (String part : parts) {
      assertTrue(message.contains(part), message);
    }
  }

  @Test
  void theMarksOfTheLirsTracesAreSkipped() throws IOException {
    assertEquals(List.of(3L, 4L), read("*\n3\n *\r\n4\n*", null));
  }

  @Test
  void byteRangesBecomePagesAndEachDiskHasItsOwn() throws IOException {
    assertEquals(List.of(2L, 0L, 1L, 2L, 3L), read(MSR, null));
    assertEquals(
        read(MSR, null),
        read(
            "\ufeffTimestamp;Hostname;DiskNumber;Type;Offset;Size;ResponseTime\r\n"
                + MSR.replace(',', ';').replace("src", "\"s;c\""),
            null));
    assertEquals(
        6,
        read("t", MSR.getBytes(StandardCharsets.UTF_8), TraceFormat.MSR, null, 4096)
            .length());
  }

  @Test
  void systorRowsMayLackALatencyOrAType() throws IOException {
    assertEquals(
        List.of(10L, 11L, 11L, 0L),
        read(
            "Timestamp,Response,IOType,LUN,Offset,Size\n1.5,,R,2,81920,16384\n1.6,0.1,W,2,90112,4096\n1.7,,,2,0,512\n",
            null));
  }

  @Test
  void aRowOfTotalsIsNoRequest() {
    assertRefused("1.5,0.1,R,2,81920,16384\nTotal,0.1,,2,81920,16384\n", null, "line 2");
  }

  @Test
  void spcCountsBlocksOf512Bytes() throws IOException {
    assertEquals(
        List.of(0L, 1L, 2L), read("0,15,1024,r,0.01\n0, 32, 8192, W, 0.02, extra\n", null));
  }

  @Test
  void oracleGeneralIsKnownByNameOrOption() throws IOException {
    ByteBuffer records = ByteBuffer.allocate(96).order(ByteOrder.LITTLE_ENDIAN);
    for (long object : new long[] {5, -1, 9, 5}) {
      records.putInt(1).putLong(object).putInt(object == 9 ? 0 : 4096).putLong(-1);
    }
    assertEquals(
        List.of(1L, 0L, 1L),
        pages(read("w.oracleGeneral.bin", records.array(), TraceFormat.AUTO, null, 8192)));
    assertEquals(
        3,
        read("t", records.array(), TraceFormat.named("oracleGeneral"), null, 8192)
            .length());
    assertTrue(assertThrows(
            UserError.class, () -> read("t", records.array(), TraceFormat.AUTO, null, 8192))
        .getMessage()
        .matches("[ -~]*--format oracleGeneral"));
    assertTrue(assertThrows(
            UserError.class,
            () -> read(
                "t", Arrays.copyOf(records.array(), 70), TraceFormat.ORACLE_GENERAL, null, 8192))
        .getMessage()
        .contains("cut short"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "time,op,page\n1,read,7\n2,\"a,\nb\",9\n",
        "Export\n\ntime;op;\" Page \"\n1,5;x;7\n;;\n2;y;9.0\n",
        "time\top\tpage\n1\t\t7\n2\tx\t9",
        "time  op page\n 1 x   7\n2 y 9\n",
        "# time,op,page\n1,x,7\n2,y,9"
      })
  void aColumnIsFoundByNameOrNumber(String text) throws IOException {
    assertEquals(List.of(7L, 9L), read(text, "page"));
    assertEquals(List.of(7L, 9L), read(text, "3"));
  }

  @Test
  void anAmbiguousFileNamesTheOptionToGive() {
    assertRefused("1 40 68 0\n2 41 700 0\n", null, "line 1", "--format lis", "--offset");
    assertRefused("1 40 0 0\n2 41 700 0\n", null, "line 2", "--format lis");
    assertRefused("time,op,page\n1,read,7\n", null, "--column");
    assertRefused("client,page,bytes,op,time\n1,7,512,r,3\n", null, "--column");
    assertRefused("time,op,page\n1,read,7\n", "block", "'block'", "'time,op,page'");
    assertRefused("page,page\n1,2\n", "page", "several");
    assertRefused("a,page\n1,2\n1\n", "page", "line 3");
    assertRefused("page,a\n1,2\n#N/A,3\n", "page", "line 3");
    assertRefused(MSR + "5,src,0,Read,0,9999999999999,1\n", null, "line 5", "4 GiB");
    assertRefused("7".repeat(3 << 20), null, "at most 1048576 characters");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gz", "xz", "zstd", "bzip2"})
  void compressedFilesAreReadThroughAllTheirParts(String kind) throws IOException {
    var packed = new ByteArrayOutputStream();
    for (String part : List.of("1\n2\n", "1\n")) {
      try (var out = new CompressorStreamFactory().createCompressorOutputStream(kind, packed)) {
        out.write(part.getBytes(StandardCharsets.UTF_8));
      }
    }
    assertEquals(
        List.of(1L, 2L, 1L), pages(read("t", packed.toByteArray(), TraceFormat.AUTO, null, 8192)));
    byte[] cut = Arrays.copyOf(packed.toByteArray(), packed.size() - 2);
    assertTrue(assertThrows(UserError.class, () -> read("t", cut, TraceFormat.AUTO, null, 8192))
        .getMessage()
        .contains("cut short"));
  }

  @Test
  void replayCountsThePagesThatMarkedWritesDirty() throws IOException {
    Path file = Files.writeString(folder.resolve("t"), "1 w\n1,W\n2 r\n3\n4 write\n5\n");
    assertEquals(
        List.of(
            "frames,evictor,hits,misses,hit_percent,page_writes",
            "1,clock_sweep,1,5,16.67,2",
            "1,lru,1,5,16.67,"),
        ToolRun.of("replay", file, "--frames", 1, "--evictors", "clock_sweep,lru", "--csv")
            .lines());
    assertEquals(
        1,
        read("t", MSR.getBytes(StandardCharsets.UTF_8), TraceFormat.AUTO, null, 8192)
            .writes());
  }
}
