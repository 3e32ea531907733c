package io.bufferpool.internal.table;

/** What a thread wants of a resident page. */
public enum Access {
  /** A version to validate against. Holds nothing. */
  PEEK,
  /** A counted shared hold. */
  SHARED,
  /** The exclusive hold. */
  EXCLUSIVE,
  /**
   * A shared hold under which to copy a dirty page, which then counts as being written instead. A page that turns out
   * clean is left alone.
   */
  COPY,
  /** The exclusive hold, with no write in flight: what removing or moving the page needs. */
  SEIZE
}
