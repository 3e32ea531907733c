package io.bufferpool.internal.file;

import io.bufferpool.PoolExhaustedException;
import io.bufferpool.PoolTimeoutException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Leak detection: remembers where each present hold was taken, and adds that to timeouts. While it is told of none, it
 * adds nothing.
 */
public final class HoldTracker {
  private static final int MAX_NAMED = 8;

  private final Map<Object, Hold> byCursor = new ConcurrentHashMap<>();

  /** Its stack trace is the point of it. */
  private static final class Hold extends Exception {
    private static final long serialVersionUID = 1;

    final transient CachedFile file;
    final long page;

    Hold(CachedFile file, long page) {
      super("page " + page + " of " + file + " was taken by thread \""
          + Thread.currentThread().getName() + "\"");
      this.file = file;
      this.page = page;
    }

    String describe() {
      return Arrays.stream(getStackTrace())
          .filter(frame -> !frame.getClassName().startsWith("io.bufferpool.internal."))
          .findFirst()
          .map(frame -> getMessage() + " at " + frame)
          .orElse(toString());
    }
  }

  public void taken(Object cursor, CachedFile file, long page) {
    byCursor.put(cursor, new Hold(file, page));
  }

  public void released(Object cursor) {
    byCursor.remove(cursor);
  }

  /** Names the holders of one page. */
  PoolTimeoutException explain(PoolTimeoutException plain, CachedFile file, long page) {
    return explain(
        String.valueOf(plain.getMessage()),
        byCursor.values().stream().filter(hold -> hold.file.equals(file) && hold.page == page),
        PoolTimeoutException::new);
  }

  /** Names a few of all the holders. */
  PoolTimeoutException explainExhaustion(String message) {
    return explain(message, byCursor.values().stream(), PoolExhaustedException::new);
  }

  private static PoolTimeoutException explain(
      String message, Stream<Hold> holds, Function<String, PoolTimeoutException> make) {
    List<Hold> named = holds.limit(MAX_NAMED).toList();
    PoolTimeoutException exception = make.apply(message
        + named.stream().map(hold -> "\n  " + hold.describe()).collect(Collectors.joining()));
    named.forEach(exception::addSuppressed);
    return exception;
  }
}
