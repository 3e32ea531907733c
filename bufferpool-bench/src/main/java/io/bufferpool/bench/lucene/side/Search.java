package io.bufferpool.bench.lucene.side;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopDocs;

/** The kinds of search. Each gives a digest of its results, so that two directories can be held to the same ones. */
enum Search {
  TERM,
  PHRASE,
  SORTED,
  STORED_FIELDS,
  TERM_AND_FETCH,
  FACETS,
  DOC_VALUES;

  static final int TOP = 10;
  private static final Sort BY_PRICE = new Sort(new SortField("price", SortField.Type.LONG));

  long run(IndexSearcher searcher, int count, long seed) throws IOException {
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
            case FACETS -> countCategories(searcher, Corpus.word(random, 10, 1000));
            case DOC_VALUES -> sumPrices(searcher);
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

  /** Counts the categories of the documents that have a word, in each segment, as Lucene's facets do. */
  private static long countCategories(IndexSearcher searcher, String word) throws IOException {
    long digest = 0;
    for (LeafReaderContext leaf : searcher.getIndexReader().leaves()) {
      PostingsEnum matches = leaf.reader().postings(new Term("body", word), PostingsEnum.NONE);
      SortedSetDocValues categories = DocValues.getSortedSet(leaf.reader(), "category");
      int[] counts = new int[(int) categories.getValueCount()];
      while (matches != null && matches.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
        if (categories.advanceExact(matches.docID())) {
          for (int left = categories.docValueCount(); left > 0; left--) {
            counts[(int) categories.nextOrd()]++;
          }
        }
      }
      digest = 31 * digest + Arrays.hashCode(counts);
    }
    return digest;
  }

  private static long sumPrices(IndexSearcher searcher) throws IOException {
    long sum = 0;
    for (LeafReaderContext leaf : searcher.getIndexReader().leaves()) {
      sum += sum(DocValues.getNumeric(leaf.reader(), "price"));
    }
    return sum;
  }

  private static long sum(NumericDocValues values) throws IOException {
    long sum = 0;
    while (values.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
      sum += values.longValue();
    }
    return sum;
  }

  static long digest(TopDocs found) {
    return Stream.of(found.scoreDocs)
        .mapToLong(hit -> hit.doc)
        .reduce(found.scoreDocs.length, (sum, doc) -> 31 * sum + doc);
  }
}
