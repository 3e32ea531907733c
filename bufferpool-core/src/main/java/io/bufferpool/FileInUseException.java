package io.bufferpool;

import java.nio.file.FileSystemException;

/**
 * A file could not be opened because another pool, another process or other code in this process has it locked. Pools
 * that only read a file can share it.
 */
public final class FileInUseException extends FileSystemException {
  private static final long serialVersionUID = 1;

  /** Makes one for a file, with the reason. */
  public FileInUseException(String file, String reason) {
    super(file, null, reason);
  }
}
