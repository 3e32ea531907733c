/**
 * Transfers: the page store over a local file, whole reads and writes over any store, and the aligned
 * buffers that pages pass through.
 */
@NullMarked
package io.bufferpool.internal.io;

import org.jspecify.annotations.NullMarked;
