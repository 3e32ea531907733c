/**
 * The double-write file, which has a durable copy of each page before that page is written in place. Other packages
 * know only {@link DoubleWrite} and its {@link Copy}s.
 */
@NullMarked
package io.bufferpool.internal.copies;

import org.jspecify.annotations.NullMarked;
