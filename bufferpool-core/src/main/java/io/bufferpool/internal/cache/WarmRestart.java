package io.bufferpool.internal.cache;

import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.support.Workers;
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
    if (!workers.offer(() -> done.completeAsync(() -> loadNow(files, path), Runnable::run))) {
      skip(path, "all of it", "no thread could be started, or the pool is closed");
      done.complete(0L);
    }
    return done.exceptionally(error -> {
      skip(path, "the rest", error.toString());
      return 0L;
    });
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
    List<CompletableFuture<Long>> loads = new ArrayList<>();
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
        loads.add(prefetcher.warm(
            file,
            pages,
            freeFrames(file, listed.getValue()),
            error -> skip(path, listed.getKey(), error.toString())));
      }
    }
    return loads.stream().mapToLong(CompletableFuture::join).sum();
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
    return (owner, page, search) -> {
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
