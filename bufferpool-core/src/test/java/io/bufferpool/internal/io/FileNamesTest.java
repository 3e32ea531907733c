package io.bufferpool.internal.io;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.bufferpool.testing.Gate;
import io.bufferpool.testing.Task;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileNamesTest {
  @TempDir
  Path folder;

  @Test
  void aFolderThatStallsHoldsUpNoOtherAndNobodyUsesANameBeforeItIsDurable() throws Exception {
    Path slow = folder.resolve("slow");
    List<Path> forced = new CopyOnWriteArrayList<>();
    try (Gate gate = new Gate()) {
      Task<Object> creator = Task.call(() -> FileNames.identify(slow, true, file -> gate.pass()));
      gate.awaitArrivals(1);
      Task.call(() -> FileNames.identify(folder.resolve("other"), true, forced::add))
          .join();
      Object identity = FileNames.identify(slow, true, forced::add);
      assertFalse(creator.isDone());
      gate.open();
      assertEquals(identity, creator.join());
    }
    FileNames.identify(slow, true, forced::add);
    assertEquals(List.of(folder.resolve("other").toRealPath(), slow.toRealPath()), forced);
  }
}
