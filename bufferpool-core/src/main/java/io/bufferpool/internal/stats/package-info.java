/**
 * Counters and histograms, the snapshots that the API gives of them, and Flight Recorder events.
 */
@NullMarked
package io.bufferpool.internal.stats;

import org.jspecify.annotations.NullMarked;
