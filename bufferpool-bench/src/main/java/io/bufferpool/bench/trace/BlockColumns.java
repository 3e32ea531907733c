package io.bufferpool.bench.trace;

import io.bufferpool.bench.cli.UserError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a table keeps the requests of a block trace. Each column is given by its name in the
 * heading, or by its number from 1.
 *
 * @param device the columns that together name a device, or none if there is one device
 * @param type the column that tells reads from writes, or null if every request is a read
 * @param reads the values of that column that mean a read, in any case
 * @param writes those that mean a write
 */
public record BlockColumns(
    String offset,
    Unit offsetUnit,
    String length,
    Unit lengthUnit,
    List<String> device,
    @Nullable String type,
    List<String> reads,
    List<String> writes) {
  /** What an offset or a length counts. */
  public enum Unit {
    BYTES(1),
    /** Sectors of 512 bytes, which Linux counts whatever the device's own size is. */
    SECTORS(512);

    final int bytes;

    Unit(int bytes) {
      this.bytes = bytes;
    }
  }

  /** Refuses a type that would be both a read and a write. */
  public BlockColumns {
    for (String value : reads) {
      if (holds(writes, value)) {
        throw new UserError(
            "--reads and --writes both have " + Lines.shown(value) + "; give it to one of them");
      }
    }
  }

  static boolean holds(List<String> values, String cell) {
    return values.stream().anyMatch(value -> Cells.trim(value).equalsIgnoreCase(cell));
  }
}
