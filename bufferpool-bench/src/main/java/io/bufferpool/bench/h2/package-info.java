/** The name that the H2 adapter had before it became an artifact of its own. */
@NullMarked
package io.bufferpool.bench.h2;

import org.jspecify.annotations.NullMarked;
