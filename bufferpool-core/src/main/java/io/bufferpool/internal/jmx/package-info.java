/** The JMX beans of a pool and its groups. They use only the public API. */
@NullMarked
package io.bufferpool.internal.jmx;

import org.jspecify.annotations.NullMarked;
