package io.bufferpool.bench.compare;

import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Joins the tables of several JVMs, which differ in what they compile and in where their memory lies. */
final class JvmMedians {
  private static final int WORK = 0;
  private static final int ARM = 1;
  private static final int VALUE = 2;
  private static final int UNIT = 3;
  private static final int RATIO = 4;

  private JvmMedians() {}

  /** Returns one row for each arm, from rows of {@link Results} as lines of CSV. No cell has a comma. */
  static Table of(List<String> lines) {
    Table table = new Table(
        "Medians of JVMs, with the lowest and highest. A ratio is the arm's time over the first arm's",
        Column.text("work"),
        Column.text("arm"),
        Column.decimal("value", 1),
        Column.text("unit"),
        Column.decimal("ratio", 2),
        Column.decimal("ratio_low", 2),
        Column.decimal("ratio_high", 2),
        Column.decimal("value_low", 1),
        Column.decimal("value_high", 1));
    Map<List<String>, List<String[]>> byArm = lines.stream()
        .map(line -> line.split(",", -1))
        .collect(Collectors.groupingBy(
            row -> List.of(row[WORK], row[ARM]), LinkedHashMap::new, Collectors.toList()));
    for (List<String[]> rows : byArm.values()) {
      String[] first = rows.get(0);
      table.add(
          first[WORK],
          first[ARM],
          quantile(rows, VALUE, 0.5),
          first[UNIT],
          quantile(rows, RATIO, 0.5),
          quantile(rows, RATIO, 0),
          quantile(rows, RATIO, 1),
          quantile(rows, VALUE, 0),
          quantile(rows, VALUE, 1));
    }
    return table;
  }

  private static Object quantile(List<String[]> rows, int column, double share) {
    if (rows.get(0)[column].equals(Table.BLANK)) {
      return Table.BLANK;
    }
    return Results.quantile(
        rows.stream().mapToDouble(row -> Double.parseDouble(row[column])).toArray(), share);
  }
}
