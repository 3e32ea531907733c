package io.bufferpool.bench.lucene;

import java.io.IOException;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopDocs;

/** The kinds of search. Each gives a digest of its results, so that two directories can be held to the same ones. */
enum Search {
  TERM(4000),
  PHRASE(200),
  SORTED(1000),
  STORED_FIELDS(1000),
  TERM_AND_FETCH(200);

  private static final int TOP = 10;
  private static final Sort BY_PRICE = new Sort(new SortField("price", SortField.Type.LONG));

  /** How many of them make a slice of some tens of milliseconds. */
  final int count;

  Search(int count) {
    this.count = count;
  }

  long run(IndexSearcher searcher, long seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    StoredFields stored = searcher.storedFields();
    long digest = 0;
    for (int done = 0; done < count; done++) {
      digest = 31 * digest
          + switch (this) {
            case TERM -> digest(searcher.search(term(random), TOP));
            case PHRASE ->
              digest(searcher.search(
                  new PhraseQuery(
                      "body", Corpus.word(random, 5, 2000), Corpus.word(random, 5, 2000)),
                  TOP));
            case SORTED -> digest(searcher.search(term(random), TOP, BY_PRICE));
            case STORED_FIELDS ->
              fetch(stored, random.nextInt(searcher.getIndexReader().maxDoc()));
            case TERM_AND_FETCH -> fetchAll(stored, searcher.search(term(random), TOP));
          };
    }
    return digest;
  }

  private static TermQuery term(SplittableRandom random) {
    return new TermQuery(new Term("body", Corpus.word(random, 100, 50_000)));
  }

  private static long fetch(StoredFields stored, int document) throws IOException {
    return stored.document(document).get("body").hashCode();
  }

  private static long fetchAll(StoredFields stored, TopDocs found) throws IOException {
    long digest = 0;
    for (ScoreDoc hit : found.scoreDocs) {
      digest = 31 * digest + fetch(stored, hit.doc);
    }
    return digest;
  }

  private static long digest(TopDocs found) {
    return Stream.of(found.scoreDocs)
        .mapToLong(hit -> hit.doc)
        .reduce(found.totalHits.value, (sum, doc) -> 31 * sum + doc);
  }
}
