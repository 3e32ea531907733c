/** Saving which pages are resident, and loading them again in a later process. */
@NullMarked
package io.bufferpool.internal.restart;

import org.jspecify.annotations.NullMarked;
