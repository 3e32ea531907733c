package io.bufferpool.bench.trace;

import io.bufferpool.bench.trace.BlockColumns.Unit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Turns the requests of a block trace into accesses. A request touches every page that it overlaps,
 * and each device has pages of its own.
 */
final class Requests {
  /** A device has so many bits of pages, and its number lies above them. */
  private static final int PAGE_BITS = 44;

  private static final long MAX_REQUEST_BYTES = 4L << 30;
  private static final long MAX_OFFSET_BYTES = (512L << PAGE_BITS) - MAX_REQUEST_BYTES;

  private static final int SHOWN_DEVICES = 8;

  private final Lines lines;
  private final long pageSize;
  private final Unit offsetUnit;
  private final Unit lengthUnit;
  private final Map<List<String>, Long> devices = new LinkedHashMap<>();

  Requests(Lines lines, long pageSize, Unit offsetUnit, Unit lengthUnit) {
    this.lines = lines;
    this.pageSize = pageSize;
    this.offsetUnit = offsetUnit;
    this.lengthUnit = lengthUnit;
  }

  /** Adds the request of the present line, from its cells. */
  void add(List<String> deviceName, String offsetCell, String lengthCell, boolean write) {
    long offset = lines.number(offsetCell);
    long length = lines.number(lengthCell);
    long device = devices.computeIfAbsent(List.copyOf(deviceName), name -> (long) devices.size());
    if (length > MAX_REQUEST_BYTES / lengthUnit.bytes
        || offset >= MAX_OFFSET_BYTES / offsetUnit.bytes
        || device >>> (Long.SIZE - 1 - PAGE_BITS) != 0) {
      throw lines.bad(
          "a request has at most 4 GiB, a device 8 PiB, and a trace 524,288 devices; mend the line");
    }
    long start = offset * offsetUnit.bytes;
    long first = start / pageSize;
    long last = (start + length * lengthUnit.bytes - 1) / pageSize;
    lines.add((device << PAGE_BITS) + first, length == 0 ? 0 : last - first + 1, write);
  }

  /** Names the devices, so that the user sees if one was spelled in two ways. */
  String describeDevices() {
    return "devices found: " + devices.size() + " ("
        + devices.keySet().stream()
            .limit(SHOWN_DEVICES)
            .map(name -> Lines.shown(String.join(",", name)))
            .collect(Collectors.joining(", "))
        + (devices.size() > SHOWN_DEVICES ? ", ...)" : ")");
  }
}
