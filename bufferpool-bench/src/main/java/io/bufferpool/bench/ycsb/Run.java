package io.bufferpool.bench.ycsb;

import io.bufferpool.PoolStats;
import io.bufferpool.bench.btree.BTree;
import io.bufferpool.bench.btree.Session;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** One mix on one loaded tree: a warm-up, a checkpoint, the measured time, and an audit. */
final class Run {
  /** What happened in the measured time. */
  record Result(
      Histogram latencyNanos, long nanos, PoolStats pool, long logBytes, long mostRedoBytes) {}

  private final BTree tree;
  private final Plan plan;
  private final List<Client> clients = new ArrayList<>();

  Run(BTree tree, Mix mix, Plan plan) {
    this.tree = tree;
    this.plan = plan;
    Zipfian zipfian = new Zipfian(plan.records());
    for (int id = 0; id < plan.threads(); id++) {
      clients.add(new Client(tree, mix, plan, zipfian, id));
    }
  }

  Result measure() throws IOException {
    audit(); // Also brings in every page, if they fit.
    if (plan.redoBytes() > 0) {
      tree.boundRedo(plan.redoBytes());
    }
    runClients(plan.millis() / 2);
    tree.checkpoint();
    PoolStats before = tree.stats();
    long logBefore = tree.logBytes();
    long start = System.nanoTime();
    Histogram latencies = runClients(plan.millis());
    tree.commit();
    long nanos = System.nanoTime() - start;
    Result result = new Result(
        latencies,
        nanos,
        tree.stats().minus(before),
        tree.logBytes() - logBefore,
        clients.stream().mapToLong(Client::mostRedoBytes).max().orElseThrow());
    audit();
    return result;
  }

  private Histogram runClients(long millis) throws IOException {
    long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    List<FutureTask<Histogram>> tasks = new ArrayList<>();
    for (Client client : clients) {
      FutureTask<Histogram> task = new FutureTask<>(() -> client.runUntil(end));
      new Thread(task, "ycsb-client-" + tasks.size()).start();
      tasks.add(task);
    }
    Histogram latencies = new Histogram(3);
    Throwable failure = null;
    for (FutureTask<Histogram> task : tasks) {
      try {
        latencies.add(task.get());
      } catch (ExecutionException e) {
        failure = failure == null ? e.getCause() : failure;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("Interrupted while clients ran");
      }
    }
    if (failure instanceof IOException e) {
      throw e;
    } else if (failure != null) {
      throw new IllegalStateException("A client failed", failure);
    }
    return latencies;
  }

  /** Throws unless every insert is there, and every record has some client's last write to it. */
  void audit() throws IOException {
    try (Session session = tree.session()) {
      for (int record = 0; record < plan.records(); record++) {
        long key = Records.key(record);
        if (!isLastWrite(record, Records.check(key, session.get(key)))) {
          throw Records.wrong(key, "has lost an update");
        }
      }
      for (Client client : clients) {
        for (long key : client.insertedKeys) {
          Records.check(key, session.get(key));
        }
      }
    }
  }

  private boolean isLastWrite(int record, long stamp) {
    return stamp == Records.LOADED
        ? clients.stream().allMatch(client -> client.lastStamps[record] == Records.LOADED)
        : clients.get((int) (stamp % plan.threads())).lastStamps[record] == stamp;
  }
}
