package io.bufferpool.bench.replay;

import io.bufferpool.bench.trace.BlockColumns;
import io.bufferpool.bench.trace.BlockColumns.Unit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The options that describe a block trace of no known format. */
final class BlockOptions {
  @Option(
      names = "--offset",
      paramLabel = "COLUMN",
      required = true,
      description = "Where a request starts. A column is a name, or a number from 1.")
  private String offset = "";

  @Option(
      names = "--length",
      paramLabel = "COLUMN",
      required = true,
      description = "How long a request is.")
  private String length = "";

  @Option(
      names = "--offset-unit",
      paramLabel = "UNIT",
      description = "bytes, or sectors of 512 bytes. Default: bytes.")
  private Unit offsetUnit = Unit.BYTES;

  @Option(
      names = "--length-unit",
      paramLabel = "UNIT",
      description = "bytes or sectors. Default: bytes.")
  private Unit lengthUnit = Unit.BYTES;

  @Option(
      names = "--device",
      paramLabel = "COLUMN",
      split = ",",
      description = "The columns that together name a device. Default: one device.")
  private List<String> device = new ArrayList<>();

  @ArgGroup(exclusive = false)
  private @Nullable Types types;

  /** The column of types, without which its values mean nothing. */
  static final class Types {
    @Option(
        names = "--type",
        paramLabel = "COLUMN",
        required = true,
        description = "What tells reads from writes. Default: all are reads.")
    private String column = "";

    @Option(
        names = "--reads",
        paramLabel = "VALUE",
        split = ",",
        description = "The types that are reads. Default: r,read.")
    private @Nullable List<String> reads;

    @Option(
        names = "--writes",
        paramLabel = "VALUE",
        split = ",",
        description = "The types that are writes. Default: w,write.")
    private @Nullable List<String> writes;
  }

  BlockColumns columns() {
    return new BlockColumns(
        offset,
        offsetUnit,
        length,
        lengthUnit,
        device,
        types == null ? null : types.column,
        types == null || types.reads == null ? List.of("r", "read") : types.reads,
        types == null || types.writes == null ? List.of("w", "write") : types.writes);
  }
}
