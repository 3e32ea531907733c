/** Learning which node uses which page, and moving pages to their users. */
@NullMarked
package io.bufferpool.internal.migrate;

import org.jspecify.annotations.NullMarked;
