package io.bufferpool.numa;

import io.bufferpool.internal.spi.KernelFiles;
import io.bufferpool.internal.spi.Platform;
import io.bufferpool.internal.spi.PlatformProvider;
import java.io.IOException;
import java.nio.file.Path;

/** The service through which core finds this module. Programs do not use it directly. */
public final class LinuxPlatformProvider implements PlatformProvider {
  /** Makes one, without loading native code. */
  public LinuxPlatformProvider() {}

  @Override
  public Platform load() throws IOException {
    String os = System.getProperty("os.name");
    if (!"Linux".equals(os)) {
      throw new IOException("it needs Linux: os.name=" + os);
    }
    Libc libc = loadLibc(Architecture.of(System.getProperty("os.arch")));
    return new LinuxPlatform(libc, new KernelFiles(Path.of("/")));
  }

  private static Libc loadLibc(Architecture architecture) throws IOException {
    try {
      return JnaLibc.load(architecture);
    } catch (VirtualMachineError e) {
      throw e;
    } catch (RuntimeException | Error e) {
      // JNA reports a clash of versions with a plain Error.
      Throwable cause =
          e instanceof ExceptionInInitializerError && e.getCause() != null ? e.getCause() : e;
      String text = cause.toString().replaceAll("\\s+", " ");
      throw new IOException("JNA failed (" + text + "); " + remedy(cause), e);
    }
  }

  private static String remedy(Throwable cause) {
    if (cause instanceof IllegalCallerException) {
      boolean named = LinuxPlatformProvider.class.getModule().isNamed();
      return "run java with --enable-native-access=" + (named ? "com.sun.jna" : "ALL-UNNAMED");
    }
    if (String.valueOf(cause.getMessage()).replace('/', '.').contains("java.util.logging")) {
      return "add the module java.logging, which JNA needs, to the runtime";
    }
    if (cause.getCause() instanceof ClassNotFoundException) {
      return "put net.java.dev.jna:jna-jpms on the class path";
    }
    return "let it unpack its library into a writable folder that is not mounted noexec"
        + " (-Djna.tmpdir), or name a folder that holds the matching libjnidispatch.so"
        + " (-Djna.boot.library.path)";
  }
}
