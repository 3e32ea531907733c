package io.bufferpool.bench.crash;

import io.bufferpool.PageStore;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryStream;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.spi.FileSystemProvider;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Shows a {@link SimulatedDisk} as a folder with one subfolder, so that the pool's code for local files runs on it. It
 * has only the calls that the pool makes, and nothing exists outside that folder.
 */
final class SimulatedProvider extends FileSystemProvider {
  static final String SUBFOLDER = "sub";

  final Path home;
  private final SimulatedDisk disk;
  private final UnaryOperator<PageStore> onOpen;

  private record Attributes(Object fileKey, boolean isDirectory, long size)
      implements BasicFileAttributes {
    @Override
    public boolean isRegularFile() {
      return !isDirectory;
    }

    @Override
    public boolean isSymbolicLink() {
      return false;
    }

    @Override
    public boolean isOther() {
      return false;
    }

    @Override
    public FileTime creationTime() {
      return FileTime.fromMillis(0);
    }

    @Override
    public FileTime lastModifiedTime() {
      return creationTime();
    }

    @Override
    public FileTime lastAccessTime() {
      return creationTime();
    }
  }

  /**
   * Shows a disk at a path.
   *
   * @param onOpen wraps the store behind each channel
   */
  SimulatedProvider(SimulatedDisk disk, String home, UnaryOperator<PageStore> onOpen) {
    this.disk = disk;
    this.home = new SimulatedFileSystem(this).getPath(home).toAbsolutePath();
    this.onOpen = onOpen;
  }

  /** Returns the disk's name for a path. */
  private String nameOf(Path path) throws NoSuchFileException {
    if (!path.startsWith(home)) {
      throw new NoSuchFileException(path.toString());
    }
    return home.relativize(path).toString().replace(File.separatorChar, '/');
  }

  private static boolean isFolder(String name) {
    return name.isEmpty() || name.equals(SUBFOLDER);
  }

  @Override
  public AsynchronousFileChannel newAsynchronousFileChannel(
      Path path,
      Set<? extends OpenOption> options,
      @Nullable ExecutorService executor,
      FileAttribute<?>... attributes)
      throws IOException {
    String name = nameOf(path);
    if (options.contains(StandardOpenOption.CREATE_NEW)) {
      disk.create(name);
    }
    checkAccess(path);
    return new SimulatedChannel(
        onOpen.apply(isFolder(name) ? disk.openFolder(name) : disk.open(name)));
  }

  @Override
  public <A extends BasicFileAttributes> A readAttributes(
      Path path, Class<A> type, LinkOption... options) throws IOException {
    String name = nameOf(path);
    if (isFolder(name)) {
      return type.cast(new Attributes(path, true, 0));
    }
    SimulatedFile file = disk.find(name);
    return type.cast(new Attributes(file, false, file.size()));
  }

  @Override
  public Map<String, Object> readAttributes(Path path, String attributes, LinkOption... options) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void checkAccess(Path path, AccessMode... modes) throws IOException {
    readAttributes(path, BasicFileAttributes.class);
  }

  @Override
  public boolean isSameFile(Path one, Path other) {
    return one.equals(other);
  }

  @Override
  public void move(Path source, Path target, CopyOption... options) throws IOException {
    disk.rename(nameOf(source), nameOf(target));
  }

  @Override
  public void delete(Path path) throws IOException {
    disk.rename(nameOf(path), null);
  }

  @Override
  public String getScheme() {
    throw new UnsupportedOperationException();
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
  public SeekableByteChannel newByteChannel(
      Path path, Set<? extends OpenOption> options, FileAttribute<?>... attributes) {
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
  public void setAttribute(Path path, String attribute, Object value, LinkOption... options) {
    throw new UnsupportedOperationException();
  }
}
