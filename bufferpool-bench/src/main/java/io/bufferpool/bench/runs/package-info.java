/** An example to copy: sorted runs with compressed blocks and filters, read through a pool. */
@NullMarked
package io.bufferpool.bench.runs;

import org.jspecify.annotations.NullMarked;
