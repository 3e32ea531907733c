package io.bufferpool.bench.compare;

import io.bufferpool.IoMethod;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs the program fio on one thread with direct I/O, which shows what the device can do. Each method returns the
 * nanoseconds for a page, by fio's own clock.
 *
 * @param method that of the pool beside it, which tells whether io_uring works here
 */
record Fio(Path file, IoMethod method, int depth) {
  /** The place of the read bandwidth, in KiB a second, in a line of fio's terse output. */
  private static final int READ_BANDWIDTH = 6;

  static boolean isInstalled() {
    try {
      run(new ProcessBuilder("fio", "--version"));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  double randomReads(int count, int seed) throws IOException {
    return time(
        "--rw=randread",
        "--bs=" + DataFile.PAGE_SIZE,
        "--number_ios=" + count,
        "--norandommap",
        "--randrepeat=0",
        "--randseed=" + (seed + 1));
  }

  /** Reads the whole file, in transfers as long as the pool's. */
  double scan() throws IOException {
    return time("--rw=read", "--bs=128k");
  }

  private double time(String... job) throws IOException {
    // It runs in the file's folder, because it would split a path at each colon.
    List<String> command = new ArrayList<>(List.of(
        "fio",
        "--minimal",
        "--readonly",
        "--name=compare",
        "--filename=" + file.getFileName(),
        "--direct=1",
        "--iodepth=" + depth,
        "--ioengine=" + (method == IoMethod.IO_URING ? "io_uring" : "libaio")));
    command.addAll(List.of(job));
    String output = run(new ProcessBuilder(command)
        .directory(file.toAbsolutePath().resolveSibling("").toFile()));
    return 1e9
        * DataFile.PAGE_SIZE
        / (1024 * Double.parseDouble(output.split(";", -1)[READ_BANDWIDTH]));
  }

  private static String run(ProcessBuilder builder) throws IOException {
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException("fio failed: " + output.strip());
    }
    return output;
  }
}
