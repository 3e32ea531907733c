/**
 * Which page has which frame: loading pages, finding frames for them, evicting, and migrating.
 *
 * <p>A miss claims the page's entry, so that there is one load. {@link FrameAllocator} then picks a
 * partition and takes a free frame or a victim's. {@link Residents} puts pages into frames and takes them
 * out, and keeps the descriptors, the evictors and the counters in step with the page table.
 */
@NullMarked
package io.bufferpool.internal.cache;

import org.jspecify.annotations.NullMarked;
