package io.bufferpool.remote;

import io.bufferpool.PageStore;
import java.io.EOFException;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Presents the decoded bytes of a store's blocks as a file. A pool then caches those, so that a hit decodes nothing.
 *
 * <p>A read fetches the blocks that it touches in one request, if they lie close together and in order. A block that
 * fails to decode, or decodes to another size, fails only the reads that touch it. This store is asynchronous if the
 * encoded one is, and then decodes on the thread that ends the request.
 */
public final class DecodedStore extends ReadOnlyStore {
  /** One request passes over at most so many bytes between two blocks. */
  private static final int LARGEST_GAP = 64 << 10;

  private static final int LARGEST_ALIGNMENT = 1 << 30;
  private static final byte[] ZEROS = new byte[4096];

  private final PageStore encoded;
  private final BlockDecoder decoder;
  private final List<Block> blocks;

  /** Where each block begins among the decoded bytes, and then where they end. */
  private final long[] starts;

  private final Meter decodes = new Meter();
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * The last block of which a read took only a part, since the next page is likely to need the rest. The collector
   * may take it. The read in readRemembered pairs with the write in decodeSpan.
   */
  private volatile SoftReference<@Nullable Decoded> remembered = new SoftReference<>(null);

  /**
   * Where a block is stored, and its lengths.
   *
   * @param position where it begins in the encoded store
   * @param encodedBytes its length there
   * @param decodedBytes its length once it is decoded
   */
  public record Block(long position, int encodedBytes, int decodedBytes) {
    /**
     * Checks the numbers.
     *
     * @throws IllegalArgumentException if the position is negative, or a length is not positive
     */
    public Block {
      if (position < 0 || encodedBytes <= 0 || decodedBytes <= 0 || position + encodedBytes < 0) {
        throw new IllegalArgumentException(
            "A block needs a position in a file and positive lengths: position=" + position
                + ", encodedBytes=" + encodedBytes + ", decodedBytes=" + decodedBytes);
      }
    }

