/** The command that looks up keys through the pool, a disk tier and an object store. */
@NullMarked
package io.bufferpool.bench.remote;

import org.jspecify.annotations.NullMarked;
