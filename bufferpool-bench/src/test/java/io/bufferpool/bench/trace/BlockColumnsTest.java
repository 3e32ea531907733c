package io.bufferpool.bench.trace;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.bufferpool.bench.ToolRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlockColumnsTest {
  /** Writes page 1 of sda, reads its pages 0 to 2, and reads page 1 of sdb. */
  private static final String BYTES =
      "dev,op,start,size\nsda,W,8192,512\nsda,Read,7680,9216\nsdb,r,8192,8192\nsdb,r,0,0\n";

  private static final String COLUMNS = "--offset start --length size --device dev --type op";

  /** In one frame, all five accesses miss, and page 1 is written once. In eight, one hits. */
  private static final String COUNTS = "1,clock_sweep,0,5,0.00,1 8,clock_sweep,1,4,20.00,0";

  @TempDir
  Path folder;

  @Test
  void requestsTouchEveryPageOfTheirOwnDevice() throws IOException {
    assertEquals(COUNTS, counts(BYTES, COLUMNS));
    assertEquals(COUNTS, counts(BYTES, "--offset 3 --length 4 --device 1 --type 2"));
    assertEquals(COUNTS, counts(BYTES, "--offset START --length 4 --device 1 --type op"));
    String titled = "Requests,,,\n" + BYTES;
    assertEquals(COUNTS, counts(titled, "--offset 3 --length 4 --device 1 --type 2"));
  }

  @Test
  void offsetAndLengthEachHaveAUnit() throws IOException {
    String columns = "--offset 1 --length 2 --type 3 --reads 0 --writes 1 --device 4,5";
    assertEquals(
        COUNTS,
        counts(
            "16 1 1 a 0\n15 18 0 a 0\n16 16 0 a 1\n",
            columns + " --offset-unit sectors --length-unit sectors"));
    assertEquals(
        COUNTS,
        counts("16;512;1;a;0\n15;9216;0;a;0\n16;8192;0;b;0\n", columns + " --offset-unit sectors"));
  }

  @Test
  void withoutDeviceAndTypeAllRequestsReadOneDevice() throws IOException {
    assertEquals(
        "1,clock_sweep,0,5,0.00 8,clock_sweep,2,3,40.00",
        counts(BYTES, "--offset start --length size"));
  }

  @Test
  void devicesKeepTheirSpellingAndAreNamed() throws IOException {
    assertEquals(
        "note: devices found: 3 ('sda', 'sdb', 'SDA')",
        replay(BYTES + "SDA,r,0,1", COLUMNS).err().strip());
  }

  @Test
  void anUnknownTableIsNotSentToTheColumnOfPages() throws IOException {
    for (String table : new String[] {BYTES, "7,W,8192,512,1577\n", "1,8192,512,0\n"}) {
      ToolRun run = replay(table, "--partitions 1");
      run.assertRefused("--offset, --length, --device and --type");
      assertFalse(run.err().contains("--column"), run.err());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sda,D,0,512|line 6: 'sda,D,0,512': the type 'D' is neither",
        ",r,0,512|the device is missing",
        "sda,r,0|expected 4 columns or more; mend the line, or pass another --length",
        "sda,r,-512,512|expected a whole number",
        "sda,r,0,9223372036854775807|at most 4 GiB",
        "sda,r,9223372036854775807,1|8 PiB"
      })
  void aBadRowIsNamed(String row, String message) throws IOException {
    replay(BYTES + row, COLUMNS + " --offset-unit sectors --length-unit sectors")
        .assertRefused(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--offset start|--length",
        "--device dev|--offset",
        "--offset start --length size --writes 1|--type",
        "--offset start --length bytes|--length is 'bytes', but the table's heading",
        "--offset 0 --length 4|--offset is '0'",
        "--offset start --length 3|--offset and --length name the same column",
        "--offset 3 --length 4 --type 2 --writes R|--reads and --writes both have 'r'",
        "--offset 3 --length 4 --length-unit pages|--length-unit",
        "--offset 3 --length 4 --column 3|give only one of",
        "--offset 3 --length 4 --format msr|give only one of"
      })
  void aBadOptionIsOneLine(String options, String message) throws IOException {
    replay(BYTES, options).assertRefused(message);
  }

  private String counts(String table, String options) throws IOException {
    return String.join(" ", replay(table, options).lines().stream().skip(1).toList());
  }

  private ToolRun replay(String table, String options) throws IOException {
    Path file = Files.writeString(folder.resolve("trace"), table);
    return ToolRun.of(Stream.concat(
            Stream.of("replay", file, "--frames=1,8", "--evictors=clock_sweep", "--csv"),
            Stream.of(options.split(" ")))
        .toArray());
  }
}
