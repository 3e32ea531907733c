/**
 * The public API. A {@link io.bufferpool.BufferPool} caches the pages of {@link io.bufferpool.PagedFile}s, which are
 * read and changed through {@link io.bufferpool.PageCursor}s.
 */
@NullMarked
package io.bufferpool;

import org.jspecify.annotations.NullMarked;
