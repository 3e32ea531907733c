package io.bufferpool;

import java.io.IOException;

/** Something other than the pool has cut a file short, or put another file in its place. */
public final class FileChangedException extends IOException {
  private static final long serialVersionUID = 1;

  /** Makes one with a message. */
  public FileChangedException(String message) {
    super(message);
  }
}
