package io.bufferpool.bench.trace;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Cuts the lines of a table into cells. */
final class Cells {
  /** White space, with no-break and zero-width spaces, byte-order marks and DOS's end mark. */
  static final String BLANK = "\\s\\h\\u200b\\ufeff\\x1a";

  private static final Pattern EDGES =
      Pattern.compile("^[" + BLANK + "]++|(?<![" + BLANK + "])[" + BLANK + "]++$");
  private static final Pattern NOTHING = Pattern.compile("[\",;" + BLANK + "]*+");
  private static final Pattern SPACES = Pattern.compile("[" + BLANK + "]+");
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");

  /** A table's row may span lines within quotes, up to this many characters. */
  private static final int MAX_ROW_CHARS = 1 << 16;

  private final char separator;
  private final CSVFormat format;

  private Cells(char separator) {
    this.separator = separator;
    this.format = CSVFormat.DEFAULT
        .builder()
        .setDelimiter(separator)
        .setIgnoreSurroundingSpaces(separator != ' ')
        .get();
  }

  /** Takes the separator from a line. Commas come late, since they can also be part of a number. */
  static Cells like(String line) {
    String bare = QUOTED.matcher(trim(line)).replaceAll("");
    return new Cells((char)
        "\t;,|".chars().filter(each -> bare.indexOf(each) >= 0).findFirst().orElse(' '));
  }

  /** Tells whether a line is empty or a comment. */
  static boolean isSkipped(String line) {
    String text = trim(line);
    return text.startsWith("#")
        || text.startsWith("//")
        || NOTHING.matcher(text).matches();
  }

  /** Returns the cells of one line, or none if its quotes do not pair up. */
  List<String> of(String line) {
    String text =
        separator == ' ' ? SPACES.matcher(trim(line)).replaceAll(" ") : line.replace("\ufeff", "");
    try (CSVParser parser = CSVParser.parse(text, format)) {
      return parser.stream()
          .limit(1)
          .flatMap(CSVRecord::stream)
          .map(Cells::trim)
          .toList();
    } catch (IOException | UncheckedIOException e) {
      return List.of();
    }
  }

  /** Returns the cells of the row that starts at the present line. */
  List<String> row(Lines lines) throws IOException {
    String text = lines.text();
    List<String> cells = of(text);
    while (cells.isEmpty()) {
      if (text.length() > MAX_ROW_CHARS || !lines.next()) {
        throw lines.bad("a quote on this line or an earlier one is not closed; mend it");
      }
      text = text + "\n" + lines.text();
      cells = lines.text().indexOf('"') < 0 ? cells : of(text);
    }
    return cells;
  }

  static String trim(String text) {
    return EDGES.matcher(text).replaceAll("");
  }

  /** Tells whether only spaces separate the cells, as they do the words of a sentence. */
  boolean isSpaced() {
    return separator == ' ';
  }
}
