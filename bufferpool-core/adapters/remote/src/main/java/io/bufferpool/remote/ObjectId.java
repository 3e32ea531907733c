package io.bufferpool.remote;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;

/** The first 128 bits of a key's SHA-256. Only these reach the disk, so a key can be any text. */
record ObjectId(long high, long low) {
  static ObjectId of(String key) {
    // It hashes the chars themselves, since an encoder gives all unpaired surrogates the same
    // bytes.
    ByteBuffer chars =
        ByteBuffer.allocate(Objects.requireNonNull(key, "key").length() * Character.BYTES);
    chars.asCharBuffer().put(key);
    try {
      ByteBuffer digest =
          ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(chars.array()));
      return new ObjectId(digest.getLong(), digest.getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK must have SHA-256", e);
    }
  }
}
