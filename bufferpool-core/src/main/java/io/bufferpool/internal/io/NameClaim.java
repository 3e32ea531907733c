package io.bufferpool.internal.io;

import io.bufferpool.internal.support.Backoff;
import io.bufferpool.internal.support.Deadline;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The sole right, among this process's pools, to open, create, rename or unlink some names. Each of these
 * first finds out which file has a name and then acts on that file, so the name must not pass to another in
 * between. A claim takes all its names at once, and so two claims cannot deadlock.
 */
public final class NameClaim implements AutoCloseable {
  /** Guarded by itself. */
  private static final Set<Path> CLAIMED = new HashSet<>();

  private final List<Path> names;

  private NameClaim(List<Path> names) {
    this.names = names;
  }

  /** Waits for some names, each of which is a real path or comes from {@link #nameOf}. */
  public static NameClaim take(Deadline deadline, Path... names) throws IOException {
    NameClaim claim = new NameClaim(List.of(names));
    if (!Backoff.until(claim::tryTake, deadline)) {
      throw deadline.timeout(
          "another open, rename or delete of " + claim.names, "Find the call that is stuck");
    }
    return claim;
  }

  /** Returns a path in its real folder. The file need not exist, and a link is not followed. */
  public static Path nameOf(Path path) throws IOException {
    Path absolute = path.toAbsolutePath();
    Path folder = absolute.getParent();
    try {
      return folder == null ? absolute : folder.toRealPath().resolve(absolute.getFileName());
    } catch (NoSuchFileException e) {
      throw FileNames.noFolder(path);
    }
  }

  private boolean tryTake() {
    synchronized (CLAIMED) {
      boolean free = Collections.disjoint(CLAIMED, names);
      if (free) {
        CLAIMED.addAll(names);
      }
      return free;
    }
  }

  @Override
  public void close() {
    synchronized (CLAIMED) {
      names.forEach(CLAIMED::remove);
    }
  }
}
