package io.bufferpool.bench.ycsb;

/**
 * What all runs of one command share.
 *
 * @param records how many are loaded
 * @param threads how many clients run
 * @param millis how long a run is measured for
 * @param commitEvery how many of its writes a client commits at once
 * @param redoBytes the bound on the log to redo, or 0 for no checkpoints
 */
record Plan(int records, int threads, int millis, int commitEvery, long redoBytes) {}
