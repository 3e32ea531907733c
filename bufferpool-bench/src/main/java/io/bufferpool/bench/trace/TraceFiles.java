package io.bufferpool.bench.trace;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Opens a trace by what its first bytes say, whatever its name. */
final class TraceFiles {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int MAX_DECODER_KIB = 1 << 20;

  /** The library knows more, but the marks of some are so short that text can have them. */
  private static final Set<String> COMPRESSIONS = Set.of(
      CompressorStreamFactory.GZIP,
      CompressorStreamFactory.XZ,
      CompressorStreamFactory.ZSTANDARD,
      CompressorStreamFactory.BZIP2);

  private TraceFiles() {}

  /** Returns the bytes of a plain or compressed stream. The result supports marks. */
  static InputStream decompress(InputStream raw) throws IOException {
    InputStream in = new BufferedInputStream(raw, BUFFER_BYTES);
    String kind;
    try {
      kind = CompressorStreamFactory.detect(in);
    } catch (CompressorException e) {
      return in; // The library says in this way that it is not compressed.
    }
    return COMPRESSIONS.contains(kind)
        ? new BufferedInputStream(
            new CompressorStreamFactory(true, MAX_DECODER_KIB)
                .createCompressorInputStream(kind, in),
            BUFFER_BYTES)
        : in;
  }

  /** Decodes UTF-8 or UTF-16. A byte-order mark is left in, as U+FEFF. UTF-16 without one has always been read too. */
  static Reader decode(InputStream in) throws IOException {
    in.mark(2);
    int start = in.read() << 8 | in.read();
    in.reset();
    if (start == 0xfffe || (start & 0xff) == 0) {
      return new InputStreamReader(in, StandardCharsets.UTF_16LE);
    }
    return new InputStreamReader(
        in,
        start == 0xfeff || start >> 8 == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_8);
  }
}
