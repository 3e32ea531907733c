package io.bufferpool.internal.io;

import io.bufferpool.PageStore;
import io.bufferpool.internal.memory.DirectBuffers;
import io.bufferpool.internal.memory.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries transfers out through the methods of a {@link PageStore}, and repeats short ones until they are whole. */
final class StoreChannel {
  private final PageStore store;
  private final StoredLength length;
  private final Frames frames;
  private final Staging staging;

  StoreChannel(PageStore store, StoredLength length, Frames frames, Staging staging) {
    this.length = length;
    this.store = store;
    this.frames = frames;
    this.staging = staging;
  }

  /** Makes a transfer on this thread. */
  void run(Transfer transfer) throws IOException {
    ByteBuffer bytes = open(transfer);
    try {
      while (bytes.hasRemaining()) {
        int before = bytes.position();
        long position = transfer.position + before;
        advance(
            transfer,
            bytes,
            before,
            transfer.isWrite() ? store.write(bytes, position) : store.read(bytes, position));
      }
      deliver(transfer, bytes);
    } finally {
      close(transfer);
    }
  }

  /** Begins a transfer in an asynchronous store. The callback is told of its end, with the failure or null. */
  void begin(Transfer transfer, Consumer<@Nullable Throwable> ended) {
    ByteBuffer bytes;
    try {
      bytes = open(transfer);
    } catch (IOException | RuntimeException | Error e) {
      ended.accept(e);
      return;
    }
    resume(transfer, bytes, null, 0, ended);
  }

  /** Takes the result of one step, if there was one, and starts further steps until one has to be waited for. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void resume(
      Transfer transfer,
      ByteBuffer bytes,
      @Nullable CompletableFuture<Integer> last,
      int lastBegan,
      Consumer<@Nullable Throwable> ended) {
    Throwable failure = null;
    try {
      if (last != null) {
        advance(transfer, bytes, lastBegan, last.join());
      }
      while (bytes.hasRemaining()) {
        int before = bytes.position();
        long position = transfer.position + before;
        CompletableFuture<Integer> step = transfer.isWrite()
            ? store.writeAsync(bytes, position)
            : store.readAsync(bytes, position);
        if (!step.isDone()) {
          step.whenComplete((count, error) -> resume(transfer, bytes, step, before, ended));
          return;
        }
        advance(transfer, bytes, before, step.join());
      }
      deliver(transfer, bytes);
    } catch (CompletionException e) {
      failure = Objects.requireNonNullElse(e.getCause(), e);
    } catch (Throwable e) {
      failure = e;
    }
    close(transfer);
    ended.accept(failure);
  }

  /** Returns the bytes that the store is to work on. A read goes straight into its frames if they are adjacent. */
  private ByteBuffer open(Transfer transfer) throws IOException {
    if (transfer.buffer == null && !areAdjacent(transfer)) {
      transfer.buffer = staging.tryTake(transfer.pages);
      if (transfer.buffer == null) {
        // It must not wait: it has a slot, and the write that has the buffer may be waiting for
        // that. Its pages are read again one by one, which needs no buffer.
        throw new IOException("No buffer is free for a read of several pages");
      }
    }
    ByteBuffer whole = transfer.buffer == null
        ? frames.view(transfer.frames[0], transfer.pages)
        : transfer.buffer.bytes();
    return whole.clear().limit(transfer.bytes);
  }

  /** Frames of different segments are never adjacent, since descriptors lie between. */
  private boolean areAdjacent(Transfer read) {
    for (int index = 1; index < read.pages; index++) {
      if (read.frames[index] != read.frames[index - 1] + frames.pageSize()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Checks what a store says that it has moved. What the pool has yet to write, past the store's end, reads as zeros.
   */
  private void advance(Transfer transfer, ByteBuffer bytes, int before, int count)
      throws IOException {
    int advanced = bytes.position() - before;
    if (count == -1 && advanced == 0 && !transfer.isWrite()) {
      if (transfer.position + before < transfer.storedBefore) {
        throw length.endedAt(transfer.position + before);
      }
      DirectBuffers.zero(bytes, bytes.position(), bytes.remaining());
      bytes.position(bytes.limit());
    } else if (count <= 0 || count != advanced) {
      throw new IOException("PageStore." + (transfer.isWrite() ? "write" : "read")
          + " must move at least one byte and advance the buffer by as many: returned=" + count
          + ", advanced=" + advanced + ", position=" + transfer.position);
    }
  }

  /** Gets a read's bytes into its frames. */
  private void deliver(Transfer transfer, ByteBuffer bytes) {
    if (!transfer.isWrite()) {
      DirectBuffers.zero(
          bytes.clear(), transfer.bytes, transfer.pages * frames.pageSize() - transfer.bytes);
      for (int index = 0; transfer.buffer != null && index < transfer.pages; index++) {
        frames.copyIn(transfer.frames[index], bytes, index * frames.pageSize());
      }
    }
  }

  private void close(Transfer transfer) {
    if (!transfer.isWrite() && transfer.buffer != null) {
      staging.giveBack(transfer.buffer);
      transfer.buffer = null;
    }
  }
}
