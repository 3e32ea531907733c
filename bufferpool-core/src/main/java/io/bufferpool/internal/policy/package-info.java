/**
 * The decisions, apart from what carries them out, so that they can be tested without a pool.
 *
 * <p>An evictor sees one partition as a ring of frames with four bits of usage each, and says which
 * frame to give up. The balancer and the eviction history say which partition should give a frame.
 * None of them knows of files, latches or I/O.
 */
@NullMarked
package io.bufferpool.internal.policy;

import org.jspecify.annotations.NullMarked;
