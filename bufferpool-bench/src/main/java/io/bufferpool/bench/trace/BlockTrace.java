package io.bufferpool.bench.trace;

import io.bufferpool.bench.trace.BlockColumns.Unit;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Knows and reads the published formats of block traces. */
final class BlockTrace {
  private static final Pattern TYPE = Pattern.compile("(?i)r|w|read|write");

  /** Where a format has its fields. The device is named by the cells from {@code device} to {@code lastDevice}. */
  private record Shape(
      TraceFormat format,
      int cells,
      int device,
      int lastDevice,
      int type,
      int offset,
      int size,
      String fields) {
    boolean fits(List<String> row) {
      return row.size() >= cells
          && (format == TraceFormat.SPC
              || row.subList(cells, row.size()).stream().allMatch(String::isEmpty));
    }
  }

  private static final List<Shape> SHAPES = List.of(
      new Shape(TraceFormat.MSR, 7, 1, 2, 3, 4, 5, "time, host, disk, type, offset, size, latency"),
      new Shape(TraceFormat.SYSTOR, 6, 3, 3, 2, 4, 5, "time, latency, type, unit, offset, size"),
      new Shape(TraceFormat.SPC, 5, 0, 0, 3, 1, 2, "unit, block, size, type, time"));

  private final Lines lines;
  private final Shape shape;
  private final Requests requests;

  BlockTrace(Lines lines, TraceFormat format, long pageSize) {
    this.lines = lines;
    Unit offsets = format == TraceFormat.SPC ? Unit.SECTORS : Unit.BYTES;
    this.requests = new Requests(lines, pageSize, offsets, Unit.BYTES);
    this.shape =
        SHAPES.stream().filter(each -> each.format() == format).findAny().orElseThrow();
  }

  /** Returns the format whose rows look like this one, or {@link TraceFormat#AUTO}. */
  static TraceFormat formatOf(List<String> row) {
    return SHAPES.stream()
        .filter(shape -> shape.fits(row)
            && TYPE.matcher(row.get(shape.type())).matches()
            && Lines.isDigits(row.get(shape.offset()))
            && Lines.isDigits(row.get(shape.size()))
            && Lines.isDigits(row.get(shape.lastDevice()))
            && (shape.format() != TraceFormat.MSR || row.get(shape.type()).length() > 1))
        .map(Shape::format)
        .findFirst()
        .orElse(TraceFormat.AUTO);
  }

  /** Reads all rows from the present line. */
  void read() throws IOException {
    Cells cells = Cells.like(lines.text());
    do {
      if (!Cells.isSkipped(lines.text())) {
        readRow(cells.row(lines));
      }
    } while (lines.next());
  }

  /** Some of SYSTOR's requests have no type. They still start with a time, which a row of totals does not. */
  private boolean isUntyped(List<String> row) {
    return shape.format() == TraceFormat.SYSTOR
        && row.get(shape.type()).isEmpty()
        && row.get(0).matches("\\d.*");
  }

  private void readRow(List<String> row) {
    if (!shape.fits(row) || !(TYPE.matcher(row.get(shape.type())).matches() || isUntyped(row))) {
      throw lines.bad("expected " + shape.fields() + "; mend the line, or pass another --format");
    }
    requests.add(
        row.subList(shape.device(), shape.lastDevice() + 1),
        row.get(shape.offset()),
        row.get(shape.size()),
        row.get(shape.type()).regionMatches(true, 0, "w", 0, 1));
  }
}
