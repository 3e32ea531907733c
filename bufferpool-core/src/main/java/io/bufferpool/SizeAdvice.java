package io.bufferpool;

/**
 * What a pool of another size would have done with the same accesses, by an estimate from a sample.
 *
 * @param capacityBytes the other size
 * @param hitRatio the share of accesses that would have hit, from 0 to 1
 */
public record SizeAdvice(long capacityBytes, double hitRatio) {}
