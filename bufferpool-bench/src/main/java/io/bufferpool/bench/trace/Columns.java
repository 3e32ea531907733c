package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds chosen columns in any table, and gives each row's cells in them. */
final class Columns {
  private static final int MAX_HEADINGS = 5;

  /** A column as an option gave it: a name in the heading, or a number from 1. */
  record Choice(String option, String name) {
    Choice {
      name = Cells.trim(name);
      if (name.isEmpty() || (Lines.isDigits(name) && !name.matches("0*[1-9]\\d{0,5}"))) {
        throw new UserError(
            option + " is " + Lines.shown(name) + "; give a name, or a number from 1");
      }
    }

    boolean isNumbered() {
      return Lines.isDigits(name);
    }
  }

  private final Lines lines;
  private final List<Choice> choices;
  private final Consumer<String> notes;

  /** Takes the columns to find. The first must be one of numbers. */
  Columns(Lines lines, List<Choice> choices, Consumer<String> notes) {
    this.lines = lines;
    this.choices = choices;
    this.notes = notes;
  }

  /** Reads the whole table, and hands on each row's cells in the order of the choices. */
  void read(Consumer<List<String>> rows) throws IOException {
    List<Integer> indexes =
        choices.stream().allMatch(Choice::isNumbered) ? findFirstRow() : findHeading();
    for (int i = 0; i < indexes.size(); i++) {
      int first = indexes.indexOf(indexes.get(i));
      if (first < i) {
        throw new UserError(choices.get(first).option() + " and "
            + choices.get(i).option() + " name the same column; give each a column of its own");
      }
    }
    Cells cells = Cells.like(lines.text());
    while (lines.next()) {
      if (!isSkipped(lines.text())) {
        rows.accept(chosen(cells.row(lines), indexes));
      }
    }
  }

  private List<String> chosen(List<String> row, List<Integer> indexes) {
    for (int i = 0; i < indexes.size(); i++) {
      if (indexes.get(i) >= row.size()) {
        throw lines.bad(
            "expected " + (indexes.get(i) + 1) + " columns or more; mend the line, or pass another "
                + choices.get(i).option());
      }
    }
    return indexes.stream().map(row::get).toList();
  }

  private static boolean isSkipped(String line) {
    return Cells.isSkipped(line) && !Cells.trim(line).matches("#(N/A|[A-Z/0]+[!?]).*");
  }

  /** Stops before the first row that has a number in the first chosen column. */
  private List<Integer> findFirstRow() throws IOException {
    List<Integer> indexes = indexesIn(List.of());
    int index = indexes.get(0);
    for (int headings = 0; lines.next(); ) {
      if (!isSkipped(lines.text())) {
        List<String> row = Cells.like(lines.text()).of(lines.text());
        String cell = index < row.size() && !row.get(index).isEmpty()
            ? row.get(index)
            : row.stream().findFirst().orElse("");
        if (headings++ == MAX_HEADINGS || lines.isBinary() || !NumberTrace.isWord(cell)) {
          lines.putBack();
          break;
        }
        notes.accept(lines.asHeading());
      }
    }
    return indexes;
  }

  /** Stops on the heading that has all the names. It may be written as a comment. */
  private List<Integer> findHeading() throws IOException {
    String widest = "";
    List<String> widestRow = List.of();
    for (int headings = 0; headings <= MAX_HEADINGS && lines.next(); ) {
      if (lines.isBinary()) {
        throw lines.bad("");
      }
      String text = lines.text().replaceFirst("^\\ufeff?#\\s*", "");
      List<String> row = Cells.like(text).of(text);
      List<Integer> indexes = indexesIn(row);
      boolean comment = Cells.isSkipped(lines.text());
      if (!indexes.contains(-1) && !(comment && Cells.like(text).isSpaced())) {
        return indexes;
      }
      if (!comment) {
        headings++;
        notes.accept(lines.asHeading());
        if (row.size() > widestRow.size()) {
          widestRow = row;
          widest = text;
        }
      }
    }
    Choice missing = choices.get(indexesIn(widestRow).indexOf(-1));
    throw new UserError(missing.option() + " is " + Lines.shown(missing.name())
        + ", but the table's heading, " + Lines.shown(widest)
        + ", has no such name; give one of its names, or a number from 1");
  }

  /** Returns the place of each choice under a heading, or -1 for a name that it lacks. */
  private List<Integer> indexesIn(List<String> heading) {
    return choices.stream().map(choice -> indexIn(heading, choice)).toList();
  }

  private int indexIn(List<String> heading, Choice choice) {
    if (choice.isNumbered()) {
      return Integer.parseInt(choice.name()) - 1;
    }
    int[] found = IntStream.range(0, heading.size())
        .filter(index -> heading.get(index).equalsIgnoreCase(choice.name()))
        .toArray();
    if (found.length > 1) {
      throw lines.bad("several columns have the name " + Lines.shown(choice.name()) + "; pass "
          + choice.option() + " with the number of one");
    }
    return found.length == 0 ? -1 : found[0];
  }
}
