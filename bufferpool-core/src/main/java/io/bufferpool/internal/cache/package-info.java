/**
 * Which page has which frame: loading pages, finding frames for them, evicting, and migrating.
 *
 * <p>A load claims the page's entry, so that there is one. {@link FrameAllocator} then picks a partition and
 * takes a free frame, one that the partition's {@link Reclaimer} has made ready, or a victim's. {@link
 * PageLoader} reads into it: one page on the missing thread, or a run in the background for a {@link
 * ReadStream}. {@link Residents} puts pages into frames and takes them out, and keeps the descriptors, the
 * evictors and the counters in step with the page table.
 */
@NullMarked
package io.bufferpool.internal.cache;

import org.jspecify.annotations.NullMarked;
