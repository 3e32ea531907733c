/**
 * Small parts that know nothing of pages: the clock, deadlines, the back-off, fair lines of waiting threads, and the
 * pool's threads with their jobs.
 */
@NullMarked
package io.bufferpool.internal.support;

import org.jspecify.annotations.NullMarked;
