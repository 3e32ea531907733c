/**
 * Getting dirty pages to their stores. {@link PageWriter} makes every write. It is called by a {@link Flusher} for
 * flushes and checkpoints, and by each file's {@link WriteBehind} for victims and the dirty limit.
 */
@NullMarked
package io.bufferpool.internal.write;

import org.jspecify.annotations.NullMarked;
