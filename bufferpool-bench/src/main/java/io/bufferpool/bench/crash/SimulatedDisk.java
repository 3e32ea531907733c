package io.bufferpool.bench.crash;

import io.bufferpool.PageStore;
import io.bufferpool.internal.spi.Simulator.Actor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Random;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Named stores on the heap that behave as badly as a real disk may. Transfers can be short, any
 * operation can fail, and a power cut loses, reorders and tears the writes that were not forced. A
 * sector of one write is stored whole or not at all. The cut may also undo changes of {@link SimulatedNames names}.
 *
 * <p>Thread-safe. The same seed and the same order of calls give the same behaviour.
 */
public final class SimulatedDisk {
  /** The failure of an operation that was told to fail. */
  public static final class Fault extends IOException {
    private static final long serialVersionUID = 1;

    Fault(String message) {
      super(message);
    }
  }

  private static final long NEVER = Long.MAX_VALUE;
  private static final int SHORT_ONE_IN = 8;

  private final Random random;
  private final int sectorBytes;
  private final SimulatedNames names = new SimulatedNames();
  private long operations;
  private long failingOperation = NEVER;
  private boolean lasting;
  private long fingerprint;
  private int lostNames;
  private int zeroedPages;

  /** Makes an empty disk whose writes tear at multiples of {@code sectorBytes}. */
  public SimulatedDisk(long seed, int sectorBytes) {
    if (sectorBytes < 1) {
      throw new IllegalArgumentException("A sector has at least 1 byte: bytes=" + sectorBytes);
    }
    this.random = new Random(seed);
    this.sectorBytes = sectorBytes;
  }

  /** Opens a store of under 2 GiB, creating it durably if it is missing. */
  public synchronized PageStore open(String name) {
    SimulatedFile file = names.visible.get(name);
    if (file == null) {
      file = new SimulatedFile(sectorBytes);
      names.change(null, name, file);
      names.force(name::equals);
    }
    return new Store(name, file);
  }

  /** Opens a folder, or with an empty name the top one. Its force makes the names in it durable. */
  synchronized PageStore openFolder(String folder) {
    String prefix = folder.isEmpty() ? "" : folder + "/";
    return new Store(folder + "/", new SimulatedFile(sectorBytes)) {
      @Override
      public void force() throws IOException {
        synchronized (SimulatedDisk.this) {
          super.force();
          names.force(name -> name.startsWith(prefix) && name.indexOf('/', prefix.length()) < 0);
        }
      }
    };
  }

  synchronized SimulatedFile find(String name) throws NoSuchFileException {
    SimulatedFile file = names.visible.get(name);
    if (file == null) {
      throw new NoSuchFileException(name);
    }
    return file;
  }

  /** Creates a file, but not durably. */
  synchronized void create(String name) throws IOException {
    if (names.visible.containsKey(name)) {
      throw new FileAlreadyExistsException(name);
    }
    count("creation", name, 0, 0);
    names.change(null, name, new SimulatedFile(sectorBytes));
  }

  /** Gives a file another name, or with null none, but not durably. */
  synchronized void rename(String name, @Nullable String newName) throws IOException {
    SimulatedFile file = find(name);
    count(newName == null ? "removal" : "rename", name, 0, 0);
    names.change(name, newName, file);
  }

  /** Tells whether a name leads durably to the file that it leads to now, or to none. */
  synchronized boolean isDurable(String name) {
    return names.isDurable(name);
  }

  /** Counts an operation, and fails it if its turn has come. */
  synchronized void count(String kind, String name, long position, int length) throws Fault {
    operations++;
    fingerprint = ((fingerprint * 31 + kind.hashCode()) * 31 + name.hashCode()) * 31 + position;
    long nanos = Thread.currentThread() instanceof Actor actor ? actor.nanoTime() : 0;
    fingerprint = (fingerprint * 31 + length) * 31 + nanos;
    if (operations == failingOperation || (lasting && operations > failingOperation)) {
      throw new Fault("simulated failure of a " + kind + " of " + name);
    }
  }

