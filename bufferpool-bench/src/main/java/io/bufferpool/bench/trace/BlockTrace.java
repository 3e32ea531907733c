package io.bufferpool.bench.trace;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the traces of block devices, whose rows are byte ranges. Each touches every page that it overlaps, and each device has pages of its own. */
final class BlockTrace {
  private static final Pattern TYPE = Pattern.compile("(?i)r|w|read|write");
  private static final int SPC_BLOCK_BYTES = 512;

  /** A device has so many bits of pages, and its number lies above them. */
  private static final int PAGE_BITS = 44;

  private static final long MAX_REQUEST_BYTES = 4L << 30;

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
  private final long pageSize;
  private final Map<List<String>, Long> devices = new HashMap<>();

  BlockTrace(Lines lines, TraceFormat format, long pageSize) {
    this.lines = lines;
    this.pageSize = pageSize;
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
    long unit = shape.format() == TraceFormat.SPC ? SPC_BLOCK_BYTES : 1;
    long start = lines.number(row.get(shape.offset()));
    long bytes = lines.number(row.get(shape.size()));
    long device = devices.computeIfAbsent(
        List.copyOf(row.subList(shape.device(), shape.lastDevice() + 1)),
        name -> (long) devices.size());
    if (bytes > MAX_REQUEST_BYTES
        || start >= (1L << PAGE_BITS) * SPC_BLOCK_BYTES / unit - MAX_REQUEST_BYTES
        || device >>> (Long.SIZE - 1 - PAGE_BITS) != 0) {
      throw lines.bad(
          "a request has at most 4 GiB, a device 8 PiB, and a trace 524,288 devices; mend the line");
    }
    long first = start * unit / pageSize;
    lines.add(
        (device << PAGE_BITS) + first,
        bytes == 0 ? 0 : (start * unit + bytes - 1) / pageSize - first + 1,
        row.get(shape.type()).regionMatches(true, 0, "w", 0, 1));
  }
}
