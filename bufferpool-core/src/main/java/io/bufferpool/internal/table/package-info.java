/**
 * The page table, which translates page numbers to frames, and the latches in its entries.
 *
 * <p>An entry is two longs: a state word and the address of the page's frame. No other package sees
 * a bit of the word or an array of entries. They name a page by its number, and get its state as an
 * opaque long that {@link PageState} can answer questions about.
 *
 * <ul>
 *   <li>{@link Entries} knows where each entry lies, and moves entries when a file grows.
 *   <li>{@link PageTable} adds and removes pages, and keeps the evictor's usage.
 *   <li>{@link Latches} takes and releases holds, and waits for them.
 *   <li>{@link HitPath} does the commonest of those steps in a few instructions.
 * </ul>
 *
 * <p>Entries and reader slots are in {@code long[]}s, so that a model checker can explore them.
 */
@NullMarked
package io.bufferpool.internal.table;

import org.jspecify.annotations.NullMarked;