  /**
   * Fails the nth operation from now, counting from 1, and if {@code lastingly} all later ones. A
   * failed write may be stored in part. A force that fails once forgets its writes, as Linux does.
   */
  public synchronized void failAt(long nth, boolean lastingly) {
    failingOperation = operations + nth;
    lasting = lastingly;
  }

  /** Tells whether the operation that {@link #failAt} named has been reached. */
  public synchronized boolean hasFailed() {
    return operations >= failingOperation;
  }

  /** Ends failures and keeps unforced writes, as when only the process dies. */
  public synchronized void heal() {
    failingOperation = NEVER;
  }

  /** Ends failures, and decides the fate of every unforced write. Stop the stores' users first. */
  public void cutPower() {
    cutPower(name -> 0);
  }

  /** Also zeroes some pages with unforced writes, in each file for whose name it is given a page size other than 0. */
  synchronized void cutPower(ToIntFunction<String> pageBytes) {
    heal();
    lostNames += names.cutPower(random);
    names.visible.forEach(
        (name, file) -> zeroedPages += file.cutPower(random, pageBytes.applyAsInt(name)));
  }

  /** Returns how many changes of names the power cuts have undone. */
  synchronized int lostNames() {
    return lostNames;
  }

  synchronized int zeroedPages() {
    return zeroedPages;
  }

  /** Returns a hash of the kind, store, position, length and simulated time of every operation so far, in order. */
  public synchronized long fingerprint() {
    return fingerprint;
  }

  private class Store implements PageStore {
    private final String name;
    private final SimulatedFile file;

    Store(String name, SimulatedFile file) {
      this.name = name;
      this.file = file;
    }

    @Override
    public long size() throws IOException {
      synchronized (SimulatedDisk.this) {
        count("size", name, 0, 0);
        return file.size();
      }
    }

    @Override
    public int read(ByteBuffer target, long position) throws IOException {
      synchronized (SimulatedDisk.this) {
        count("read", name, position, target.remaining());
        if (position >= file.size()) {
          return -1;
        }
        int length = (int) Math.min(target.remaining(), file.size() - position);
        if (length > 1 && random.nextInt(SHORT_ONE_IN) == 0) {
          length = 1 + random.nextInt(length);
        }
        file.read(target, (int) position, length);
        return length;
      }
    }

    @Override
    public int write(ByteBuffer source, long position) throws IOException {
      synchronized (SimulatedDisk.this) {
        int length = source.remaining();
        if (position + length >= Integer.MAX_VALUE) {
          throw new IOException(name + " is simulated, and ends at 2 GiB: position=" + position);
        }
        if (length > 1 && random.nextInt(SHORT_ONE_IN) == 0) {
          long stop = (position + random.nextInt(length)) / sectorBytes * sectorBytes + sectorBytes;
          length = (int) Math.min(length, stop - position);
        }
        if (operations < failingOperation || !lasting) {
          file.write(source, (int) position, length);
        }
        count("write", name, position, length);
        return length;
      }
    }

    @Override
    public void force() throws IOException {
      synchronized (SimulatedDisk.this) {
        if (operations + 1 == failingOperation && !lasting) {
          file.forgetWrites();
        }
        count("force", name, 0, 0);
        file.force();
      }
    }

    @Override
    public void truncate(long size) throws IOException {
      synchronized (SimulatedDisk.this) {
        count("truncate", name, size, 0);
        file.truncate((int) Math.min(size, Integer.MAX_VALUE));
      }
    }

    @Override
    public void delete() throws IOException {
      synchronized (SimulatedDisk.this) {
        count("delete", name, 0, 0);
        if (file.equals(names.visible.get(name))) {
          names.change(name, null, file);
          names.force(name::equals);
        }
      }
    }

    @Override
    public void close() {
      // The bytes belong to the disk, and closing a file forces nothing.
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
