package io.bufferpool;

import java.io.IOException;

/**
 * A cursor that visits a range or a list of pages in order, and reads those to come while its user works. It starts on
 * no page. Moving it as an ordinary cursor does not change what {@link #next} visits. Only the
 * library implements this interface, and later releases may add methods.
 */
public interface PageScan extends PageCursor {
  /**
   * Releases the current page and holds the next, or returns false, on no page, at the end. Blocks
   * as {@link #read} does. After an exception it can be called again, for the same page.
   *
   * @throws IOException as {@link #read} does
   * @throws IllegalStateException if the scan, file or pool is closed
   */
  boolean next() throws IOException;
}
