package io.bufferpool;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to open a file. Immutable: start from {@link #defaults}, and each {@code with} method returns
 * a changed copy. No method blocks.
 */
public final class FileOptions {
  private static final int MAX_IO_DEPTH = 1024;
  private static final int MAX_TRANSFER_BYTES = 64 << 20;
  private static final FileOptions DEFAULTS = new FileOptions(new Values());

  private final Values values;

  /** Changed only before the options that hold it are made. */
  private static final class Values {
    Optional<Placement> placement = Optional.empty();

    OptionalInt node = OptionalInt.empty();
    List<PageHook> hooks = List.of();
    boolean readOnly;
    boolean unlogged;
    boolean directIo;
    boolean writeThrough;
    boolean lazyForce;
    boolean createNew;
    boolean nodeCopies;
    OptionalInt ioDepth = OptionalInt.empty();

    OptionalInt largestTransfer = OptionalInt.empty();
    OptionalInt lsnOffset = OptionalInt.empty();
    Optional<FileGroup> group = Optional.empty();

    Values copy() {
      Values copy = new Values();
      copy.placement = placement;
      copy.node = node;
      copy.hooks = hooks;
      copy.readOnly = readOnly;
      copy.unlogged = unlogged;
      copy.directIo = directIo;
      copy.writeThrough = writeThrough;
      copy.ioDepth = ioDepth;
      copy.largestTransfer = largestTransfer;
      copy.lazyForce = lazyForce;
      copy.createNew = createNew;
      copy.nodeCopies = nodeCopies;
      copy.group = group;
      copy.lsnOffset = lsnOffset;
      return copy;
    }
  }

  private FileOptions(Values values) {
    this.values = values;
  }

  /** Returns the options that {@link BufferPool#open(Path)} uses for a file that is not yet open. */
  public static FileOptions defaults() {
    return DEFAULTS;
  }

  /** Places this file's pages by its own rule instead of the pool's. Replaces {@link #withNode}. */
  public FileOptions withPlacement(Placement placement) {
    Values changed = values.copy();
    changed.placement = Optional.of(Objects.requireNonNull(placement, "placement"));
    changed.node = OptionalInt.empty();
    return new FileOptions(changed);
  }

  /**
   * Keeps this file's pages on one node, whoever asks for them, unless every frame there is held.
   * Replaces {@link #withPlacement}. Opening fails if the pool has no partition on that node.
   */
  public FileOptions withNode(int node) {
    Values changed = values.copy();
    changed.placement = Optional.empty();
    changed.node = OptionalInt.of(node);
    return new FileOptions(changed);
  }

  /**
   * Gives each node its own copies of the pages that it reads, so that a file which all nodes read is local to each. A
   * cursor, reader, scan or channel uses the copies of the node that it starts on. The file can then take its memory
   * once for each node, and its store and hooks may be called for one page from several nodes at once. On one node it
   * changes nothing. Opening fails unless the file is {@linkplain #withReadOnly read-only}, and has no placement or
   * node of its own.
   */
  public FileOptions withNodeCopies(boolean nodeCopies) {
    Values changed = values.copy();
    changed.nodeCopies = nodeCopies;
    return new FileOptions(changed);
  }

  /** Tells whether each node has its own copies of the file's pages. */
  public boolean nodeCopies() {
    return values.nodeCopies;
  }

  /** Adds a hook. Hooks run in the order of adding before a write, and in reverse after a read. */
  public FileOptions withHook(PageHook hook) {
    Values changed = values.copy();
    changed.hooks = Stream.concat(
            values.hooks.stream(), Stream.of(Objects.requireNonNull(hook, "hook")))
        .toList();
    return new FileOptions(changed);
  }

  /**
   * Opens an existing file for reading only. Other pools and processes may then read it too, but not write.
   */
  public FileOptions withReadOnly(boolean readOnly) {
    Values changed = values.copy();
    changed.readOnly = readOnly;
    return new FileOptions(changed);
  }

  /**
   * Exempts the file from the pool's log: its pages need no LSN, and a crash may lose or tear them.
   */
  public FileOptions withUnlogged(boolean unlogged) {
    Values changed = values.copy();
    changed.unlogged = unlogged;
    return new FileOptions(changed);
  }

  /**
   * Bypasses the OS cache, for a file opened by path. Opening fails where the file system or the
   * page size does not allow it.
   */
  public FileOptions withDirectIo(boolean directIo) {
    Values changed = values.copy();
    changed.directIo = directIo;
    return new FileOptions(changed);
  }

  /**
   * Passes each write of a {@link PagedFile#channel} to the store before it returns, so that it
   * outlives the process, though not the machine.
   */
  public FileOptions withWriteThrough(boolean writeThrough) {
    Values changed = values.copy();
    changed.writeThrough = writeThrough;
    return new FileOptions(changed);
  }

  /**
   * Sets how many transfers of the file may be in flight at once. The bound then covers every read and write. By
   * default the pool starts up to 32, and threads that wait for a transfer of their own are not counted.
   *
   * @throws IllegalArgumentException unless it is from 1 to 1,024
   */
  public FileOptions withIoDepth(int transfers) {
    if (transfers < 1 || transfers > MAX_IO_DEPTH) {
      throw new IllegalArgumentException(
          "A file has 1 to " + MAX_IO_DEPTH + " transfers in flight: ioDepth=" + transfers);
    }
    Values changed = values.copy();
    changed.ioDepth = OptionalInt.of(transfers);
    return new FileOptions(changed);
  }

  /**
   * Sets the most bytes of one read, for a store whose requests are slow. The default is 128 KiB. A read has at least
   * one page and at most a sixteenth of the pool. A write, or a read by direct I/O, has at most this size or 256 KiB.
   * With this option, a read of listed pages also takes gaps of up to a sixteenth of this size, to save a request.
   *
   * @throws IllegalArgumentException unless it is from 1 byte to 64 MiB
   */
  public FileOptions withLargestTransfer(int bytes) {
    if (bytes < 1 || bytes > MAX_TRANSFER_BYTES) {
      throw new IllegalArgumentException(
          "A transfer has 1 to " + MAX_TRANSFER_BYTES + " bytes: largestTransfer=" + bytes);
    }
    Values changed = values.copy();
    changed.largestTransfer = OptionalInt.of(bytes);
    return new FileOptions(changed);
  }

  /** Returns the most bytes of one transfer, if that was set. */
  public OptionalInt largestTransfer() {
    return values.largestTransfer;
  }

  /**
   * Keeps each page's LSN in the page, as 8 little-endian bytes at an offset. {@link PageCursor#setLsn} stores it and a
   * load reads it back, so a page needs one image for each checkpoint, however often it is evicted. The log's LSNs must
   * then keep rising for as long as the file lives.
   *
   * @throws IllegalArgumentException if the offset is negative; one that passes the page or overlaps
   *     {@link PageHook#crc32c} is refused at open
   */
  public FileOptions withLsnAt(int offset) {
    if (offset < 0) {
      throw new IllegalArgumentException("An LSN's offset must not be negative: offset=" + offset);
    }
    Values changed = values.copy();
    changed.lsnOffset = OptionalInt.of(offset);
    return new FileOptions(changed);
  }

  /** Puts the file in a group. Opening fails if the group is of another pool. */
  public FileOptions withGroup(FileGroup group) {
    Values changed = values.copy();
    changed.group = Optional.of(Objects.requireNonNull(group, "group"));
    return new FileOptions(changed);
  }

  /** Returns the file's group, if it has one. */
  public Optional<FileGroup> group() {
    return values.group;
  }

  /**
   * Forces the file and its name only at a {@link PagedFile#flush} or a checkpoint. Creating it forces nothing, and
   * closing it only writes its pages, unless a double-write file protects it. A logged file is refused at open.
   */
  public FileOptions withLazyForce(boolean lazyForce) {
    Values changed = values.copy();
    changed.lazyForce = lazyForce;
    return new FileOptions(changed);
  }

  /**
   * Makes opening by path throw {@link java.nio.file.FileAlreadyExistsException} unless that call creates the
   * file. Other opens of that path in this process wait until the creator has it.
   */
  public FileOptions withCreateNew(boolean createNew) {
    Values changed = values.copy();
    changed.createNew = createNew;
    return new FileOptions(changed);
  }

  /** Tells whether the file is forced only when that is asked for. */
  public boolean lazyForce() {
    return values.lazyForce;
  }

  /** Tells whether opening must create the file. */
  public boolean createNew() {
    return values.createNew;
  }

  /** Returns where each page keeps its LSN, if it does. */
  public OptionalInt lsnOffset() {
    return values.lsnOffset;
  }

  /** Returns the bound on the file's transfers in flight, if one was set. */
  public OptionalInt ioDepth() {
    return values.ioDepth;
  }

  /** Returns the file's own placement, if it has one. */
  public Optional<Placement> placement() {
    return values.placement;
  }

  /** Returns the file's fixed node, if it has one. */
  public OptionalInt node() {
    return values.node;
  }

  /** Returns the hooks, in the order of adding. */
  public List<PageHook> hooks() {
    return values.hooks;
  }

  /** Tells whether the file is opened for reading only. */
  public boolean readOnly() {
    return values.readOnly;
  }

  /** Tells whether the file is exempt from the pool's log. */
  public boolean unlogged() {
    return values.unlogged;
  }

  /** Tells whether the file bypasses the OS cache. */
  public boolean directIo() {
    return values.directIo;
  }

  /** Tells whether channel writes reach the store before they return. */
  public boolean writeThrough() {
    return values.writeThrough;
  }

  private Map<String, Object> asMap() {
    Map<String, Object> map = new TreeMap<>();
    placement().ifPresent(placement -> map.put("placement", placement));
    node().ifPresent(node -> map.put("node", node));
    ioDepth().ifPresent(depth -> map.put("ioDepth", depth));
    largestTransfer().ifPresent(bytes -> map.put("largestTransfer", bytes));
    lsnOffset().ifPresent(offset -> map.put("lsnAt", offset));
    group().ifPresent(group -> map.put("group", group));
    map.put("lazyForce", lazyForce());
    map.put("createNew", createNew());
    map.put("nodeCopies", nodeCopies());
    map.put("hooks", hooks());
    map.put("readOnly", readOnly());
    map.put("unlogged", unlogged());
    map.put("directIo", directIo());
    map.put("writeThrough", writeThrough());
    map.values().removeAll(List.of(false, List.of()));
    return map;
  }

  /** Tells whether every option is the same. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FileOptions that && asMap().equals(that.asMap());
  }

  /** Agrees with {@link #equals}. */
  @Override
  public int hashCode() {
    return asMap().hashCode();
  }

  /** Lists the options, for messages. */
  @Override
  public String toString() {
    return asMap().toString();
  }
}