    long end() {
      return position + encodedBytes;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // These are never compared.
  private record Decoded(int block, byte[] bytes) {}

  /** The blocks that one request fetches, and the buffer for it. */
  private record Span(int first, int last, long position, ByteBuffer bytes) {}

  private DecodedStore(PageStore encoded, List<Block> blocks, BlockDecoder decoder, int alignment) {
    this.encoded = encoded;
    this.decoder = decoder;
    this.blocks = blocks;
    starts = new long[blocks.size() + 1];
    for (int i = 0; i < blocks.size(); i++) {
      long end = starts[i] + blocks.get(i).decodedBytes();
      starts[i + 1] = i + 1 == blocks.size() ? end : (end + alignment - 1) / alignment * alignment;
    }
  }

  /**
   * Makes a store in which the decoded blocks follow each other in the list's order, with nothing between them.
   * Closing it closes the encoded store. If this method throws, that store stays the caller's to close.
   *
   * @throws IOException if the encoded store cannot tell its size, or ends before one of the blocks does
   */
  public static DecodedStore open(PageStore encoded, List<Block> blocks, BlockDecoder decoder)
      throws IOException {
    return open(encoded, blocks, decoder, 1);
  }

  /**
   * As {@link #open(PageStore, List, BlockDecoder)}, but each block begins at a multiple of an alignment, with zeros
   * before it. With the pool's page size no two blocks share a page. A miss then decodes only the block that is
   * wanted, and a damaged block does not fail its neighbours' pages.
   *
   * @throws IllegalArgumentException unless the alignment is from 1 to 1 GiB
   */
  public static DecodedStore open(
      PageStore encoded, List<Block> blocks, BlockDecoder decoder, int alignment)
      throws IOException {
    Objects.requireNonNull(decoder, "decoder");
    if (alignment < 1 || alignment > LARGEST_ALIGNMENT) {
      throw new IllegalArgumentException(
          "An alignment is from 1 byte to 1 GiB: alignment=" + alignment);
    }
    List<Block> copy = List.copyOf(blocks);
    long size = encoded.size();
    for (Block block : copy) {
      if (block.end() > size) {
        throw new EOFException(block + " passes the end of " + encoded + ": size=" + size);
      }
    }
    return new DecodedStore(encoded, copy, decoder, alignment);
  }

  /**
   * Returns where a block begins in this store.
   *
   * @throws IndexOutOfBoundsException if the list had no such block
   */
  public long positionOf(int block) {
    return starts[Objects.checkIndex(block, blocks.size())];
  }

  /** Returns the totals of the decoder's calls. The bytes are decoded ones. */
  public ReadStats stats() {
    return decodes.snapshot();
  }

  @Override
  public long size() {
    return starts[blocks.size()];
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    OptionalInt ready = readRemembered(target, position);
    if (ready.isPresent()) {
      return ready.getAsInt();
    }
    Span span = spanOf(position, target.remaining());
    Reads.fully(encoded, span.bytes(), span.position());
    return decodeSpan(span, target, position);
  }

  @Override
  public boolean isAsynchronous() {
    return encoded.isAsynchronous();
  }

  @Override
  public CompletableFuture<Integer> readAsync(ByteBuffer target, long position) {
    try {
      OptionalInt ready = readRemembered(target, position);
      if (ready.isPresent()) {
        return CompletableFuture.completedFuture(ready.getAsInt());
      }
      Span span = spanOf(position, target.remaining());
      return Reads.fullyAsync(encoded, span.bytes(), span.position()).thenApply(unused -> {
        try {
          return decodeSpan(span, target, position);
        } catch (IOException e) {
          throw new CompletionException(e);
        }
      });
    } catch (IOException | RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Gives the result of a read that needs no request, which is one at the end or in the remembered block. */
  private OptionalInt readRemembered(ByteBuffer target, long position) throws IOException {
    Reads.checkArguments(target, position);
    if (closed.get()) {
      throw new ClosedChannelException();
    }
    if (position >= size() || !target.hasRemaining()) {
      return OptionalInt.of(position >= size() ? -1 : 0);
    }
    Decoded last = remembered.get();
    return last != null && last.block() == blockAt(position)
        ? OptionalInt.of(copy(last, target, position))
        : OptionalInt.empty();
  }

  private int blockAt(long position) {
    int found = Arrays.binarySearch(starts, position);
    return found >= 0 ? found : -found - 2;
  }

  private Span spanOf(long position, int length) {
    int first = blockAt(position);
    long from = blocks.get(first).position();
    int last = first;
    while (last + 1 < blocks.size() && starts[last + 1] - position < length) {
      Block next = blocks.get(last + 1);
      long gap = next.position() - blocks.get(last).end();
      if (gap < 0 || gap > LARGEST_GAP || next.end() - from > Reads.LARGEST) {
        break;
      }
      last++;
    }
    return new Span(
        first, last, from, ByteBuffer.allocate((int) (blocks.get(last).end() - from)));
  }

  /** Stops short at a bad block, unless that is the first. The caller's next read then meets the failure. */
  private int decodeSpan(Span span, ByteBuffer target, long position) throws IOException {
    int done = 0;
    for (int block = span.first(); block <= span.last(); block++) {
      Decoded decoded;
      try {
        decoded = decode(span, block);
      } catch (IOException e) {
        if (done == 0) {
          throw e;
        }
        break;
      }
      int count = copy(decoded, target, position + done);
      if (count < decoded.bytes().length) {
        remembered = new SoftReference<>(decoded);
      }
      done += count;
    }
    return done;
  }

  private Decoded decode(Span span, int index) throws IOException {
    Block block = blocks.get(index);
    int offset = (int) (block.position() - span.position());
    byte[] input = new byte[block.encodedBytes()];
    span.bytes().get(offset, input);
    long start = System.nanoTime();
    try {
      byte[] output = Objects.requireNonNull(
          decoder.decode(index, input, block.decodedBytes()), "the decoder's result");
      if (output.length != block.decodedBytes()) {
        throw new IOException(
            "It decodes to " + output.length + " bytes, and not " + block.decodedBytes());
      }
      decodes.succeeded(start, output.length);
      return new Decoded(index, output);
    } catch (IOException | RuntimeException e) {
      decodes.failed(start);
      throw new IOException(
          "Cannot decode block " + index + " at byte " + block.position() + " of " + encoded + ": "
              + e,
          e);
    }
  }

  /** Copies from a block and from the zeros that follow it, and returns the count. */
  private int copy(Decoded decoded, ByteBuffer target, long position) {
    long offset = position - starts[decoded.block()];
    int count = (int) Math.min(target.remaining(), starts[decoded.block() + 1] - position);
    int real = (int) Math.max(0, Math.min(count, decoded.bytes().length - offset));
    if (real > 0) {
      target.put(decoded.bytes(), (int) offset, real);
    }
    for (int left = count - real; left > 0; left -= ZEROS.length) {
      target.put(ZEROS, 0, Math.min(left, ZEROS.length));
    }
    return count;
  }

  @Override
  public void poll() {
    encoded.poll();
  }

  @Override
  public void close() throws IOException {
    if (!closed.getAndSet(true)) {
      remembered.clear();
      encoded.close();
    }
  }

  @Override
  public String toString() {
    return "decoded " + encoded;
  }
}
