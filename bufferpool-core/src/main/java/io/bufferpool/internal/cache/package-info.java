/** Placement: which partition gives a missing page its frame, and how a frame is taken from its page. */
@NullMarked
package io.bufferpool.internal.cache;

import org.jspecify.annotations.NullMarked;
