package io.bufferpool.bench.trace;

import io.bufferpool.bench.trace.Columns.Choice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads a trace from the columns that the user chose in a table of any form. */
final class ColumnTrace {
  private ColumnTrace() {}

  /** Reads a table in which each row is one access to a page. */
  static void readPages(Lines lines, String column, Consumer<String> notes) throws IOException {
    new Columns(lines, List.of(new Choice("--column", column)), notes)
        .read(row -> lines.add(lines.number(row.get(0)), 1));
  }

  /** Reads a table in which each row is a request to a block device. */
  static void readRequests(Lines lines, BlockColumns block, long pageSize, Consumer<String> notes)
      throws IOException {
    List<Choice> choices = new ArrayList<>();
    choices.add(new Choice("--offset", block.offset()));
    choices.add(new Choice("--length", block.length()));
    block.device().forEach(column -> choices.add(new Choice("--device", column)));
    int typeIndex = choices.size();
    String type = block.type();
    if (type != null) {
      choices.add(new Choice("--type", type));
    }
    Requests requests = new Requests(lines, pageSize, block.offsetUnit(), block.lengthUnit());
    new Columns(lines, choices, notes).read(row -> {
      List<String> device = row.subList(2, typeIndex);
      if (device.contains("")) {
        throw lines.bad("the device is missing; mend the line, or start it with #");
      }
      boolean write = type != null && isWrite(lines, block, row.get(typeIndex));
      requests.add(device, row.get(0), row.get(1), write);
    });
    if (!block.device().isEmpty()) {
      notes.accept(requests.describeDevices());
    }
  }

  private static boolean isWrite(Lines lines, BlockColumns block, String type) {
    boolean write = BlockColumns.holds(block.writes(), type);
    if (!write && !BlockColumns.holds(block.reads(), type)) {
      throw lines.bad("the type " + Lines.shown(type)
          + " is neither a read nor a write; list it in --reads or --writes, or remove the line");
    }
    return write;
  }
}
