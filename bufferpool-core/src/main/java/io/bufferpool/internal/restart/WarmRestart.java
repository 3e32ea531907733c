package io.bufferpool.internal.restart;

import io.bufferpool.internal.evict.FrameAllocator;
import io.bufferpool.internal.evict.FrameSupply;
import io.bufferpool.internal.evict.Partition;
import io.bufferpool.internal.evict.Partitions;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.load.Prefetcher;
import io.bufferpool.internal.memory.Site;
import io.bufferpool.internal.support.Workers;
import io.bufferpool.internal.table.PageState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** Saves which pages are resident, and loads them again into free frames. */
public final class WarmRestart {
  private static final System.Logger LOG = System.getLogger("io.bufferpool");

  /** So many names of files that are not open are reported. */
  private static final int MAX_REPORTED = 100;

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

  /** Lists the hottest pages first, so that a smaller pool gets those. */
  public void save(List<CachedFile> files, Path path) throws IOException {
    Map<Integer, List<ResidentList.Group>> byUsage = new TreeMap<>(Comparator.reverseOrder());
    for (CachedFile file :
        files.stream().flatMap(each -> each.copies().stream()).toList()) {
      Map<Kind, LongStream.Builder> byKind = new LinkedHashMap<>();
      file.table().forEachResident((page, state, address) -> {
        Partition partition = partitions.of(address);
        int usage = PageState.isUntouched(state)
            ? -1
            : partition
                .evictor()
                .afterHits(
                    partition.frame(address),
                    PageState.usage(state),
                    file.table().pendingHits(page));
        byKind
            .computeIfAbsent(
                new Kind(usage, file.homeNode() < 0 ? partition.node() : file.homeNode()),
                kind -> LongStream.builder())
            .add(page);
      });
      byKind.forEach((kind, pages) -> byUsage
          .computeIfAbsent(kind.usage(), usage -> new ArrayList<>())
          .add(new ResidentList.Group(file.name(), kind.node(), pages.build().toArray())));
    }
    ResidentList.write(
        path, pageSize, byUsage.values().stream().flatMap(List::stream).toList());
  }

  private record Kind(int usage, int node) {}

  /** Starts loading, and gives the number of pages loaded. It never fails. */
  public CompletableFuture<Long> load(List<CachedFile> files, Path path) {
    CompletableFuture<Long> done = new CompletableFuture<>();
    if (!workers.queue(() -> done.completeAsync(() -> loadNow(files, path), Runnable::run))) {
      skip(path, "all of it", "no thread could be started, or the pool is closed");
      done.complete(0L);
    }
    return done.exceptionally(error -> {
      skip(path, "the rest", error.toString());
      return 0L;
    });
  }

  private long loadNow(List<CachedFile> files, Path path) {
    Map<CachedFile, Map<Integer, LongStream.Builder>> chosen;
    try {
      chosen = choose(usable(files, path), path);
    } catch (IOException | RuntimeException e) {
      skip(path, "all of it", String.valueOf(e.getMessage()));
      return 0;
    }
    List<CompletableFuture<Long>> loads = new ArrayList<>();
    chosen.forEach((file, byNode) -> {
      List<ResidentList.Group> groups = byNode.entrySet().stream()
          .map(node -> new ResidentList.Group(
              file.name(), node.getKey(), node.getValue().build().sorted().toArray()))
          .toList();
      long[] pages = groups.stream()
          .flatMapToLong(group -> Arrays.stream(group.pages()))
          .sorted()
          .toArray();
      loads.add(prefetcher.warm(
          file,
          pages,
          freeFrames(file, groups),
          error -> skip(path, file.name(), error.toString())));
    });
    return loads.stream().mapToLong(CompletableFuture::join).sum();
  }

  /** Checks the whole list, and returns the open files that it still fits, by name. */
  private Map<String, CachedFile> usable(List<CachedFile> files, Path path) throws IOException {
    Map<String, CachedFile> byName = new HashMap<>();
    files.forEach(file -> byName.put(file.name(), file));
    Set<String> unknown = new TreeSet<>();
    Set<String> shorter = new TreeSet<>();
    ResidentList.read(path, pageSize, (name, node, page) -> {
      CachedFile file = byName.get(name);
      if (file == null && unknown.size() < MAX_REPORTED) {
        unknown.add(name);
      } else if (file != null && page >= file.extent().pageCount()) {
        shorter.add(name);
      }
    });
    unknown.forEach(name -> skip(path, name, "that file is not open"));
    shorter.forEach(name -> skip(path, name, "that file is now shorter than its listed pages"));
    byName.keySet().removeAll(shorter);
    return byName;
  }

  /** Returns the first listed pages that are absent, as many as there are free frames, by file and node. */
  private Map<CachedFile, Map<Integer, LongStream.Builder>> choose(
      Map<String, CachedFile> byName, Path path) throws IOException {
    Map<CachedFile, Map<Integer, LongStream.Builder>> chosen = new LinkedHashMap<>();
    long[] room = {partitions.all().stream().mapToLong(Partition::freeFrames).sum()};
    ResidentList.read(path, pageSize, (name, node, page) -> {
      CachedFile first = byName.get(name);
      CachedFile file = first == null ? null : first.copies().get(first.copyFor(node));
      if (room[0] > 0 && file != null && PageState.isAbsent(file.table().state(page))) {
        room[0]--;
        chosen
            .computeIfAbsent(file, key -> new TreeMap<>())
            .computeIfAbsent(siteFor(file, node).node(), key -> LongStream.builder())
            .add(page);
      }
    });
    return chosen;
  }

  /** Returns the file's fixed node, else the listed one, else some node that this pool has. */
  private Site siteFor(CachedFile file, int listed) {
    int wanted = file.homeNode() < 0 ? listed : file.homeNode();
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
      return FrameAllocator.isOverMaximum(owner, page)
          ? Partition.NO_FRAME
          : FrameAllocator.takeFree(nearestFirst, 0, nearestFirst.length);
    };
  }

  private static void skip(Path path, String what, String why) {
    LOG.log(
        System.Logger.Level.WARNING, "Warm restart from " + path + " skips " + what + ": " + why);
  }
}
