/** An embeddable, NUMA-aware buffer pool. Start at {@link io.bufferpool.BufferPool}. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.bufferpool.core {
  requires transitive HdrHistogram;
  requires java.management;
  requires jdk.jfr;
  requires jdk.unsupported; // For direct I/O, and for raw access before JDK 22.
  requires static org.jspecify;

  exports io.bufferpool;
  exports io.bufferpool.internal.spi to
      io.bufferpool.numa;

  uses io.bufferpool.internal.spi.PlatformProvider;
}
