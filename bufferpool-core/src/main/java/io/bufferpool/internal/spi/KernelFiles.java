package io.bufferpool.internal.spi;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The small files of sysfs and procfs. One that cannot be read counts as empty, since kernels and
 * containers differ in which they show.
 *
 * @param root the folder that holds {@code sys} and {@code proc}
 */
public record KernelFiles(Path root) {
  public static final String NODES = "sys/devices/system/node/";

  /** Returns the folder of a node, with a final slash. */
  public static String node(int id) {
    return NODES + "node" + id + "/";
  }

  /** Opens a stream that, unlike a channel, an interrupt does not close. */
  public InputStream open(String file) throws IOException {
    return new FileInputStream(root.resolve(file).toFile());
  }

  public String text(String file) {
    try (InputStream in = open(file)) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1).strip();
    } catch (IOException e) {
      return "";
    }
  }

  /** Returns the number that a file holds, or 0. */
  public long number(String file) {
    String text = text(file);
    return text.isEmpty() ? 0 : Long.parseLong(text);
  }

  public List<String> names(String folder) {
    String[] names = root.resolve(folder).toFile().list();
    return names == null ? List.of() : List.of(names);
  }

  /** Returns the word after a key in the text of a file such as meminfo or memory.stat, or "". */
  public static String field(String text, String key) {
    Matcher match =
        Pattern.compile("(?m)(?:^| )" + Pattern.quote(key) + "[: ][ \t]*(\\S*)").matcher(text);
    return match.find() ? match.group(1) : "";
  }

  /** Returns a field that is a number, or 0. */
  public static long count(String text, String key) {
    String value = field(text, key);
    return value.isEmpty() ? 0 : Long.parseLong(value);
  }

  /** Returns a field that counts KiB, in bytes, or 0. */
  public static long bytes(String text, String key) {
    return count(text, key) << 10;
  }

  /** Parses a list such as {@code 0-3,8}. */
  public static BitSet ids(String list) {
    BitSet ids = new BitSet();
    for (String range : list.split(",", -1)) {
      if (!range.isEmpty()) {
        String[] ends = range.split("-", -1);
        ids.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
      }
    }
    return ids;
  }
}
