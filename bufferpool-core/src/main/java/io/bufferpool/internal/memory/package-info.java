/**
 * Off-heap memory: how a pool is cut into partitions and segments, the frames and descriptors in them, and
 * which of them lie near a thread.
 *
 * <p>A frame is known everywhere by its address. {@link Memory} is the only class that uses one as a raw
 * pointer, for cursors and for a page's stored LSN. All other code goes through buffers, which check their bounds.
 */
@NullMarked
package io.bufferpool.internal.memory;

import org.jspecify.annotations.NullMarked;
