package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads page numbers from one column of any table. */
final class ColumnTrace {
  private static final int MAX_HEADINGS = 5;

  private ColumnTrace() {}

  /** Reads a whole table. The column is a name in its heading, or a number from 1. */
  static void read(Lines lines, String column, Consumer<String> notes) throws IOException {
    String name = Cells.trim(column);
    boolean numbered = Lines.isDigits(name);
    if (numbered && !name.matches("0*[1-9]\\d{0,5}")) {
      throw new UserError("--column is " + name + "; give a name, or a number from 1");
    }
    int index = numbered
        ? findRow(lines, Integer.parseInt(name) - 1, notes)
        : findHeading(lines, name, notes);
    Cells cells = Cells.like(lines.text());
    while (index >= 0 && lines.next()) {
      if (!isSkipped(lines.text())) {
        List<String> row = cells.row(lines);
        if (index >= row.size()) {
          throw lines.bad("expected " + (index + 1)
              + " columns or more; mend the line, or pass another --column");
        }
        lines.add(lines.number(row.get(index)), 1);
      }
    }
  }

  private static boolean isSkipped(String line) {
    return Cells.isSkipped(line) && !Cells.trim(line).matches("#(N/A|[A-Z/0]+[!?]).*");
  }

  /** Stops before the first row that has a number in a column, and returns that column, or -1 at the end. */
  private static int findRow(Lines lines, int index, Consumer<String> notes) throws IOException {
    for (int headings = 0; lines.next(); ) {
      if (!isSkipped(lines.text())) {
        List<String> row = Cells.like(lines.text()).of(lines.text());
        String cell =
            index < row.size() ? row.get(index) : row.stream().findFirst().orElse("");
        if (headings++ == MAX_HEADINGS || lines.isBinary() || !NumberTrace.isWord(cell)) {
          lines.putBack();
          return index;
        }
        notes.accept(lines.asHeading());
      }
    }
    return -1;
  }

  /** Stops on the heading that has a name, which may be written as a comment, and returns its column. */
  private static int findHeading(Lines lines, String name, Consumer<String> notes)
      throws IOException {
    String widest = "";
    int most = 0;
    for (int headings = 0; headings <= MAX_HEADINGS && lines.next(); ) {
      if (lines.isBinary()) {
        throw lines.bad("");
      }
      String text = lines.text().replaceFirst("^\\ufeff?#\\s*", "");
      List<String> row = Cells.like(text).of(text);
      int[] found = IntStream.range(0, row.size())
          .filter(index -> row.get(index).equalsIgnoreCase(name))
          .toArray();
      if (found.length > 1) {
        throw lines.bad("several columns have that name; pass --column with the number of one");
      }
      boolean comment = Cells.isSkipped(lines.text());
      if (found.length == 1 && !(comment && Cells.like(text).isSpaced())) {
        return found[0];
      }
      if (!comment) {
        headings++;
        notes.accept(lines.asHeading());
        if (row.size() > most) {
          most = row.size();
          widest = text;
        }
      }
    }
    throw new UserError("--column is " + Lines.shown(name) + ", but the table's heading, "
        + Lines.shown(widest) + ", has no such name; give one of its names, or a number from 1");
  }
}
