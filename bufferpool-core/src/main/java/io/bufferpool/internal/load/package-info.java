/**
 * Gets pages from stores into frames. {@link PageLoader} reads one page on a missing thread, or a run of pages for a
 * {@link ReadStream}, through which all reading ahead goes.
 */
@NullMarked
package io.bufferpool.internal.load;

import org.jspecify.annotations.NullMarked;
