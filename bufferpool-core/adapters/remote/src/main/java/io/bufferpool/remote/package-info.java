/** Stores that wrap a store whose bytes never change: a tier on a local disk, and decoded blocks. */
@NullMarked
package io.bufferpool.remote;

import org.jspecify.annotations.NullMarked;
