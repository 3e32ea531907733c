package io.bufferpool.internal.support;

/** Scrambles numbers for the ghost tables and for sampling. The hit path uses none of it. */
public final class Hashing {
  private Hashing() {}

  /** Returns a value in which every bit depends on every bit of the argument, one to one. */
  public static long mix(long value) {
    long bits = value * 0x9E37_79B9_7F4A_7C15L;
    bits = (bits ^ (bits >>> 32)) * 0xD6E8_FEB8_6659_FD93L;
    bits = (bits ^ (bits >>> 32)) * 0xD6E8_FEB8_6659_FD93L;
    return bits ^ (bits >>> 32);
  }
}
