package io.bufferpool.bench.report;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;

/** Titled rows of figures. Cells keep their values, so that every form shows the same ones. */
public final class Table {
  /** The cell for a figure that is undefined, in any column. */
  public static final String BLANK = "";

  private static final CSVFormat CSV = CSVFormat.DEFAULT;

  private final String title;
  private final List<Column> columns;
  private final List<List<Object>> rows = new ArrayList<>();

  /** Makes one with no rows. */
  public Table(String title, Column... columns) {
    this.title = title;
    this.columns = List.of(columns);
  }

  /** Adds a row, with one cell for each column. Numbers must be finite. */
  public void add(Object... cells) {
    if (cells.length != columns.size()) {
      throw new IllegalArgumentException(
          cells.length + " cells for " + columns.size() + " columns");
    }
    rows.add(List.of(cells));
  }

  /** Returns the rows, in order. */
  public List<Row> rows() {
    List<List<String>> lines = lines(false);
    return lines.stream().skip(1).map(cells -> new Row(lines.get(0), cells)).toList();
  }

  /** Returns the rows in named groups, in order of first appearance. */
  public Map<String, List<Row>> rowsBy(Function<Row, String> group) {
    return rows().stream()
        .collect(Collectors.groupingBy(group, LinkedHashMap::new, Collectors.toList()));
  }

  /** Prints the title, then aligned columns, for people. */
  public void printText(PrintWriter out) {
    List<List<String>> lines = lines(true);
    int[] widths = new int[columns.size()];
    for (List<String> line : lines) {
      Arrays.setAll(widths, i -> Math.max(widths[i], line.get(i).length()));
    }
    out.println(title);
    for (List<String> line : lines) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String cell = line.get(i);
        String padding = " ".repeat(widths[i] - cell.length());
        text.append("  ").append(columns.get(i).numeric() ? padding + cell : cell + padding);
      }
      out.println(text.toString().stripTrailing());
    }
    out.flush();
  }

  /** Prints the headings and rows as CSV, the same in every locale. */
  void printCsv(PrintWriter out) {
    for (List<String> line : lines(false)) {
      out.println(CSV.format(line.toArray()));
    }
    out.flush();
  }

  String title() {
    return title;
  }

  List<Column> columns() {
    return columns;
  }

  /** Returns the headings, then each row, as text. */
  List<List<String>> lines(boolean groupDigits) {
    List<List<String>> lines = new ArrayList<>();
    lines.add(columns.stream().map(Column::name).toList());
    for (List<Object> row : rows) {
      lines.add(IntStream.range(0, row.size())
          .mapToObj(i -> columns.get(i).format(row.get(i), groupDigits))
          .toList());
    }
    return lines;
  }
}
