/** Estimating the hit ratios that a pool would have at other sizes. */
@NullMarked
package io.bufferpool.internal.advice;

import org.jspecify.annotations.NullMarked;
