/** Reads objects of S3 as stores. Start at {@link io.bufferpool.s3.S3Store}. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.bufferpool.s3 {
  requires transitive io.bufferpool.remote;
  requires transitive software.amazon.awssdk.services.s3;
  requires org.reactivestreams;
  requires software.amazon.awssdk.awscore;
  requires software.amazon.awssdk.core;
  requires software.amazon.awssdk.utils;
  requires static org.jspecify;

  exports io.bufferpool.s3;
}
