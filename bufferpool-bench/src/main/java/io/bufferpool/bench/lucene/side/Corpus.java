package io.bufferpool.bench.lucene.side;

import java.util.SplittableRandom;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedSetDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.util.BytesRef;

/** Made-up documents, whose words are as unevenly common as those of a language. */
final class Corpus {
  private static final int VOCABULARY = 50_000;
  private static final int WORDS_A_DOCUMENT = 80;
  private static final int CATEGORIES = 1000;

  private Corpus() {}

  static Document document(int id) {
    SplittableRandom random = new SplittableRandom(id);
    StringBuilder body = new StringBuilder();
    for (int word = 0; word < WORDS_A_DOCUMENT; word++) {
      body.append(word(random, 1, VOCABULARY)).append(' ');
    }
    Document document = new Document();
    document.add(new StringField("id", Integer.toString(id), Field.Store.YES));
    document.add(new TextField("body", body.toString(), Field.Store.YES));
    document.add(new NumericDocValuesField("price", random.nextInt(1_000_000)));
    document.add(
        new SortedSetDocValuesField("category", new BytesRef(word(random, 1, CATEGORIES))));
    return document;
  }

  /** Returns a word of a rank within a range, with a chance of one over its rank. */
  static String word(SplittableRandom random, int commonest, int rarest) {
    return "w" + (int) (commonest * Math.pow((double) rarest / commonest, random.nextDouble()));
  }
}
