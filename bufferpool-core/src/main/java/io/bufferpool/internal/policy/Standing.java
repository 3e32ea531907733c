package io.bufferpool.internal.policy;

/** A usage that the pool gives a page for reasons of its own, in terms that every evictor knows. */
public enum Standing {
  /** To go when the hand next comes. */
  DOOMED,
  /** Chosen as a victim, and on its way to its store. */
  LEAVING,
  /** Loaded ahead for a reader who is on the way. Other pages make room for it. */
  AWAITED,
  /** Loaded ahead, with nobody known to want it. */
  UNPROVEN,
  /** Loaded because the user said that it matters. */
  FAVOURED
}
