/** Lucene with its files on a pool, through the public API alone. */
@NullMarked
package io.bufferpool.lucene;

import org.jspecify.annotations.NullMarked;
