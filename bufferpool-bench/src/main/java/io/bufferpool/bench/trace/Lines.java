package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The lines of a text trace, one at a time, and the messages that name one. */
final class Lines {
  private static final int MAX_LINE_CHARS = 1 << 20;
  private static final int SHOWN_CHARS = 60;

  /** Ends a whole number that was saved as a fraction. Three zeros could be a thousand. */
  private static final Pattern ZERO_FRACTION = Pattern.compile("\\.00?$");

  private static final Pattern BINARY = Pattern.compile("[\\x00-\\x08\\x0e-\\x19\\x1c-\\x1f]");

  private final Path file;
  private final BufferedReader reader;
  private final Accesses accesses;
  private long number;
  private String text = "";
  private boolean again;

  /** What has been read since the last whole line, counted as it is read ahead. */
  private long pendingChars;

  Lines(Path file, Reader source, Accesses accesses) {
    this.file = file;
    this.accesses = accesses;
    this.reader = new BufferedReader(new FilterReader(source) {
      @Override
      public int read(char[] target, int offset, int length) throws IOException {
        if (pendingChars > MAX_LINE_CHARS) {
          throw new UserError(
              file + ", line " + (number + 1) + ": a line has at most " + MAX_LINE_CHARS
                  + " characters; give text with line breaks, or --format oracleGeneral for binary records");
        }
        int count = super.read(target, offset, length);
        pendingChars += count;
        return count;
      }
    });
  }

  /** Moves to the next line, or returns false at the end. */
  boolean next() throws IOException {
    if (again) {
      again = false;
      return true;
    }
    String line = reader.readLine();
    if (line == null) {
      return false;
    }
    text = line;
    number++;
    pendingChars = 0;
    return true;
  }

  /** Makes {@link #next} stay on this line once. */
  void putBack() {
    again = true;
  }

  String text() {
    return text;
  }

  /** Adds a run of pages that this line names. */
  void add(long first, long count) {
    add(first, count, false);
  }

  void add(long first, long count, boolean write) {
    if (!accesses.add(first, count, write)) {
      throw bad("a trace holds at most " + Accesses.MAX_LENGTH + " accesses; shorten it");
    }
  }

  long number(String field) {
    String digits = isDigits(field) ? field : ZERO_FRACTION.matcher(field).replaceFirst("");
    if (!isDigits(digits)) {
      throw bad(
          "expected a whole number from 0, in decimal digits; mend the line, or start it with #");
    }
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw bad("a number must be below 2^63; renumber the pages");
    }
  }

  static boolean isDigits(String field) {
    for (int i = 0; i < field.length(); i++) {
      if (field.charAt(i) < '0' || field.charAt(i) > '9') {
        return false;
      }
    }
    return !field.isEmpty();
  }

  boolean isBinary() {
    return BINARY.matcher(text).find();
  }

  /** Makes the error for this line. */
  UserError bad(String rule) {
    return new UserError(position() + ": "
        + (isBinary()
            ? "this is binary data; give text, plain or as gzip, xz, zstd or bzip2, or pass --format oracleGeneral"
            : shown(text) + ": " + rule));
  }

  /** Returns the note that this line was skipped. */
  String asHeading() {
    return position() + ": skipped " + shown(text) + " as a heading";
  }

  private String position() {
    return file + ", line " + number;
  }

  /** Quotes text so that it neither floods nor steers a terminal. */
  static String shown(String text) {
    String start = text.length() > SHOWN_CHARS ? text.substring(0, SHOWN_CHARS) + "..." : text;
    return "'" + start.replace('\t', ' ').replace("\ufeff", "").replaceAll("[\\p{C}\\ufffd]", "?")
        + "'";
  }
}
