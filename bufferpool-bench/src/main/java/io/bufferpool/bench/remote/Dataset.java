package io.bufferpool.bench.remote;

import io.bufferpool.bench.remote.Bucket.Upload;
import io.bufferpool.bench.runs.RunWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Sorted runs in a bucket. The keys from 0 up are dealt to the runs in turn, so only a filter can rule a run out. */
record Dataset(Bucket bucket, int keys, List<Upload> runs) {
  static final int RUNS = 4;

  static Dataset upload(Bucket bucket, int keys) {
    List<Upload> runs = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      Map<Long, byte[]> entries = new HashMap<>();
      for (long key = run; key < keys; key += RUNS) {
        entries.put(key, valueOf(key));
      }
      runs.add(bucket.upload(RunWriter.write(entries)));
    }
    return new Dataset(bucket, keys, runs);
  }

  /** Returns about 100 bytes of text, of which a third is noise. */
  static byte[] valueOf(long key) {
    Random random = new Random(key);
    return ("{\"order\": " + key + ", \"state\": \"delivered\", \"token\": \""
            + Long.toHexString(random.nextLong()) + Long.toHexString(random.nextLong())
            + "\", \"items\": " + random.nextInt(20) + "}")
        .getBytes(StandardCharsets.UTF_8);
  }

  long[] randomKeys(int count) {
    return new Random(1).longs(count, 0, keys).toArray();
  }

  /** Returns a capacity that holds all the runs, whether they are decoded or not. */
  long roomyBytes() {
    return (8L << 20) + keys * 200L;
  }
}
