/** The code that uses Lucene. Each side of the comparison loads it anew, and it must link with Lucene 9.12 and 10. */
@NullMarked
package io.bufferpool.bench.lucene.side;

import org.jspecify.annotations.NullMarked;
