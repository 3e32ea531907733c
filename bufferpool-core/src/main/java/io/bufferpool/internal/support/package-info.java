/**
 * Small parts that know nothing of pages: deadlines, the back-off, fair lines of waiting threads, and
 * the making of threads.
 */
@NullMarked
package io.bufferpool.internal.support;

import org.jspecify.annotations.NullMarked;
