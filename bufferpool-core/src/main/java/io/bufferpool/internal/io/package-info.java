/**
 * Transfers between frames and stores. Every read and write of a page goes through its file's {@link IoQueue}.
 *
 * <p>A transfer's beginning and its end are apart, and any thread may end one. The queue picks one of four
 * ways for each:
 *
 * <ul>
 *   <li>on the caller's thread, if the caller would only wait for it;
 *   <li>through the pool's io_uring, in {@link RingChannel} and {@link SharedRing};
 *   <li>through the store's own asynchronous methods;
 *   <li>on a thread of the pool's.
 * </ul>
 *
 * <p>Each file has its own depth. Threads, requests and buffers have bounds for the whole pool, and past one of those a
 * transfer runs on its caller's thread. So a store that stalls holds up only its own pages.
 */
@NullMarked
package io.bufferpool.internal.io;

import org.jspecify.annotations.NullMarked;
