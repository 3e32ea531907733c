package io.bufferpool.bench.remote;

import io.bufferpool.bench.cli.TempFiles;
import io.bufferpool.bench.cli.UserError;
import io.bufferpool.bench.report.Column;
import io.bufferpool.bench.report.ReportOptions;
import io.bufferpool.bench.report.Table;
import io.bufferpool.remote.ReadStats;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** Uploads sorted runs, and looks keys up in them when cold, when warm and after a restart. */
@Command(
    name = "remote",
    description = "Looks up keys through the pool, a disk tier and an object store.",
    mixinStandardHelpOptions = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class RemoteCommand implements Callable<Integer> {
  private static final long DISK_BYTES_PER_KEY = 100;
  private static final long DISK_BYTES_FOR_TARGETS = 128L << 20;

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "200000",
      description = "Keys in all the runs together (default: ${DEFAULT-VALUE}).")
  private int keys;

  @Option(
      names = "--lookups",
      paramLabel = "N",
      defaultValue = "20000",
      description = "Lookups in each phase or round (default: ${DEFAULT-VALUE}).")
  private int lookups;

  @Option(
      names = "--endpoint",
      paramLabel = "URL",
      description =
          "An S3 server. Credentials come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
  private @Nullable URI endpoint;

  @Option(
      names = "--bucket",
      paramLabel = "NAME",
      description = "A bucket of that server, in which objects are made and then deleted.")
  private @Nullable String bucket;

  @Option(
      names = "--region",
      paramLabel = "NAME",
      defaultValue = "us-east-1",
      description = "That server's region (default: ${DEFAULT-VALUE}).")
  private String region;

  @Option(
      names = "--delay",
      paramLabel = "MS",
      defaultValue = "10",
      description =
          "Milliseconds for each request to the simulated store (default: ${DEFAULT-VALUE}).")
  private int delay;

  @Option(names = "--targets", description = "Measure the tiers' targets in place of the phases.")
  private boolean targets;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "21",
      description =
          "Timed rounds for a target, after as many to warm up (default: ${DEFAULT-VALUE}).")
  private int rounds;

  @Option(
      names = "--dir",
      paramLabel = "FOLDER",
      defaultValue = "${sys:java.io.tmpdir}",
      description = "Where the disk tier is made (default: ${DEFAULT-VALUE}).")
  private Path folder;

  @Mixin
  private ReportOptions report;

  @Spec
  private CommandSpec spec;

  /** For picocli. */
  public RemoteCommand() {}

  @Override
  public Integer call() throws IOException {
    UserError.checkRange("--keys", keys, 100, 5_000_000);
    UserError.checkRange("--lookups", lookups, 1, 10_000_000);
    UserError.checkRange("--delay", delay, 0, 10_000);
    UserError.checkRange("--rounds", rounds, 1, 10_000);
    if (!Files.isDirectory(folder)) {
      throw new UserError("--dir is " + folder + "; give a folder that exists");
    }
    TempFiles.checkSpace(
        folder, keys * DISK_BYTES_PER_KEY + (targets ? DISK_BYTES_FOR_TARGETS : 0), "--keys");
    Path work = Files.createTempDirectory(folder, "bufferpool-remote");
    try (S3AsyncClient client = connect();
        Bucket objects = new Bucket(client, Objects.requireNonNullElse(bucket, "simulated"))) {
      Dataset dataset = Dataset.upload(objects, keys);
      Table table =
          targets ? new Targets(dataset, work, lookups, rounds).measure() : phases(dataset, work);
      report.print(table, spec.commandLine().getOut());
    } finally {
      IOUtils.rm(work);
    }
    return 0;
  }

  /** Names the region and the source of credentials, so that the SDK never asks a cloud's metadata address. */
  private S3AsyncClient connect() {
    if ((endpoint == null) != (bucket == null)) {
      throw new UserError("give both --endpoint and --bucket, or neither");
    }
    if (endpoint == null) {
      PrintWriter notes = spec.commandLine().getErr();
      notes.println("No --endpoint was given, so the object store is simulated, at " + delay
          + " ms a request.");
      notes.flush();
      return new SimulatedS3(Duration.ofMillis(delay));
    }
    if (endpoint.getHost() == null || !String.valueOf(endpoint.getScheme()).matches("https?")) {
      throw new UserError(
          "--endpoint is " + endpoint + "; give a URL that begins with http:// or https://");
    }
    if (region.isBlank()) {
      throw new UserError("--region is empty; give a name such as us-east-1");
    }
    return S3AsyncClient.builder()
        .endpointOverride(endpoint)
        .forcePathStyle(true)
        .region(Region.of(region))
        .credentialsProvider(EnvironmentVariableCredentialsProvider.create())
        .build();
  }

  private Table phases(Dataset dataset, Path work) throws IOException {
    Table table = new Table(
        "Lookups in sorted runs, and the work that they gave each tier",
        Column.text("phase"),
        Column.text("tier"),
        Column.count("requests"),
        Column.count("bytes"),
        Column.decimal("mean_us", 1));
    long[] wanted = dataset.randomKeys(lookups);
    try (Engine engine = new Engine(dataset, work)) {
      phase("cold", engine, wanted, table);
      phase("warm", engine, wanted, table);
    }
    try (Engine engine = new Engine(dataset, work)) {
      phase("restarted", engine, wanted, table);
    }
    return table;
  }

  private static void phase(String name, Engine engine, long[] wanted, Table table)
      throws IOException {
    ReadStats decodes = engine.decodes();
    ReadStats hits = engine.tier.stats().hits();
    ReadStats requests = engine.requests();
    engine.openRuns();
    add(table, name, "pool", engine.lookUp(wanted));
    add(table, name, "decoder", engine.decodes().minus(decodes));
    add(table, name, "disk", engine.tier.stats().hits().minus(hits));
    add(table, name, "object store", engine.requests().minus(requests));
  }

  private static void add(Table table, String phase, String tier, ReadStats work) {
    table.add(
        phase,
        tier,
        work.count(),
        work.bytes(),
        work.count() == 0 ? Table.BLANK : work.nanos() / 1e3 / work.count());
  }
}
