/**
 * Building a pool, and opening, resizing and closing its files. {@link Pool} makes every part and hands each
 * the parts that it uses.
 */
@NullMarked
package io.bufferpool.internal.pool;

import org.jspecify.annotations.NullMarked;
