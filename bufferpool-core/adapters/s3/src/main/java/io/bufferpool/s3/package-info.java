/** Objects of S3, and of servers that speak its protocol, as read-only stores. */
@NullMarked
package io.bufferpool.s3;

import org.jspecify.annotations.NullMarked;
