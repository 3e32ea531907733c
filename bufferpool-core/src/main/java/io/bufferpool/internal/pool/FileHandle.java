package io.bufferpool.internal.pool;

import io.bufferpool.ByteReader;
import io.bufferpool.FileStats;
import io.bufferpool.PageCursor;
import io.bufferpool.PageScan;
import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.ParallelScan;
import io.bufferpool.Placement;
import io.bufferpool.Ring;
import io.bufferpool.internal.backup.Backup;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.cursor.Cursor;
import io.bufferpool.internal.cursor.Entrance;
import io.bufferpool.internal.cursor.PeekingReader;
import io.bufferpool.internal.cursor.Scan;
import io.bufferpool.internal.cursor.SharedRange;
import io.bufferpool.internal.evict.Residents;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.load.Pages;
import io.bufferpool.internal.load.Prefetcher;
import io.bufferpool.internal.stats.Figures;
import io.bufferpool.internal.stats.FileSnapshot;
import io.bufferpool.internal.table.PageState;
import io.bufferpool.internal.table.PageTable;
import io.bufferpool.internal.write.Flusher;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One counted handle on a file. */
final class FileHandle implements PagedFile {
  /** One for each node's copies, if the file has those. */
  private final List<Entrance> entrances;

  private final Entrance entrance;
  private final boolean copied;
  private final CachedFile file;
  private final SharedFile shared;
  private final Names names;
  private final Residents residents;
  private final Prefetcher prefetcher;
  private final Flusher flusher;

  /** Makes a handle with the parts of its pool. */
  interface Factory {
    FileHandle create(SharedFile shared, Names names, boolean readOnly);
  }

  FileHandle(
      List<Entrance> entrances,
      SharedFile shared,
      Names names,
      Residents residents,
      Prefetcher prefetcher,
      Flusher flusher) {
    this.entrances = entrances;
    this.entrance = entrances.get(0);
    this.copied = entrances.size() > 1;
    this.file = entrance.file();
    this.shared = shared;
    this.names = names;
    this.residents = residents;
    this.prefetcher = prefetcher;
    this.flusher = flusher;
  }

  @Override
  public Cursor cursor() {
    checkOpen();
    return entrance().newCursor();
  }

  @Override
  public ByteReader reader(Ring ring) {
    checkOpen();
    return new PeekingReader(entrance(), Objects.requireNonNull(ring, "ring"));
  }

  SharedFile shared() {
    return shared;
  }

  /** Returns the way into the pages that the calling thread should use. */
  Entrance entrance() {
    return copied ? entrances.get(file.copyFor(residents.partitions().nodeOfCaller())) : entrance;
  }

  @Override
  public PageCursor read(long page) throws IOException {
    Cursor cursor = cursor();
    cursor.read(page);
    return cursor;
  }

  @Override
  public PageCursor write(long page) throws IOException {
    Cursor cursor = cursor();
    cursor.write(page);
    return cursor;
  }

  @Override
  public PageCursor allocate() throws IOException {
    return entrance.allocate();
  }

  @Override
  public PageScan scan(long from, long to) {
    return scan(from, to, Ring.AUTO);
  }

  @Override
  public PageScan scan(long from, long to, Ring ring) {
    checkRange(from, to);
    return newScan(Scan.Kind.READ, Pages.range(from, to), ring);
  }

  @Override
  public PageScan scan(long[] pages) {
    return newScan(Scan.Kind.READ, Pages.list(checkedCopy(pages)), Ring.AUTO);
  }

  @Override
  public PageScan scanForWrite(long from, long to, Ring ring) {
    checkRange(from, to);
    return newScan(Scan.Kind.WRITE, Pages.range(from, to), ring);
  }

  @Override
  public ParallelScan parallelScan(long from, long to) {
    checkRange(from, to);
    return new SharedRange(this::entrance, residents.partitions(), from, to);
  }

  @Override
  public PageScan append(long pages, Ring ring) {
    checkOpen();
    if (pages < 0) {
      throw new IllegalArgumentException(
          "The number of pages must not be negative: pages=" + pages);
    }
    return newScan(Scan.Kind.APPEND, Pages.range(0, pages), ring);
  }

  private Scan newScan(Scan.Kind kind, Pages pages, Ring ring) {
    if (kind != Scan.Kind.READ) {
      checkWritable();
    }
    return new Scan(entrance(), kind, pages, Objects.requireNonNull(ring, "ring"));
  }

  @Override
  public void prefetch(long from, long to) {
    checkRange(from, to);
    prefetcher.prefetch(entrance().file(), from, to);
  }

  @Override
  public void prefetch(long[] pages) {
    prefetcher.prefetch(entrance().file(), checkedCopy(pages));
  }

  @Override
  public CompletableFuture<Void> load(long[] pages) {
    return prefetcher.load(entrance().file(), checkedCopy(pages));
  }

  private long[] checkedCopy(long[] pages) {
    checkOpen();
    long[] copy = pages.clone();
    for (long page : copy) {
      checkPage(page);
    }
    return copy;
  }

  @Override
  public long prewarm(Placement placement) throws IOException {
    checkOpen();
    return prefetcher.prewarm(entrance().file(), Objects.requireNonNull(placement, "placement"));
  }

  @Override
  public void dontNeed(long page) {
    checkOpen();
    checkPage(page);
    file.copies().forEach(copy -> residents.dismiss(copy, page));
  }

