/** The H2 database with its files on a pool, through the public API alone. */
@NullMarked
package io.bufferpool.h2;

import org.jspecify.annotations.NullMarked;
