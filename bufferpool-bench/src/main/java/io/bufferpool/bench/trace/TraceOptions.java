package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import org.jspecify.annotations.Nullable;

/**
 * How to read a trace.
 *
 * @param column the name or number, from 1, of a table's column of pages, which replaces the format
 * @param block the columns of a block trace, which also replace the format
 * @param pageSize the bytes of the pages into which byte ranges are regrouped
 */
public record TraceOptions(
    TraceFormat format, @Nullable String column, @Nullable BlockColumns block, long pageSize) {
  /** The page size unless one is given. */
  public static final int DEFAULT_PAGE_SIZE = 8192;

  /** Refuses options that make no sense. */
  public TraceOptions {
    UserError.checkRange("--page-size", pageSize, 512, 1 << 30);
    if ((column != null && block != null)
        || ((column != null || block != null) && format != TraceFormat.AUTO)) {
      throw new UserError(
          "--format, --column and --offset each say how to read the trace; give only one of them");
    }
  }
}
