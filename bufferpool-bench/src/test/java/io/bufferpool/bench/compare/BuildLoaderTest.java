package io.bufferpool.bench.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.bufferpool.BufferPool;
import io.bufferpool.bench.ToolRun;
import io.bufferpool.numa.LinuxPlatformProvider;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildLoaderTest {
  @TempDir
  Path folder;

  @Test
  void eachBuildHasItsOwnLibraryAndLoops() throws Exception {
    for (Peer build : List.of(BuildLoader.own("own"), BuildLoader.other("other", coreAlone()))) {
      ClassLoader loader = build.getClass().getClassLoader();
      assertNotSame(BufferPool.class.getClassLoader(), loader);
      assertSame(loader, loader.loadClass(BufferPool.class.getName()).getClassLoader());
      try (Stage stage = new Stage(folder, List.of(), List.of(), 64, 1000)) {
        assertSame(loader, Stage.load(stage.open(build, 32, 64), 64).getClass().getClassLoader());
      }
    }
  }

  @Test
  void aBaselineBorrowsNoPartOfTheToolsBuild() throws Exception {
    ClassLoader loader = BuildLoader.other("other", coreAlone()).getClass().getClassLoader();
    assertThrows(
        ClassNotFoundException.class,
        () -> loader.loadClass(LinuxPlatformProvider.class.getName()));
  }

  @Test
  void aFolderOfJarsRunsAsTheSecondArm() throws Exception {
    List<String> lines = ToolRun.of(
            "compare",
            "baseline_misses",
            "--baseline=" + coreAlone(),
            "--csv",
            "--size=4M",
            "--rounds=1",
            "--accesses=1000",
            "--dir=" + folder)
        .lines();
    assertEquals(
        List.of("arm", "bufferpool", "baseline"),
        lines.stream().map(line -> line.split(",")[1]).toList());
  }

  @Test
  void aPathWithNoBuildIsRefused() {
    ToolRun.of("compare", "--baseline=" + folder).assertRefused("holds no build");
    ToolRun.of("compare", "--baseline=" + folder.resolve("absent.jar"))
        .assertRefused("holds no build");
  }

  /** Returns a folder with a jar of core, which the reactor gives as a jar or as classes. */
  private Path coreAlone() throws IOException, URISyntaxException {
    Path core = Path.of(
        BufferPool.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path jar = Files.createDirectory(folder.resolve("jars")).resolve("core.jar");
    if (Files.isDirectory(core)) {
      ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
      assertEquals(
          0, tool.run(System.out, System.err, "-c0f", jar.toString(), "-C", core.toString(), "io"));
    } else {
      Files.copy(core, jar);
    }
    return jar.getParent();
  }
}
