package io.bufferpool.remote;

import java.io.IOException;

/** Turns a stored block into the bytes that readers want, as by decompressing or decrypting it. */
@FunctionalInterface
public interface BlockDecoder {
  /**
   * Decodes one block. It is called from any thread, concurrently, and must not call the pool. It should check the
   * block's checksum, if the format has one.
   *
   * @param block the block's index in the list that the store was given
   * @param encoded the stored bytes, in an array that the decoder may change or return
   * @param decodedBytes the length that the result must have
   * @return the decoded bytes, in an array that the decoder does not use again
   * @throws IOException if the block is damaged; an unchecked exception is taken to mean the same
   */
  byte[] decode(int block, byte[] encoded, int decodedBytes) throws IOException;
}
