/** Copying an open file to another store. */
@NullMarked
package io.bufferpool.internal.backup;

import org.jspecify.annotations.NullMarked;
