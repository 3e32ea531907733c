package io.bufferpool.internal.pool;

import io.bufferpool.PageStore;
import io.bufferpool.PagedFile;
import io.bufferpool.internal.copies.DoubleWrite;
import io.bufferpool.internal.file.CachedFile;
import io.bufferpool.internal.io.FileStore;
import io.bufferpool.internal.io.Registry;
import io.bufferpool.internal.io.SafeChannels;
import io.bufferpool.internal.support.Deadline;
import io.bufferpool.internal.support.Failures;
import io.bufferpool.internal.write.Flusher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Renames, unlinks and deletes files, whether or not they are open. All of them go through {@link #change}. */
final class Names {
  private final Function<@Nullable PageStore, @Nullable SharedFile> openFiles;
  private final Flusher flusher;
  private final @Nullable DoubleWrite doubleWrite;
  private final long timeoutNanos;

  private interface Step {
    void run(Path name, Registry.Claim claim) throws IOException;
  }

  /**
   * Makes one for a pool.
   *
   * @param openFiles gives the pool's file that has a store, if there is one
   */
  Names(
      Function<@Nullable PageStore, @Nullable SharedFile> openFiles,
      Flusher flusher,
      long timeoutNanos) {
    this.openFiles = openFiles;
    this.flusher = flusher;
    this.doubleWrite = flusher.writer().doubleWrite();
    this.timeoutNanos = timeoutNanos;
  }

  void unlink(Path path) throws IOException {
    Path name = Registry.nameOf(path);
    try (Registry.Claim claim = Registry.claim(new Deadline(timeoutNanos), name)) {
      change(name, null, claim, /* flushed= */ false);
    }
  }

  void rename(Path source, Path target) throws IOException {
    Path name = Registry.nameOf(source);
    Path newName = Registry.nameOf(target);
    try (Registry.Claim claim = Registry.claim(new Deadline(timeoutNanos), name, newName)) {
      // The system leaves two names of one file alone.
      if (!Registry.areOneFile(name, newName)) {
        change(name, newName, claim, /* flushed= */ false);
      }
    }
  }

  void rename(FileHandle handle, Path target) throws IOException {
    CachedFile file = handle.shared().file();
    Path newName = Registry.nameOf(target);
    boolean named =
        withName(handle, () -> handle.shared().nameOf(handle), newName, (name, claim) -> {
          flusher.flush(file);
          if (!(file.store() instanceof FileStore local) || !local.isNamed(name)) {
            throw new NoSuchFileException(
                name.toString(), null, "it was moved or deleted outside the pool");
          }
          if (!Files.exists(newName) || !newName.toRealPath().equals(name)) {
            Registry.checkNotOpen(newName);
            change(name, newName, claim, /* flushed= */ false);
          }
          SafeChannels.forceFolders(name, newName);
        });
    if (!named) {
      throw new UnsupportedOperationException(
          "Only a file that was opened by path can be renamed: " + file);
    }
  }

  /** A file that lives on under another name only loses this one. A name that is another's now is left alone. */
  void delete(FileHandle handle, PagedFile.@Nullable Logger logger) throws IOException {
    SharedFile shared = handle.shared();
    CachedFile file = shared.file();
    Object identity = shared.identity();
    Supplier<@Nullable Path> own = () -> {
      Path opened = shared.nameOf(handle);
      return opened == null && file.store() instanceof FileStore local ? local.realPath() : opened;
    };
    boolean named = withName(handle, own, null, (name, claim) -> {
      FileStore local = (FileStore) file.store();
      boolean livesOn = !file.isDeleted() && local.hasNameBesides(name);
      shared.delete(
          handle,
          livesOn,
          () -> shared.shrink(logger, () -> {
            if (local.isNamed(name)) {
              change(name, null, claim, /* flushed= */ true);
            }
            SafeChannels.forceFolders(name, null);
            if (!livesOn) {
              deleted(shared, identity);
            }
          }));
    });
    if (!named) {
      shared.delete(
          handle,
          /* livesOn= */ false,
          () -> shared.shrink(logger, () -> {
            file.store().delete();
            deleted(shared, identity);
          }));
    }
    if (file.isRepairable()) {
      flusher.closed();
    }
  }

  private void deleted(SharedFile shared, Object identity) throws IOException {
    shared.deleted(identity);
    if (doubleWrite != null) {
      doubleWrite.deleted(shared.file());
    }
  }

  /** Runs a step with a claim on a handle's name and on a new one. Returns false if it has no name. */
  private boolean withName(
      FileHandle handle, Supplier<@Nullable Path> own, @Nullable Path newName, Step step)
      throws IOException {
    Deadline deadline = new Deadline(timeoutNanos);
    while (true) {
      Path name = own.get();
      handle.checkOpen();
      if (name == null) {
        return false;
      }
      try (Registry.Claim claim =
          Registry.claim(deadline, name, newName == null ? name : newName)) {
        if (name.equals(own.get())) { // Another rename may have come first.
          step.run(name, claim);
          return true;
        }
      }
    }
  }

  /**
   * Gives a file another name, or with null none. Any file that had the new name loses it.
   *
   * @param flushed whether the file that loses a name is whole in its store, and will not be written again
   */
  private void change(Path name, @Nullable Path newName, Registry.Claim claim, boolean flushed)
      throws IOException {
    Path lost = newName == null ? name : newName;
    SharedFile moved = newName == null ? null : ownOrIdle(name, claim);
    SharedFile loser = ownOrIdle(lost, claim);
    boolean livesOn = (loser != null || doubleWrite != null) && Registry.hasOtherNames(lost);
    if (livesOn && !flushed && doubleWrite != null) {
      doubleWrite.checkMayLose(lost);
    }
    if (Stream.of(moved, loser).anyMatch(each -> each != null && each.file().isLogged())) {
      flusher.writer().gate().passAll(); // Its record in the log, like any other, goes first.
    }
    Object identity = loser == null ? lost : loser.identity();
    Failures.Step act = () -> {
      Registry.move(name, newName);
      if (moved != null && newName != null) {
        moved.renamed(name, newName);
      }
      if (loser != null && !livesOn && !flushed) {
        loser.deleted(identity);
      }
    };
    if (doubleWrite == null) {
      act.run();
    } else {
      doubleWrite.move(name, newName, act);
    }
  }

  /** Returns the pool's file that has a name. If it has none, nobody else may be writing that file. */
  private @Nullable SharedFile ownOrIdle(Path name, Registry.Claim claim) throws IOException {
    SharedFile own = openFiles.apply(Registry.storeAt(name));
    if (own == null) {
      Registry.checkNoWriter(name, claim, new Deadline(timeoutNanos));
    }
    return own;
  }
}
