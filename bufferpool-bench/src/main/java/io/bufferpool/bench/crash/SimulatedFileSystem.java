package io.bufferpool.bench.crash;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The paths of a {@link SimulatedProvider}. Each borrows its syntax from a plain path, which is never opened. */
final class SimulatedFileSystem extends FileSystem {
  private final FileSystemProvider provider;

  private final class Syntax implements InvocationHandler {
    private final Path plain;

    Syntax(Path plain) {
      this.plain = plain;
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments)
        throws IOException, ReflectiveOperationException {
      Object[] plainArguments = arguments == null ? new Object[0] : arguments;
      for (int index = 0; index < plainArguments.length; index++) {
        if (plainArguments[index] instanceof Path other
            && other.getFileSystem().equals(SimulatedFileSystem.this)) {
          plainArguments[index] = ((Syntax) Proxy.getInvocationHandler(other)).plain;
        }
      }
      return switch (method.getName()) {
        case "getFileSystem" -> SimulatedFileSystem.this;
        case "toRealPath" -> {
          provider.checkAccess((Path) self);
          yield self;
        }
        default -> {
          Object result = method.invoke(plain, plainArguments);
          yield result instanceof Path path ? wrap(path) : result;
        }
      };
    }
  }

  SimulatedFileSystem(FileSystemProvider provider) {
    this.provider = provider;
  }

  private Path wrap(Path plain) {
    return (Path) Proxy.newProxyInstance(
        getClass().getClassLoader(), new Class<?>[] {Path.class}, new Syntax(plain));
  }

  @Override
  public Path getPath(String first, String... more) {
    return wrap(Path.of(first, more));
  }

  @Override
  public FileSystemProvider provider() {
    return provider;
  }

  @Override
  public Set<String> supportedFileAttributeViews() {
    return Set.of("basic");
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public void close() {
    throw new UnsupportedOperationException();
  }

  @Override
  public String getSeparator() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Iterable<Path> getRootDirectories() {
    throw new UnsupportedOperationException();
  }

  @Override
  public Iterable<FileStore> getFileStores() {
    throw new UnsupportedOperationException();
  }

  @Override
  public PathMatcher getPathMatcher(String pattern) {
    throw new UnsupportedOperationException();
  }

  @Override
  public UserPrincipalLookupService getUserPrincipalLookupService() {
    throw new UnsupportedOperationException();
  }

  @Override
  public WatchService newWatchService() {
    throw new UnsupportedOperationException();
  }
}
