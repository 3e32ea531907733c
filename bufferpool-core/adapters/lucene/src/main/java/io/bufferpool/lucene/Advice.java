package io.bufferpool.lucene;

import io.bufferpool.Ring;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.lucene.store.IOContext;

/**
 * What an {@link IOContext} says of a file's use. That type is a class in Lucene 9, a record in 10.0 and an interface
 * from 10.3, so it is read by reflection.
 *
 * @param merge whether a merge opens the file
 * @param ring whether the file is merged or read once
 * @param preload whether all of it is wanted soon
 */
record Advice(boolean merge, Ring ring, boolean preload) {
  private static final List<Member> PROPERTIES = Stream.<Member>concat(
          Stream.of(IOContext.class.getFields()),
          Stream.of(IOContext.class.getMethods()).filter(method -> method.getParameterCount() == 0))
      .filter(member ->
          Set.of("context", "readOnce", "load", "readAdvice", "hints").contains(member.getName()))
      .toList();

  static Advice of(IOContext context) {
    Set<String> words = new HashSet<>();
    for (Member property : PROPERTIES) {
      try {
        Object value = property instanceof Field field
            ? field.get(context)
            : ((Method) property).invoke(context);
        if (value instanceof Set<?> hints) {
          hints.forEach(hint -> {
            words.add(hint.toString());
            words.add(hint.getClass().getSimpleName());
          });
        } else {
          words.add(Boolean.TRUE.equals(value) ? property.getName() : String.valueOf(value));
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(
            "This version of Lucene hides IOContext." + property.getName(), e);
      }
    }
    if (words.contains("FLUSH")) {
      words.remove(
          "SEQUENTIAL"); // Lucene 10.0 to 10.2 say this of every flush, whose files are about to be
      // searched.
    }
    return new Advice(
        hasAny(words, "MERGE"),
        hasAny(words, "MERGE", "readOnce", "SEQUENTIAL", "ReadOnceHint") ? Ring.ALWAYS : Ring.NEVER,
        hasAny(words, "load", "RANDOM_PRELOAD", "PreloadHint"));
  }

  private static boolean hasAny(Set<String> words, String... wanted) {
    return !Collections.disjoint(words, List.of(wanted));
  }
}
