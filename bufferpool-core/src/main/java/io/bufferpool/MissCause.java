package io.bufferpool;

/** Why a page was not cached when it was wanted, as told by how it last left the pool. */
public enum MissCause {
  /** It has not been cached since its file was opened, or it was dropped on request. */
  FIRST_TOUCH,
  /** A ring reused its frame. */
  RING,
  /** Its group was at its maximum. */
  GROUP_MAXIMUM,
  /** Its frame was needed for another page. */
  POOL_SIZE
}
