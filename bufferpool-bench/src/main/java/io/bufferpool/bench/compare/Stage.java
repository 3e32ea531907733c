package io.bufferpool.bench.compare;

import io.bufferpool.BufferPool;
import io.bufferpool.FileOptions;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The files and caches of one contest, which all go when it ends. */
final class Stage implements Closeable {
  static final String POOL = "bufferpool";

  /** Enough reads of each page to load it and to bring its usage to the top. */
  static final int LOADING_PASSES = 6;

  /** What a new file is to hold. */
  interface Contents {
    void writeTo(Path path) throws IOException;
  }

  /** The pages of the large resident file. Other sizes follow it. */
  final int pages;

  /** The accesses in a slice of hits. */
  final int accesses;

  /** This build and the baseline, each in a class loader of its own. */
  final List<Peer> builds;

  private final Path folder;
  private final List<Peer> peers;
  private final ArrayDeque<Closeable> opened = new ArrayDeque<>();

  Stage(Path folder, List<Peer> peers, List<Peer> builds, int pages, int accesses) {
    this.folder = folder;
    this.peers = peers;
    this.builds = builds;
    this.pages = pages;
    this.accesses = accesses;
  }

  <T extends Closeable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Makes a data file. Each arm has its own, so none warms or dirties another's. */
  Path file(long filePages) throws IOException {
    return file(path -> DataFile.create(path, filePages));
  }

  Path file(Contents contents) throws IOException {
    Path path = Files.createTempFile(folder, "bufferpool-compare", ".db");
    path.toFile().deleteOnExit();
    Closeable deletion = () -> Files.deleteIfExists(path);
    opened.push(deletion);
    contents.writeTo(path);
    return path;
  }

  /** Opens a pool with default settings but for its size and the given changes. */
  PoolCache pool(int frames, long filePages, UnaryOperator<BufferPool.Builder> changes)
      throws IOException {
    return pool(frames, file(filePages), changes);
  }

  private PoolCache pool(int frames, Path path, UnaryOperator<BufferPool.Builder> changes)
      throws IOException {
    BufferPool pool = changes.apply(BufferPool.builder().frames(frames)).build();
    keep(pool::abandon);
    return new PoolCache(pool, pool.open(path));
  }

  /** Opens a pool over a {@linkplain DataFile#generated generated} store. */
  PoolCache generated(int frames, long filePages, long latencyNanos, FileOptions options)
      throws IOException {
    BufferPool pool = emptyPool(frames);
    return new PoolCache(pool, pool.open(DataFile.generated(filePages, latencyNanos), options));
  }

  /** Builds a pool with default settings and no file. */
  BufferPool emptyPool(int frames) {
    BufferPool pool = BufferPool.builder().frames(frames).build();
    keep(pool::abandon);
    return pool;
  }

  /** Opens a peer over a data file of its own. */
  PageCache open(Peer peer, int frames, long filePages) throws IOException {
    return keep(peer.open(file(filePages), frames));
  }

  /** Returns the pool, and then each peer, over files of their own. */
  Map<String, PageCache> caches(int frames, long filePages) throws IOException {
    return caches(frames, path -> DataFile.create(path, filePages));
  }

  Map<String, PageCache> caches(int frames, Contents contents) throws IOException {
    Map<String, PageCache> caches = new LinkedHashMap<>();
    caches.put(POOL, pool(frames, file(contents), builder -> builder));
    for (Peer peer : peers) {
      caches.put(peer.name(), keep(peer.open(file(contents), frames)));
    }
    return caches;
  }

  /** As {@link #caches}, with Caffeine too and room for the whole file, which is then loaded. */
  Map<String, PageCache> resident(int filePages) throws IOException {
    Map<String, PageCache> caches = caches(framesFor(filePages), filePages);
    caches.put("caffeine", keep(new CaffeineCache(file(filePages), framesFor(filePages))));
    for (PageCache cache : caches.values()) {
      load(cache, filePages);
    }
    return caches;
  }

  /** Leaves slack, because a peer may keep some frames free by evicting. */
  static int framesFor(int filePages) {
    return filePages + Math.max(64, filePages / 8);
  }

  static <T extends PageCache> T load(T cache, long filePages) throws IOException {
    long[] firstLongs = Positions.firstLongs(filePages);
    for (int pass = 0; pass < LOADING_PASSES; pass++) {
      Arm.timeReads("loading", firstLongs, cache::read);
    }
    return cache;
  }

  @Override
  public void close() throws IOException {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }
}
