package io.bufferpool.bench.trace;

import java.util.stream.Stream;
import picocli.CommandLine.TypeConversionException;

/** What a trace file holds. */
public enum TraceFormat {
  /** Decide by the file's first lines, and its name. */
  AUTO,
  /** One page number a line. */
  PAGES,
  /** The ARC paper's four numbers: first page, count of pages, and two that are ignored. */
  LIS,
  /** MSR Cambridge: time, host, disk, type, byte offset, bytes and latency. */
  MSR,
  /** SYSTOR '17: time, latency, type, unit, byte offset and bytes. */
  SYSTOR,
  /** The Storage Performance Council's: unit, block of 512 bytes, bytes, type and time, and any further fields. */
  SPC,
  /** libCacheSim's binary records of 24 bytes: time, object, size and next access. Each object counts as one page. */
  ORACLE_GENERAL;

  /** Finds a format by its name, in any case and with or without separators. */
  public static TraceFormat named(String name) {
    String wanted = name.replaceAll("[-_\\s]", "");
    return Stream.of(values())
        .filter(format -> format.name().replace("_", "").equalsIgnoreCase(wanted))
        .findAny()
        .orElseThrow(() -> new TypeConversionException(
            "give auto, pages, lis, msr, systor, spc or oracleGeneral"));
  }
}
