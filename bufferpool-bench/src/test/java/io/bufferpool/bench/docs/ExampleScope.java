package io.bufferpool.bench.docs;

import io.bufferpool.BufferPool;
import io.bufferpool.PageCursor;
import io.bufferpool.PagedFile;
import io.bufferpool.WriteAheadLog;
import io.bufferpool.bench.remote.SimulatedS3;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import software.amazon.awssdk.services.s3.S3AsyncClient;

/** What an example may use without declaring it, and the program that runs one. */
public class ExampleScope {
  protected static BufferPool pool;
  protected static PagedFile file;
  protected static Log log = new Log();
  protected static S3AsyncClient s3 = new SimulatedS3(Duration.ZERO);

  /** The calls that the examples make of an engine's log. It counts records and stores none. */
  public static final class Log implements WriteAheadLog {
    private final AtomicLong current = new AtomicLong(1);
    private final AtomicLong durable = new AtomicLong();

    public long appendImage(PageCursor page) {
      return current.incrementAndGet();
    }

    public long appendImages(List<PageCursor> pages) {
      return current.incrementAndGet();
    }

    public long appendTruncation(long size) {
      return current.incrementAndGet();
    }

    public long appendPut(long page, int offset, long value) {
      return current.incrementAndGet();
    }

    @Override
    public long currentLsn() {
      return current.get();
    }

    @Override
    public long durableLsn() {
      return durable.get();
    }

    @Override
    public void flushTo(long lsn) {
      durable.accumulateAndGet(lsn, Math::max);
    }
  }

  protected static void runWorkload() throws IOException {
    for (long n = 0; n < file.pageCount(); n++) {
      file.read(n).close();
    }
  }

  /** Runs the compiled example; with the argument {@code true}, on a pool that has the log. */
  public static void main(String[] args) throws Exception {
    BufferPool.Builder settings = BufferPool.builder().frames(1024);
    if (Boolean.parseBoolean(args[0])) {
      settings.writeAheadLog(log);
    }
    try (BufferPool opened = settings.build();
        PagedFile table = opened.open(Path.of("scope.db"))) {
      pool = opened;
      file = table;
      for (int n = 0; n < 16; n++) {
        try (PageCursor page = file.allocate()) {
          page.setLsn(log.currentLsn());
        }
      }
      run(Class.forName(ExampleCompiler.CLASS));
    }
  }

  private static void run(Class<?> block) throws Exception {
    Object example = block.getConstructor().newInstance();
    for (Method method : block.getDeclaredMethods()) {
      callIfSupplied(example, method);
    }
    for (Class<?> nested : block.getDeclaredClasses()) {
      for (Method method : nested.getDeclaredMethods()) {
        if (method.getName().equals("main")) {
          callIfSupplied(null, method);
        }
      }
    }
  }

  private static void callIfSupplied(Object target, Method method) throws Exception {
    List<Object> arguments = new ArrayList<>();
    for (Class<?> type : method.getParameterTypes()) {
      arguments.add(type == String[].class ? new String[0] : variableOf(type));
    }
    if (!method.isSynthetic() && !arguments.contains(null)) {
      method.setAccessible(true);
      method.invoke(target, arguments.toArray());
    }
  }

  private static Object variableOf(Class<?> type) throws IllegalAccessException {
    for (Field field : ExampleScope.class.getDeclaredFields()) {
      if (type.isAssignableFrom(field.getType())) {
        return field.get(null);
      }
    }
    return null;
  }
}
