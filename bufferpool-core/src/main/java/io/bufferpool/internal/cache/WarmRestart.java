package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** Saves which pages are resident, and loads them again into free frames. */
public final class WarmRestart {
  private static final System.Logger LOG = System.getLogger("io.bufferpool");

  private final Partitions partitions;
  private final Prefetcher prefetcher;
  private final Workers workers;
  private final int pageSize;

  public WarmRestart(Partitions partitions, Prefetcher prefetcher, Workers workers, int pageSize) {
    this.partitions = partitions;
    this.prefetcher = prefetcher;
    this.workers = workers;
    this.pageSize = pageSize;
  }

  public void save(List<CachedFile> files, Path path) throws IOException {
    List<ResidentList.Group> groups = new ArrayList<>();
    for (CachedFile file : files) {
      Map<Integer, LongStream.Builder> byNode = new TreeMap<>();
      file.table()
          .forEachResident((page, state, address) -> byNode
              .computeIfAbsent(partitions.of(address).node(), node -> LongStream.builder())
              .add(page));
      byNode.forEach((node, pages) ->
          groups.add(new ResidentList.Group(file.name(), node, pages.build().toArray())));
    }
    new ResidentList(pageSize, groups).write(path);
  }

  /** Starts loading, and gives the number of pages loaded. It never fails. */
  public CompletableFuture<Long> load(List<CachedFile> files, Path path) {
    CompletableFuture<Long> done = new CompletableFuture<>();
    Runnable task = () -> {
      long loaded = 0;
      try {
        loaded = loadNow(files, path);
      } finally {
        done.complete(loaded);
      }
    };
    if (!workers.offer(task)) {
      skip(path, "all of it", "the pool is too busy, or closed");
      done.complete(0L);
    }
    return done;
  }

  private long loadNow(List<CachedFile> files, Path path) {
    ResidentList list;
    try {
      list = ResidentList.read(path);
    } catch (IOException | RuntimeException e) {
      skip(path, "all of it", String.valueOf(e.getMessage()));
      return 0;
    }
    if (list.pageSize() != pageSize) {
      skip(
          path,
          "all of it",
          "its page size is " + list.pageSize() + ", and the pool's " + pageSize);
      return 0;
    }
    Map<String, CachedFile> byName = new HashMap<>();
    files.forEach(file -> byName.put(file.name(), file));
    Map<String, List<ResidentList.Group>> groupsByName = new TreeMap<>();
    list.groups()
        .forEach(group -> groupsByName
            .computeIfAbsent(group.file(), name -> new ArrayList<>())
            .add(group));
    long loaded = 0;
    for (Map.Entry<String, List<ResidentList.Group>> listed : groupsByName.entrySet()) {
      CachedFile file = byName.get(listed.getKey());
      long[] pages = listed.getValue().stream()
          .flatMapToLong(group -> Arrays.stream(group.pages()))
          .sorted()
          .toArray();
      if (file == null) {
        skip(path, listed.getKey(), "that file is not open");
      } else if (pages.length > 0 && pages[pages.length - 1] >= file.pageCount()) {
        skip(path, listed.getKey(), "that file is now shorter than its listed pages");
      } else {
        try {
          loaded += prefetcher.loadSorted(
              file, pages, partitions.sites().current(), freeFrames(file, listed.getValue()));
        } catch (IOException | RuntimeException e) {
          skip(path, listed.getKey(), e.toString());
        }
      }
    }
    return loaded;
  }

  /** Returns the file's fixed node, else the listed one, else some node that this pool has. */
  private Site siteFor(CachedFile file, int listed) {
    int wanted = file.options().node().orElse(listed);
    List<Partition> all = partitions.all();
    boolean known = all.stream().anyMatch(partition -> partition.node() == wanted);
    return partitions
        .sites()
        .of(known ? wanted : all.get(Math.floorMod(wanted, all.size())).node());
  }

  /** Pages that were asked for since the start matter more than the list, so it evicts none. */
  private FrameSupply freeFrames(CachedFile file, List<ResidentList.Group> groups) {
    List<Site> sites = groups.stream().map(group -> siteFor(file, group.node())).toList();
    return (owner, page, caller, deadline) -> {
      int group = groups.size() - 1;
      while (group > 0 && Arrays.binarySearch(groups.get(group).pages(), page) < 0) {
        group--;
      }
      Partition[] nearestFirst = partitions.byDistanceFrom(partitions.home(sites.get(group)));
      return FrameAllocator.takeFree(nearestFirst, 0, nearestFirst.length);
    };
  }

  private static void skip(Path path, String what, String why) {
    LOG.log(
        System.Logger.Level.WARNING, "Warm restart from " + path + " skips " + what + ": " + why);
  }
}
