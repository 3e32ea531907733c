package io.bufferpool.remote;

import io.bufferpool.FileInUseException;
import io.bufferpool.PageStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Keeps what was read from other stores in a bounded folder, where it outlives a restart and a {@code kill -9}.
 *
 * <p>It is only a cache. A disk that is damaged, missing, full or failing costs a fetch from the origin and a warning
 * to the logger {@code io.bufferpool.remote}, but never a failed read. Whatever the number of keys, a tier has two
 * files and at most eight threads, and its index takes under 0.5% of the capacity on the heap.
 *
 * <p>A key is any text, and names bytes that never change. The tier does not ask the origin whether they have, so put
 * a version in the key if a name can be used again. Any thread may call any method.
 */
public final class DiskTier implements Closeable {
  private static final long MIN_CAPACITY = 1L << 20;
  private static final long MAX_CAPACITY = 4L << 40;
  private static final int THREADS = 8;
  private static final int IDLE_SECONDS = 30;
  private static final int COPY_BYTES = 16 * TierFiles.CHUNK;

  private final Path folder;
  private final Disk disk;
  private final Fetches fetches;

  /** Read the disk for asynchronous reads. Once they are shut down, the caller does. */
  private final ThreadPoolExecutor threads;

  private DiskTier(Path folder, Disk disk) {
    this.folder = folder;
    this.disk = disk;
    fetches = new Fetches(disk);
    threads = new ThreadPoolExecutor(
        THREADS,
        THREADS,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(),
        DiskTier::newThread,
        (task, refuser) -> task.run());
    threads.allowCoreThreadTimeOut(true);
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "bufferpool-tier");
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Opens and locks a tier, and creates its folder if that is missing. The capacity may differ from the last one. If
   * the disk refuses the tier's files, it warns, and returns a tier that keeps nothing.
   *
   * @param capacityBytes the most that its files take together, from 1 MiB to 4 TiB
   * @throws FileInUseException if another tier has the folder, in this process or another
   * @throws NotDirectoryException if the path names something other than a folder
   * @throws IllegalArgumentException if the capacity is out of range, or its index could never fit the heap
   */
  public static DiskTier open(Path folder, long capacityBytes) throws IOException {
    return open(folder, capacityBytes, PageStore::open);
  }

  static DiskTier open(Path folder, long capacityBytes, TierFiles.Opener opener)
      throws IOException {
    Objects.requireNonNull(folder, "folder");
    if (capacityBytes < MIN_CAPACITY || capacityBytes > MAX_CAPACITY) {
      throw new IllegalArgumentException(
          "A tier holds from 1 MiB to 4 TiB: capacityBytes=" + capacityBytes);
    }
    int slots = TierFiles.slotsIn(capacityBytes);
    long heap = (long) slots * ChunkIndex.BYTES_PER_SLOT;
    if (heap > Runtime.getRuntime().maxMemory()) {
      throw new IllegalArgumentException("The tier's index needs " + (heap >> 20)
          + " MiB of heap. Raise -Xmx, or lower the capacity: capacityBytes=" + capacityBytes);
    }
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw new NotDirectoryException(folder.toString());
    }
    return new DiskTier(folder, new Disk(folder, slots, opener));
  }

  /**
   * Returns a read-only store with an origin's bytes, which asks the origin only for what the tier lacks. The tier
   * keeps the size too. The store is asynchronous if the origin is, and closing it closes the origin.
   *
   * @throws IllegalStateException if the tier is closed
   */
  public PageStore cache(String key, PageStore origin) {
    return new TierStore(
        idOf(key), Objects.requireNonNull(origin, "origin"), disk, fetches, threads);
  }

  /**
   * Keeps what remains of a buffer as the whole of an object, such as one that was just uploaded. The buffer is not
   * advanced. The bytes displace others as if they had been read twice.
   *
   * @throws IllegalArgumentException if the tier knows the key with another size
   * @throws IllegalStateException if the tier is closed
   */
  public void put(String key, ByteBuffer bytes) {
    disk.write(begin(key, bytes.remaining()), 0, bytes, 0, /* trusted= */ true);
  }

  /**
   * As {@link #put(String, ByteBuffer)}, with all the bytes of a store, which stays the caller's to close.
   *
   * @throws IOException if that store fails
   */
  public void put(String key, PageStore source) throws IOException {
    long size = source.size();
    ObjectId object = begin(key, size);
    ByteBuffer piece = ByteBuffer.allocate((int) Math.min(COPY_BYTES, size));
    for (long position = 0; position < size; position += COPY_BYTES) {
      Reads.fully(
          source, piece.clear().limit((int) Math.min(COPY_BYTES, size - position)), position);
      disk.write(object, position / TierFiles.CHUNK, piece.flip(), 0, /* trusted= */ true);
    }
  }

  private ObjectId begin(String key, long size) {
    ObjectId object = idOf(key);
    long known = disk.sizeOf(object).orElse(size);
    if (known != size) {
      throw new IllegalArgumentException(
          "A key names bytes that never change, but this one had another size: key=" + key
              + ", size=" + size + ", known=" + known);
    }
    disk.writeSize(object, size, /* trusted= */ true);
    return object;
  }

  /**
   * Frees the room of an object that will not be read again, such as one that a compaction has replaced. It is a
   * hint: some of the bytes may stay, so the key must still never name others.
   *
   * @throws IllegalStateException if the tier is closed
   */
  public void forget(String key) {
    disk.forget(idOf(key));
  }

  private ObjectId idOf(String key) {
    if (threads.isShutdown()) {
      throw new IllegalStateException(this + " is closed");
    }
    return ObjectId.of(key);
  }

  /** Returns a snapshot of the statistics. */
  public TierStats stats() {
    return disk.stats(fetches.totals(), fetches.shared());
  }

  /** Releases the folder. Stores that are still open go on working, and read from their origins. */
  @Override
  public void close() {
    threads.shutdown();
    disk.close();
  }

  @Override
  public String toString() {
    return "The disk tier in " + folder;
  }
}
