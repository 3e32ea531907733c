package io.bufferpool.bench.lucene;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * Gives one side its own copies of Lucene, the adapter and the works. With shared classes, the JIT compiler would see
 * both kinds of input at each call, and compile code that neither side's users get.
 */
final class SideLoader extends ClassLoader implements Closeable {
  private static final String WORKS = SideLoader.class.getPackageName() + ".side.";

  /** It cannot see the tool's class path, so it finds only the classes and codecs of its own jar. */
  private final URLClassLoader lucene;

  SideLoader(URL luceneJar) {
    super(SideLoader.class.getClassLoader());
    lucene = new URLClassLoader(new URL[] {luceneJar}, getPlatformClassLoader());
  }

  Side newSide(Side.Setup setup) throws ReflectiveOperationException {
    return loadClass(WORKS + "LuceneSide")
        .asSubclass(Side.class)
        .getConstructor(Side.Setup.class)
        .newInstance(setup);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (name.startsWith("org.apache.lucene.")) {
      return lucene.loadClass(name);
    }
    if (!name.startsWith(WORKS) && !name.startsWith("io.bufferpool.lucene.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream stream = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (stream == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = stream.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  public void close() throws IOException {
    lucene.close();
  }
}
