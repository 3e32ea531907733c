package io.bufferpool.bench.compare;

import io.bufferpool.bench.cli.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;

/**
 * Loads one build of the library, with a copy of the loops that drive it, so that no two builds
 * share a type profile or compiled code. Other libraries come from the tool.
 */
final class BuildLoader extends ClassLoader {
  private static final ClassLoader TOOL = BuildLoader.class.getClassLoader();
  private static final Set<String> SHARED = Set.of(Peer.class.getName(), PageCache.class.getName());

  /** Finds the build's class files and services. It defines no class. */
  private final ClassLoader build;

  private BuildLoader(ClassLoader build) {
    super(TOOL);
    this.build = build;
  }

  /** Returns a new copy of the build that the tool has. */
  static Peer own(String name) {
    return new BuildLoader(TOOL).peer(name);
  }

  /** Returns the build that is in a jar, or in a folder of jars or of classes. */
  static Peer other(String name, Path path) throws IOException {
    List<URL> urls = new ArrayList<>(List.of(path.toUri().toURL()));
    if (Files.isDirectory(path)) {
      try (DirectoryStream<Path> jars = Files.newDirectoryStream(path, "*.jar")) {
        for (Path jar : jars) {
          urls.add(jar.toUri().toURL());
        }
      }
    }
    // It stays open, because a closed pool's cleaner may still need a class.
    ClassLoader build = new URLClassLoader(urls.toArray(URL[]::new), null);
    if (build.getResource("io/bufferpool/BufferPool.class") == null) {
      throw new UserError(
          "--baseline is " + path
              + ", which holds no build; give a folder with the jars of bufferpool-core and bufferpool-numa");
    }
    return new BuildLoader(build).peer(name);
  }

  private Peer peer(String name) {
    try {
      return loadClass(PoolPeer.class.getName())
          .asSubclass(Peer.class)
          .getConstructor(String.class)
          .newInstance(name);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("the tool could not load a copy of its own classes", e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("io.bufferpool.") || SHARED.contains(name)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? define(name) : loaded;
    }
  }

  private Class<?> define(String name) throws ClassNotFoundException {
    ClassLoader source = name.startsWith("io.bufferpool.bench.") ? TOOL : build;
    try (InputStream in = source.getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** A build finds only its own services, and so only its own {@code bufferpool-numa}. */
  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return build.getResources(name);
  }
}