  @Override
  public void keep(long from, long to) {
    checkRange(from, to);
    residents.files().promises().keep(file.copies(), from, to);
  }

  @Override
  public void unkeep(long from, long to) {
    checkRange(from, to);
    file.copies().forEach(copy -> residents.unkeep(copy, from, to));
  }

  @Override
  public int nodeOf(long page) {
    checkOpen();
    PageTable table = entrance().file().table();
    return file.extent().mayHold(page) && PageState.isResident(table.state(page))
        ? residents.partitions().of(table.address(page)).node()
        : -1;
  }

  private void checkPage(long page) {
    if (page < 0 || page >= file.extent().pageCount()) {
      throw file.outside(page);
    }
  }

  private void checkRange(long from, long to) {
    checkOpen();
    if (from < 0 || from > to || to > file.extent().pageCount()) {
      throw new IndexOutOfBoundsException(
          "A range needs 0 <= from <= to <= pageCount, and leaves out its end: from=" + from
              + ", to=" + to + ", pageCount=" + file.extent().pageCount() + ", file=" + file);
    }
  }

  @Override
  public long pageCount() {
    return file.extent().pageCount();
  }

  @Override
  public long size() {
    return file.extent().size();
  }

  @Override
  public int pageSize() {
    return file.pageSize();
  }

  @Override
  public Map<Integer, Long> residentPagesByNode() {
    checkOpen();
    Map<Integer, Long> pages = new TreeMap<>();
    for (CachedFile copy : file.copies()) {
      copy.table()
          .forEachResident((page, state, address) ->
              pages.merge(residents.partitions().of(address).node(), 1L, Long::sum));
    }
    return Collections.unmodifiableMap(pages);
  }

  @Override
  public long residentPages() {
    return file.copies().stream()
        .mapToLong(copy -> copy.meter().residentPages())
        .sum();
  }

  @Override
  public FileStats stats() {
    return new FileSnapshot(
        Figures.sum(file.copies().stream().map(CachedFile::figures).toList()));
  }

  @Override
  public void flush() throws IOException {
    checkOpen();
    IOException earlier = file.durability().takeBackgroundError();
    try {
      flusher.flush(file);
    } catch (IOException | RuntimeException e) {
      IOException meanwhile = file.durability().takeBackgroundError();
      Stream.of(earlier, meanwhile).filter(Objects::nonNull).forEach(e::addSuppressed);
      throw e;
    }
    if (earlier != null) {
      throw new IOException(
          earlier.getMessage()
              + ". They have been written since, and nothing is lost. Check the store, and flush again",
          earlier.getCause());
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public void copyTo(PageStore target) throws IOException {
    checkOpen();
    Objects.requireNonNull(target, "target");
    if (residents.files().list().stream().anyMatch(open -> open.store() == target)) {
      throw new IllegalArgumentException(
          "A copy cannot go to " + target + ", which is open in the pool; give another store");
    }
    DoubleWrite doubleWrite = flusher.writer().doubleWrite();
    if (doubleWrite != null) {
      doubleWrite.checkIsNot(target);
    }
    Backup.copy(entrance(), flusher.writer(), target);
  }

  @Override
  public FileChannel channel() {
    return shared.newChannel(this);
  }

  @Override
  public void truncate(long size) throws IOException {
    cut(size, null);
  }

  @Override
  public void truncate(long size, Logger logger) throws IOException {
    cut(size, Objects.requireNonNull(logger, "logger"));
  }

  private void cut(long size, @Nullable Logger logger) throws IOException {
    checkOpen();
    checkWritable();
    if (size < 0 || (file.hasWholePages() && size % file.pageSize() != 0)) {
      throw new IllegalArgumentException(
          "A length must not be negative, and must be of whole pages in a file that is logged or has hooks: size="
              + size + ", pageSize=" + file.pageSize() + ", file=" + file);
    }
    new Shrinking(file, this, residents, flusher)
        .truncate(size, change -> shared.shrink(logger, change));
  }

  @Override
  public void discard(long page) throws IOException {
    checkOpen();
    checkWritable();
    checkPage(page);
    new Shrinking(file, this, residents, flusher).discard(page);
  }

  @Override
  public void rename(Path target) throws IOException {
    checkWritable();
    names.rename(this, Objects.requireNonNull(target, "target"));
  }

  @Override
  public void delete() throws IOException {
    checkWritable();
    names.delete(this, null);
  }

  @Override
  public void delete(Logger logger) throws IOException {
    checkWritable();
    names.delete(this, Objects.requireNonNull(logger, "logger"));
  }

  @Override
  public void abandon() throws IOException {
    if (isReadOnly()) {
      close();
    } else if (!isClosed()) {
      shared.closeAllHandles(true);
    }
  }

  @Override
  public void close() throws IOException {
    try {
      shared.close(this);
    } finally {
      if (file.isRepairable()) {
        flusher.closed();
      }
    }
  }

  boolean isReadOnly() {
    return entrance.isReadOnly();
  }

  boolean isClosed() {
    return entrance.isClosed();
  }

  void refresh() {
    entrances.forEach(Entrance::refresh);
  }

  void setClosed(boolean value) {
    entrances.forEach(each -> each.setClosed(value));
  }

  void checkWritable() {
    entrance.checkWritable();
  }

  void checkOpen() {
    entrance.checkOpen();
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
