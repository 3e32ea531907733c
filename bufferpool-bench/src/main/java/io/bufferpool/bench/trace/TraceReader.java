package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads a trace file. It forgives what editors and spreadsheets add, and never guesses at a number.
 * A line is read exactly, skipped with a note as a heading, or refused with its line number.
 */
public final class TraceReader {
  private static final int MAX_HEADINGS = 5;
  private static final int RECORD_BYTES = 24;
  private static final int RECORD_OBJECT = 4;
  private static final Pattern LIS_NAME = Pattern.compile("(?is).*\\.lis(\\.(gz|xz|zst|bz2))?");
  private static final Pattern ORACLE_NAME = Pattern.compile("(?is).*\\.oracleGeneral.*");

  /** The heading of a published block format. Under any other, the columns may mean something else. */
  private static final Pattern BLOCK_HEADING =
      Pattern.compile("(?is).*(offset|lba).*(size|length|bytes).*");

  private static final Pattern PAGE_COLUMN = Pattern.compile("(?i)page[ _-]?(id|no|number)?");

  private final Path file;
  private final TraceOptions options;
  private final List<String> headings = new ArrayList<>();
  private final Accesses accesses = new Accesses();

  private TraceReader(Path file, TraceOptions options) {
    this.file = file;
    this.options = options;
  }

  /** As {@link #read(Path, TraceOptions, Consumer)}, with the default page size. */
  public static Trace read(Path file, TraceFormat format, Consumer<String> notes)
      throws IOException {
    return read(file, new TraceOptions(format, null, null, TraceOptions.DEFAULT_PAGE_SIZE), notes);
  }

  /**
   * Reads a whole trace into memory.
   *
   * @param notes is told of each line that was taken for a heading, and of a table's devices
   * @throws UserError if the file is missing, damaged, empty, ambiguous, too long, or has a bad line
   */
  public static Trace read(Path file, TraceOptions options, Consumer<String> notes)
      throws IOException {
    // Unlike Files.newInputStream, this class can also read a pipe on JDK 17.
    try (InputStream raw = new FileInputStream(file.toFile());
        InputStream bytes = TraceFiles.decompress(raw)) {
      TraceReader reader = new TraceReader(file, options);
      Trace trace = reader.readAll(bytes);
      reader.headings.forEach(notes);
      return trace;
    } catch (FileNotFoundException e) {
      throw new UserError("cannot read the trace " + e.getMessage(), e);
    } catch (IOException e) {
      throw new UserError(
          file + ": the data is damaged or cut short ("
              + Lines.shown(Objects.toString(e.getMessage(), "it ends early"))
              + "); get the file again",
          e);
    } catch (OutOfMemoryError e) {
      throw new UserError(
          file
              + ": the trace needs up to 24 bytes of heap for each access, and does not fit;"
              + " raise -Xmx, or shorten the trace",
          e);
    }
  }

  private Trace readAll(InputStream bytes) throws IOException {
    String column = options.column();
    BlockColumns block = options.block();
    if (column != null) {
      ColumnTrace.readPages(lines(bytes), column, headings::add);
    } else if (block != null) {
      ColumnTrace.readRequests(lines(bytes), block, options.pageSize(), headings::add);
    } else if (options.format() == TraceFormat.ORACLE_GENERAL
        || (options.format() == TraceFormat.AUTO && isNamed(ORACLE_NAME) && !startsAsText(bytes))) {
      readRecords(bytes);
    } else {
      readText(lines(bytes));
    }
    if (accesses.isEmpty()) {
      throw new UserError(file
          + (block != null
              ? ": no request touches a page; give a table with one on each line"
              : ": no page numbers found; give a file with one on each line"
                  + (column == null ? NumberTrace.OR_REQUESTS : "")));
    }
    return accesses.toTrace();
  }

  private Lines lines(InputStream bytes) throws IOException {
    return new Lines(file, TraceFiles.decode(bytes), accesses);
  }

  private boolean isNamed(Pattern name) {
    return name.matcher(String.valueOf(file.getFileName())).matches();
  }

  /** A record has zeros in it, and a text file that was made from records and kept their name has none. */
  private static boolean startsAsText(InputStream bytes) throws IOException {
    bytes.mark(RECORD_BYTES);
    byte[] start = bytes.readNBytes(RECORD_BYTES);
    bytes.reset();
    return IntStream.range(0, start.length).allMatch(index -> start[index] != 0);
  }

  private void readRecords(InputStream bytes) throws IOException {
    ByteBuffer record = ByteBuffer.allocate(RECORD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int count; (count = bytes.readNBytes(record.array(), 0, RECORD_BYTES)) > 0; ) {
      if (count < RECORD_BYTES) {
        throw new UserError(file
            + ": oracleGeneral has records of 24 bytes, and the last is cut short;"
            + " get the file again, or pass another --format");
      }
      // libCacheSim, whose format this is, skips the records of size 0.
      if (record.getInt(RECORD_OBJECT + Long.BYTES) != 0
          && !accesses.add(record.getLong(RECORD_OBJECT), 1, false)) {
        throw new UserError(
            file + ": a trace holds at most " + Accesses.MAX_LENGTH + " accesses; shorten it");
      }
    }
  }

  /** Passes the headings, and lets the first line of numbers decide how the rest is read. */
  private void readText(Lines lines) throws IOException {
    NumberTrace numbers = new NumberTrace(lines);
    boolean foreignHeading = false;
    boolean pageHeading = false;
    while (lines.next()) {
      List<String> fields = numbers.fields();
      if (fields.isEmpty()) {
        continue;
      }
      List<String> cells = Cells.like(lines.text()).of(lines.text());
      if (headings.size() < MAX_HEADINGS && NumberTrace.isHeading(fields) && !lines.isBinary()) {
        headings.add(lines.asHeading());
        pageHeading |= cells.size() > 1 && cells.stream().anyMatch(PAGE_COLUMN.asMatchPredicate());
        foreignHeading = cells.size() >= 5
            && cells.stream().noneMatch(String::isEmpty)
            && !BLOCK_HEADING.matcher(lines.text()).matches();
        continue;
      }
      TraceFormat format = options.format() == TraceFormat.AUTO && !foreignHeading
          ? BlockTrace.formatOf(cells)
          : options.format();
      switch (format) {
        case MSR, SYSTOR, SPC -> new BlockTrace(lines, format, options.pageSize()).read();
        default -> numbers.read(format, isNamed(LIS_NAME), pageHeading);
      }
      return;
    }
  }
}
