package io.bufferpool.internal.cursor;

/** Words the exceptions for a call that a cursor cannot serve as it stands. */
final class Misuse {
  private Misuse() {}

  static void checkOnPage(Cursor cursor) {
    if (cursor.mode == Cursor.NO_PAGE || cursor.mode == Cursor.CLOSED) {
      throw wrongMode(
          cursor, "This call needs a page, from peek(), read(), write() or a scan's next()");
    }
  }

  static RuntimeException refuseWrite(Cursor cursor, int offset, int length) {
    return cursor.writeLimit == 0
        ? wrongMode(cursor, "A put needs an exclusive hold, from write() or tryUpgrade()")
        : outside(cursor, offset, length);
  }

  static IndexOutOfBoundsException outside(Cursor cursor, int offset, int length) {
    return new IndexOutOfBoundsException("A range must lie within the page: offset=" + offset
        + ", length=" + length + ", pageSize=" + cursor.pageSize + ", page=" + cursor.page
        + ". Offsets count from the start of the page");
  }

  /** Makes the exception for a call that needs more than the cursor has. */
  static IllegalStateException wrongMode(Cursor cursor, String needed) {
    return new IllegalStateException(needed + ", but this is " + cursor);
  }

  static String describe(Cursor cursor) {
    return "a cursor of " + cursor.entrance.file + " that "
        + switch (cursor.mode) {
          case Cursor.NO_PAGE -> "is new or released";
          case Cursor.CLOSED -> "is closed";
          case Cursor.PEEKING, Cursor.STALE -> "peeks at page " + cursor.page;
          case Cursor.EXCLUSIVE -> "holds page " + cursor.page + " exclusively";
          default -> "holds page " + cursor.page + " shared";
        };
  }
}
