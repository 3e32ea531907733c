package io.bufferpool.numa;

import static io.bufferpool.numa.Checks.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.IoMethod;
import io.bufferpool.PagedFile;
import io.bufferpool.guest.Kernel;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The kernel refuses io_uring to one thread of the test, as a container's seccomp profile does to a process. */
@EnabledOnOs(
    value = OS.LINUX,
    architectures = "amd64",
    disabledReason = "the filter is for x86-64 Linux")
class UringRefusalTest extends UringFixture {
  private static final int SETUP = 425;
  private static final int ENTER = 426;

  @ParameterizedTest(name = "{1}")
  @CsvSource({SETUP + ",io_uring_setup", ENTER + ",io_uring_enter"})
  void autoFallsBackToThreadsAndSaysWhy(int call, String name) throws Exception {
    onNewThread(() -> {
      Kernel.forbid(call);
      BufferPool pool = build(builder(256).ioMethod(IoMethod.AUTO).jmxName("refused"));
      assertEquals(IoMethod.THREADS, pool.ioMethod());
      assertMentions(pool.memory().fallbacks(), "No io_uring", name + " gave EPERM", "seccomp");
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      ObjectName bean =
          server.queryNames(new ObjectName("io.bufferpool:*"), null).iterator().next();
      assertEquals("THREADS", server.getAttribute(bean, "IoMethod"));
      assertScan(pool.open(stamped("table", PAGES), options(true)), shuffled(every(2), 1), 0);
      assertEquals(0, rings());
    });
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({SETUP + ",io_uring_setup", ENTER + ",io_uring_enter"})
  void demandForUringFailsTheBuild(int call, String name) throws Exception {
    onNewThread(() -> {
      Kernel.forbid(call);
      assertMentions(
          assertThrows(IllegalStateException.class, builder(256)::build),
          name + " gave EPERM",
          "IoMethod.AUTO");
    });
    assertEquals(0, rings());
  }

  @ParameterizedTest(name = "call={0}, ringIsOpen={1}")
  @CsvSource({SETUP + ",false", ENTER + ",false", ENTER + ",true"})
  void refusalAfterTheBuildLosesNoTransferAndNoLock(int call, boolean ringIsOpen) throws Exception {
    BufferPool pool = build(builder(256).backgroundWriter(false));
    Path path = stamped("table", PAGES);
    PagedFile file = pool.open(path, options(true));
    if (ringIsOpen) {
      assertScan(file, shuffled(every(2), 1), 0);
    }
    onNewThread(() -> {
      Kernel.forbid(call);
      assertScan(file, shuffled(every(2), 2), 0);
      write(file, every(8), 1);
      file.flush();
    });
    assertEquals(ringIsOpen ? 1 : 0, rings());
    assertScan(file, shuffled(every(8), 3), 1);
    assertNoFrameLost(pool);
    assertEquals(List.of("locked"), locksOn(path));
    assertStored(path, every(8), 1);
  }
}
