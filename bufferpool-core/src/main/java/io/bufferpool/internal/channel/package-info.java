/** A {@code FileChannel} over a file's cached pages. */
@NullMarked
package io.bufferpool.internal.channel;

import org.jspecify.annotations.NullMarked;
