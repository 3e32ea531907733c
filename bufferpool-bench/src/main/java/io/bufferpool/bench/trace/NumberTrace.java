package io.bufferpool.bench.trace;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the traces whose lines are bare numbers: one page, or the run of pages of the {@code lis} form. */
final class NumberTrace {
  private static final int LIS_FIELDS = 4;
  private static final Pattern MARK = Pattern.compile("(?i)r|w|read|write");
  private static final Pattern COMMENT = Pattern.compile("#|//");
  private static final Pattern FIELD = Pattern.compile("[^,;" + Cells.BLANK + "]+");
  private static final Pattern GROUPED_DIGITS = Pattern.compile("\\d{1,3}(\\h\\d{3})+");

  /** What spreadsheets and scripts leave in place of a number: neither comment nor heading. */
  private static final Pattern LOST_VALUE = Pattern.compile("[\"" + Cells.BLANK
      + "]*(#(N/A|DIV/0!|REF!|VALUE!|NUM!|NAME\\?)|(?i:nan|n/?a|null|none|inf|infinity))[\",;"
      + Cells.BLANK + "]*");

  private static final String ONE_NUMBER =
      "expected one page number, with no separator between its digits";
  private static final String OR_LIS =
      "; if these are first page, count and two ignored numbers, pass --format lis";
  private static final String OR_PAGES = "; for a table of pages, name their column with --column";
  static final String OR_REQUESTS = "; for a block trace, name its columns with"
      + " --offset, --length, --device and --type, which can count bytes or sectors";

  private final Lines lines;

  NumberTrace(Lines lines) {
    this.lines = lines;
  }

  /** Returns the fields of the present line. A comment has none, and nor has a mark of the LIRS traces. */
  List<String> fields() {
    if (LOST_VALUE.matcher(lines.text()).matches()) {
      throw lines.bad("this marks a lost value; put the page number back, or remove the line");
    }
    List<String> fields = new ArrayList<>(LIS_FIELDS);
    for (Matcher matcher = FIELD.matcher(content()); matcher.find(); ) {
      String field = matcher.group();
      if (field.length() > 1 && field.startsWith("\"") && field.endsWith("\"")) {
        field = field.substring(1, field.length() - 1);
      }
      if (!field.isEmpty()) {
        fields.add(field);
      }
    }
    return fields.equals(List.of("*")) ? List.of() : fields;
  }

  private String content() {
    Matcher comment = COMMENT.matcher(lines.text());
    return comment.find() ? lines.text().substring(0, comment.start()) : lines.text();
  }

  /** A word makes a heading. A mistyped or annotated number, as in 12x or "about 12", does not. */
  static boolean isHeading(List<String> fields) {
    return isWord(fields.get(0)) && !(fields.size() == 2 && Lines.isDigits(fields.get(1)));
  }

  static boolean isWord(String field) {
    return field.chars().filter(Character::isLetterOrDigit).limit(1).anyMatch(Character::isLetter)
        && !LOST_VALUE.matcher(field).matches();
  }

  /**
   * Reads everything from the present line, which has fields.
   *
   * @param namedLis whether the file's name says that it is of the {@code lis} form
   * @param pageHeading whether a heading names a column of pages. Only then does a refusal suggest
   *     {@code --column}, which would miscount a block trace
   */
  void read(TraceFormat given, boolean namedLis, boolean pageHeading) throws IOException {
    String orTable = pageHeading ? OR_PAGES : OR_REQUESTS;
    int count = isMarked(fields()) ? 1 : fields().size();
    if (given == TraceFormat.PAGES || (given == TraceFormat.AUTO && count == 1)) {
      readPages();
    } else if (given == TraceFormat.LIS || (count == LIS_FIELDS && namedLis)) {
      readRuns(null);
    } else if (count != LIS_FIELDS) {
      throw lines.bad(ONE_NUMBER + orTable);
    } else if (content().contains(",")
        || content().contains(";")
        || GROUPED_DIGITS.matcher(content().strip()).matches()) {
      throw lines.bad(ONE_NUMBER + OR_LIS + orTable);
    } else {
      readRuns(ONE_NUMBER + OR_LIS + orTable);
    }
  }

  private static boolean isMarked(List<String> fields) {
    return fields.size() == 2 && MARK.matcher(fields.get(1)).matches();
  }

  private void readPages() throws IOException {
    do {
      List<String> fields = Lines.isDigits(lines.text()) ? List.of(lines.text()) : fields();
      if (fields.size() > 1 && !isMarked(fields)) {
        throw lines.bad(ONE_NUMBER);
      }
      if (!fields.isEmpty()) {
        lines.add(
            lines.number(fields.get(0)),
            1,
            fields.size() > 1 && fields.get(1).regionMatches(true, 0, "w", 0, 1));
      }
    } while (lines.next());
  }

  /**
   * Other tables have four columns too. The published traces of this form have 0 in the third, so a
   * guess insists on that.
   *
   * @param ifGuessedWrong the refusal of another third number, or null if the form is certain
   */
  private void readRuns(@Nullable String ifGuessedWrong) throws IOException {
    do {
      List<String> fields = fields();
      if (fields.isEmpty()) {
        continue;
      }
      if (fields.size() != LIS_FIELDS) {
        throw lines.bad("expected the four numbers of the .lis form, and found " + fields.size());
      }
      if (ifGuessedWrong != null && !fields.get(2).equals("0")) {
        throw lines.bad(ifGuessedWrong);
      }
      long first = lines.number(fields.get(0));
      long count = lines.number(fields.get(1));
      if (count == 0 || count - 1 > Long.MAX_VALUE - first) {
        throw lines.bad("the second number counts pages: at least 1, and ending below page 2^63");
      }
      lines.add(first, count);
    } while (lines.next());
  }
}
