package io.bufferpool.bench.crash;

import io.bufferpool.IoMethod;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts a {@link KillChild}, kills it with SIGKILL, recovers its files and audits them. */
final class KillRounds implements Closeable {
  private static final int ROUNDS_PER_LEDGER = 10;
  private static final int MAX_COMMITS = 120;
  private static final int KILLED_STATUS = 128 + 9;
  private static final int PATIENCE_SECONDS = 120;
  private static final Pattern COMMIT = Pattern.compile("(\\d) (\\d+)");

  private final Path folder;
  private final SplittableRandom random;
  private final IoMethod method;
  private final boolean direct;
  private final Protection protection;
  private Script script = KillChild.script(0);
  private long[] acknowledged = new long[KillChild.WRITERS];
  private long rounds;
  private long commits;
  private int killsWithRing;

  /** Takes over an empty folder, and deletes it at close. */
  KillRounds(Path folder, long seed, IoMethod method, boolean direct, Protection protection) {
    this.protection = protection;
    this.method = method;
    this.direct = direct;
    this.folder = folder;
    this.random = new SplittableRandom(seed);
  }

  long commits() {
    return commits;
  }

  /** Returns how many children had an io_uring open when they were killed. */
  int killsWithRing() {
    return killsWithRing;
  }

  void runOne() throws IOException, InterruptedException {
    if (rounds++ % ROUNDS_PER_LEDGER == 0) {
      deleteFiles(); // The log only grows.
      script = KillChild.script(random.nextLong());
      acknowledged = new long[KillChild.WRITERS];
    }
    runAndKill(rounds % 5 == 0 ? 0 : random.nextInt(1, MAX_COMMITS));
    // No checkpoint here, so the next child has the same log to redo.
    try (Ledger ledger = KillChild.open(folder, script, method, protection)) {
      ledger.recover(script, folder, direct);
      acknowledged = Audit.check(ledger, script, acknowledged);
    }
  }

  /** Kills the child soon after that many commits; with 0, soon after it starts to recover. */
  private void runAndKill(int commitsBeforeKill) throws IOException, InterruptedException {
    Process child = start();
    // Through the handle, because Process.destroyForcibly also closes the output, with commits
    // unread.
    ProcessHandle handle = child.toHandle();
    CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .execute(handle::destroyForcibly);
    List<String> otherOutput = new ArrayList<>();
    boolean killed = false;
    try (BufferedReader output = child.inputReader(StandardCharsets.UTF_8)) {
      long killAt = commits + commitsBeforeKill;
      for (String line; (line = output.readLine()) != null; ) {
        Matcher commit = COMMIT.matcher(line);
        if (commit.matches()) {
          int writer = Integer.parseInt(commit.group(1));
          acknowledged[writer] = Math.max(acknowledged[writer], Long.parseLong(commit.group(2)));
          commits++;
        } else if (!line.equals(KillChild.RECOVERING + method)) {
          otherOutput.add(line);
          continue;
        }
        if (!killed && commits >= killAt) {
          Thread.sleep(random.nextInt(commitsBeforeKill == 0 ? 100 : 5));
          killsWithRing += method == IoMethod.IO_URING && hasRing(handle) ? 1 : 0;
          killed = handle.destroyForcibly();
        }
      }
    } finally {
      handle.destroyForcibly();
      child.waitFor();
    }
    boolean hasSignals = handle.supportsNormalTermination();
    if (!killed || (hasSignals && child.exitValue() != KILLED_STATUS)) {
      throw new IOException("the child ended or hung before it was killed: status="
          + child.exitValue() + ", output=" + otherOutput);
    }
  }

  /** Asks the kernel, since a file that gets no ring goes on quietly with threads. */
  private static boolean hasRing(ProcessHandle child) {
    File[] links = new File("/proc/" + child.pid() + "/fd").listFiles();
    return links != null && Stream.of(links).anyMatch(KillRounds::isRing);
  }

  private static boolean isRing(File link) {
    try {
      return Files.readSymbolicLink(link.toPath()).toString().equals("anon_inode:[io_uring]");
    } catch (IOException e) {
      return false; // It was closed after the listing.
    }
  }

  private Process start() throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:-UsePerfData", // A killed JVM would leave that file behind.
            "-cp",
            System.getProperty("java.class.path"),
            KillChild.class.getName(),
            folder.toString(),
            Long.toString(script.seed()),
            method.name(),
            Boolean.toString(direct),
            protection.name())
        .redirectErrorStream(true)
        .start();
  }

  private void deleteFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
  }

  @Override
  public void close() throws IOException {
    deleteFiles();
    Files.delete(folder);
  }
}
