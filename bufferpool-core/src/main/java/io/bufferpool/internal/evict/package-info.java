/**
 * Which page has which frame, and how a frame is freed for another.
 *
 * <p>{@link FrameAllocator} picks a partition, and takes a free frame or has a {@link FrameSearch} find one. Every page
 * that is evicted leaves through {@link EvictionLoop}, to which partitions, groups, rings and shrinking only supply
 * candidates. {@link Residents} puts pages into frames and takes them out, and keeps the descriptors, the evictors and
 * the counters in step with the page table.
 */
@NullMarked
package io.bufferpool.internal.evict;

import org.jspecify.annotations.NullMarked;
