package io.bufferpool.internal.file;

import static io.bufferpool.testing.Pools.zeroed;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.bufferpool.internal.support.Deadline;
import io.bufferpool.testing.MemoryStore;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a flush is told when the file's last close overtakes it. */
class DurabilityTest {
  @ParameterizedTest
  @CsvSource({"false, false, false", "false, true, false", "true, true, false", "true, false, true"
  })
  void aFlushAfterTheCloseSucceedsOnlyIfAllWasForced(
      boolean forced, boolean writtenSince, boolean durable) throws IOException {
    MemoryStore store = zeroed(1);
    Durability durability = new Durability(store, store::force, true);
    if (forced) {
      durability.forceAll(Deadline.never());
    }
    if (writtenSince) {
      durability.wrote(0);
    }
    durability.retire(Deadline.never(), false);
    assertEquals(durable, durability.forceAll(Deadline.never()));
  }
}
