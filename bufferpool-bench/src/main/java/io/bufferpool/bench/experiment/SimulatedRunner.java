package io.bufferpool.bench.experiment;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.PoolStats;
import io.bufferpool.Topology;
import io.bufferpool.bench.store.NoIoStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Counts on simulated nodes. One thread plays all clients in random turns; nothing is timed. */
final class SimulatedRunner implements Runner {
  private static final int PAGE_SIZE = 512;

  /** The accesses for each frame in the warm-up, and again in the counted part. */
  private static final int ACCESSES_PER_FRAME = 12;

  private final int nodes;
  private final int frames;
  private int currentNode;

  SimulatedRunner(int nodes, int frames) {
    this.nodes = nodes;
    this.frames = frames;
  }

  @Override
  public Outcome run(Trial trial, long seed) throws IOException {
    BufferPool.Builder builder = trial
        .arm()
        .builder(frames)
        .pageSize(PAGE_SIZE)
        .topology(Topology.simulated(nodes, () -> currentNode));
    try (BufferPool pool = builder.build();
        PagedFile file =
            pool.open(new NoIoStore(Load.dataPages(frames) * PAGE_SIZE), trial.fileOptions())) {
      FeatureCheck.check(trial.arm(), pool, builder);
      SplittableRandom random = new SplittableRandom(seed);
      LongSupplier[] clients = new LongSupplier[trial.clients()];
      Arrays.setAll(clients, client -> trial.load().pages(client, frames, random.split()));
      SharedPasses passes = trial.load() == Load.PARALLEL_SCAN ? new SharedPasses(file) : null;
      long accesses = (long) ACCESSES_PER_FRAME * frames;
      play(file, passes, clients, random, accesses);
      PoolStats before = pool.stats();
      play(file, passes, clients, random, accesses);
      return new Outcome(accesses, Double.NaN, before, pool.stats(), file.residentPagesByNode());
    }
  }

  private void play(
      PagedFile file,
      @Nullable SharedPasses passes,
      LongSupplier[] clients,
      SplittableRandom turns,
      long accesses)
      throws IOException {
    List<SharedPasses.Client> workers = new ArrayList<>();
    for (int client = 0; passes != null && client < clients.length; client++) {
      currentNode = client % nodes;
      workers.add(passes.join());
    }
    // A cursor uses the copies of the node that it starts on, so each node has one.
    List<PageCursor> cursors = new ArrayList<>();
    try {
      for (currentNode = 0; currentNode < nodes; currentNode++) {
        cursors.add(file.cursor());
      }
      for (long access = 0; access < accesses; access++) {
        int client = turns.nextInt(clients.length);
        currentNode = client % nodes;
        if (workers.isEmpty()) {
          cursors.get(currentNode).peek(clients[client].getAsLong());
        } else {
          workers.get(client).next().release();
        }
      }
    } finally {
      cursors.forEach(PageCursor::close);
      workers.forEach(Pager::close);
    }
  }
}
