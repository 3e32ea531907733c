package io.bufferpool.bench.lucene;

/** The rows of the comparison, in the order in which they run. */
public enum Work {
  INDEXING(1),
  TERM(4000),
  PHRASE(200),
  SORTED(1000),
  STORED_FIELDS(1000),
  TERM_AND_FETCH(200),
  FACETS(200),
  DOC_VALUES(20),
  REFRESH(50),
  NEAREST(100),
  VECTOR_MERGE(1),
  SMALL_INDEXES(20);

  /** The documents are indexed in so many slices. */
  static final int INDEXING_SLICES = 20;

  private final int operations;

  Work(int operations) {
    this.operations = operations;
  }

  /** Returns how many operations make one timed slice. */
  public int operations(int documents) {
    return this == INDEXING ? documents / INDEXING_SLICES : operations;
  }

  boolean writes() {
    return this == INDEXING || this == REFRESH || this == VECTOR_MERGE || this == SMALL_INDEXES;
  }

  int warmUpSlices(int rounds) {
    return switch (this) {
      case INDEXING, VECTOR_MERGE -> 2;
      case REFRESH -> 2 * rounds;
      default -> rounds;
    };
  }

  int timedSlices(int rounds) {
    return switch (this) {
      case INDEXING -> INDEXING_SLICES - warmUpSlices(rounds);
      case VECTOR_MERGE -> (rounds + 2) / 3;
      default -> rounds;
    };
  }
}
