package io.bufferpool.internal.copies;

import io.bufferpool.internal.copies.CopyFile.Change;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The files that have copies or are open, by name. Guarded by the lock of {@link DoubleWrite}. */
final class Catalog {
  private final Map<String, ProtectedFile> files = new TreeMap<>();

  /** Returns the name of a store that has no path. Version 1 of the format names local files in this way too. */
  static String hashOf(String name) {
    try {
      return hashed(
          MessageDigest.getInstance("SHA-256").digest(name.getBytes(StandardCharsets.UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JDK has SHA-256", e);
    }
  }

  static String hashed(byte[] hash) {
    return "#" + HexFormat.of().formatHex(hash, 0, 16);
  }

  static boolean isPath(String name) {
    return !name.isEmpty() && !name.startsWith("#");
  }

  @Nullable
  ProtectedFile get(String name) {
    return files.get(name);
  }

  ProtectedFile obtain(String name) {
    return files.computeIfAbsent(name, ProtectedFile::new);
  }

  /** Returns the paths of the files that are not open. */
  List<String> closedPaths() {
    return files.keySet().stream()
        .filter(name -> isPath(name) && obtain(name).settler == null)
        .toList();
  }

  void apply(Change change) {
    if (change.newName().isEmpty()) {
      ProtectedFile file = files.get(change.name());
      if (file != null) {
        file.copies.keySet().removeIf(page -> page >= change.firstPage());
        forgetIfUnused(file);
      }
      return;
    } else if (change.newName().equals(change.name())) {
      return;
    }
    unname(change.newName());
    ProtectedFile file = files.remove(change.name());
    if (file != null) {
      file.name = change.newName();
      files.put(change.newName(), file);
    }
  }

  /** Takes a name from the file that has it, which then has no copies and gets none. */
  void unname(String name) {
    ProtectedFile file = files.remove(name);
    if (file != null) {
      file.name = null;
      file.copies.clear();
    }
  }

  void forgetIfUnused(ProtectedFile file) {
    if (file.name != null && file.settler == null && file.copies.isEmpty()) {
      unname(file.name);
    }
  }
}
