package io.bufferpool.s3;

import io.bufferpool.FileChangedException;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** One state of an object, which an ETag or a version names. It makes the requests for it, and judges the replies. */
record PinnedObject(
    String bucket,
    String key,
    @Nullable String eTag,
    @Nullable String versionId,
    long size) {
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(\\d{1,18}|\\*)");

  PinnedObject {
    if (size < 0) {
      throw new IllegalArgumentException("An object's size must not be negative: size=" + size);
    }
  }

  /** Servers and manifests differ in whether they keep an ETag's quotes. */
  static String quoted(String eTag) {
    return eTag.endsWith("\"") ? eTag : '"' + eTag + '"';
  }

  GetObjectRequest request(long position, int length) {
    return GetObjectRequest.builder()
        .bucket(bucket)
        .key(key)
        .ifMatch(eTag)
        .versionId(versionId)
        .range("bytes=" + position + "-" + (position + length - 1))
        .build();
  }

  /** Returns how many bytes a reply brings. It checks the pin again, in case the server has ignored it. */
  int lengthOf(GetObjectResponse reply, long position, int length) throws IOException {
    if (eTag != null && reply.eTag() != null && !eTag.equals(quoted(reply.eTag()))) {
      throw changed("its ETag is now " + reply.eTag());
    }
    if (versionId != null && reply.versionId() != null && !versionId.equals(reply.versionId())) {
      throw changed("the server sent version " + reply.versionId());
    }
    if (reply.contentRange() == null && length == size) {
      return length;
    }
    Matcher range = CONTENT_RANGE.matcher(String.valueOf(reply.contentRange()));
    if (range.matches()) {
      if (!range.group(3).equals("*") && Long.parseLong(range.group(3)) != size) {
        throw changed("its size is " + range.group(3) + ", and not " + size);
      }
      long count = Long.parseLong(range.group(2)) - position + 1;
      if (Long.parseLong(range.group(1)) == position && count > 0 && count <= length) {
        return (int) count;
      }
    }
    throw new IOException(
        "The server did not send the range that was asked of " + this + ": position=" + position
            + ", length=" + length + ", Content-Range=" + reply.contentRange());
  }

  FileChangedException changed(String evidence) {
    return new FileChangedException(this + " was replaced or deleted: " + evidence);
  }

  String cacheKey() {
    return (eTag == null ? "version=" + versionId : "eTag=" + eTag) + " " + this;
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + key;
  }
}
