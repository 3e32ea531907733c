/**
 * Cursors, and the protocol that gets one onto a page.
 *
 * <p>{@link Cursor} is all of a hit: it asks the table's hit path, checks bounds, and touches the frame.
 * Whatever that cannot do at once goes to {@link SlowPath}, which has the whole protocol and keeps no
 * state of its own. Tracing, leak detection and the test mode see accesses through the one {@link
 * Observer}, and shut the hit path while they are on.
 */
@NullMarked
package io.bufferpool.internal.cursor;

import org.jspecify.annotations.NullMarked;
