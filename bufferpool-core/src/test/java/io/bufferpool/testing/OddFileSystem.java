package io.bufferpool.testing;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.WatchService;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.spi.FileSystemProvider;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.stream.Stream;

/**
 * The real file system, but its files have no keys, as on Windows, and the forces of its folders can be watched or
 * failed.
 */
public final class OddFileSystem extends FileSystemProvider {
  /** Runs as a folder is about to be forced. */
  public interface FolderHook {
    void run(Path folder) throws IOException;
  }

  public volatile FolderHook beforeFolderForce = folder -> {};

  private final FileSystemProvider real = FileSystems.getDefault().provider();
  private final FileSystem system = new FileSystem() {
    public FileSystemProvider provider() {
      return OddFileSystem.this;
    }

    public void close() {}

    public boolean isOpen() {
      return true;
    }

    public boolean isReadOnly() {
      return false;
    }

    public String getSeparator() {
      return "/";
    }

    public Iterable<Path> getRootDirectories() {
      return List.of();
    }

    public Iterable<FileStore> getFileStores() {
      return List.of();
    }

    public Set<String> supportedFileAttributeViews() {
      return Set.of("basic");
    }

    public Path getPath(String first, String... more) {
      return wrap(Path.of(first, more));
    }

    public PathMatcher getPathMatcher(String pattern) {
      throw new UnsupportedOperationException();
    }

    public UserPrincipalLookupService getUserPrincipalLookupService() {
      throw new UnsupportedOperationException();
    }

    public WatchService newWatchService() {
      throw new UnsupportedOperationException();
    }
  };

  /** Returns a real path as one of this file system. */
  public Path wrap(Path path) {
    return (Path) Proxy.newProxyInstance(
        getClass().getClassLoader(), new Class<?>[] {Path.class}, (proxy, method, arguments) -> {
          if (method.getName().equals("getFileSystem")) {
            return system;
          }
          try {
            Object result = method.invoke(
                path,
                arguments == null
                    ? null
                    : Stream.of(arguments)
                        .map(each -> each instanceof Path other ? real(other) : each)
                        .toArray());
            return result instanceof Path other ? wrap(other) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private static Path real(Path path) {
    return Path.of(path.toString());
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    A attributes = real.readAttributes(real(path), type, options);
    return type.cast(Proxy.newProxyInstance(
        getClass().getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) ->
            method.getName().equals("fileKey") ? null : method.invoke(attributes)));
  }

  @Override
  public AsynchronousFileChannel newAsynchronousFileChannel(
      Path path,
      Set<? extends OpenOption> options,
      ExecutorService executor,
      FileAttribute<?>... attributes)
      throws IOException {
    if (Files.isDirectory(real(path))) {
      beforeFolderForce.run(real(path));
    }
    return real.newAsynchronousFileChannel(real(path), options, executor);
  }

  @Override
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    return real.newByteChannel(real(path), options);
  }

  @Override
  public void delete(Path path) throws IOException {
    real.delete(real(path));
  }

  @Override
  public void move(Path source, Path target, CopyOption... options) throws IOException {
    real.move(real(source), real(target), options);
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    real.checkAccess(real(path), modes);
  }

  @Override
  public String getScheme() {
    return "odd";
  }

  @Override
  public FileSystem newFileSystem(URI uri, Map<String, ?> settings) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileSystem getFileSystem(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Path getPath(URI uri) {
    throw new UnsupportedOperationException();
  }

  @Override
  public DirectoryStream<Path> newDirectoryStream(
      Path path, DirectoryStream.Filter<? super Path> filter) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void createDirectory(Path path, FileAttribute<?>... attributes) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void copy(Path source, Path target, CopyOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isSameFile(Path one, Path other) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean isHidden(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public FileStore getFileStore(Path path) {
    throw new UnsupportedOperationException();
  }

  @Override
  public <V extends FileAttributeView> V getFileAttributeView(
      Path path, Class<V> type, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String names, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void setAttribute(Path path, String name, Object value, LinkOption... options) {
    throw new UnsupportedOperationException();
  }
}
