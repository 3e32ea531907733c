/** Names the adapter, and the parts of the SDK that building a client needs. The server is the JDK's. */
module consumer {
  requires io.bufferpool.s3;
  requires jdk.httpserver;
  requires software.amazon.awssdk.auth;
  requires software.amazon.awssdk.regions;
}
