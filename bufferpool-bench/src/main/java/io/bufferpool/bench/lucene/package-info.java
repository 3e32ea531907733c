/** Lucene on the pool, timed beside its own mapped directory. */
@NullMarked
package io.bufferpool.bench.lucene;

import org.jspecify.annotations.NullMarked;
