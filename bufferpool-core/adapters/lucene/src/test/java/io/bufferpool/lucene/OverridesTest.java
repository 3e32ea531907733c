package io.bufferpool.lucene;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.RandomAccessInput;
import org.apache.lucene.util.Version;
import org.junit.jupiter.api.Test;

/** The adapter is compiled against Lucene 9, so the compiler cannot check the methods that only Lucene 10 has. */
class OverridesTest {
  /** The minor version of Lucene 10 that brought each method. */
  private static final Map<String, Integer> SINCE = Map.of(
      "prefetch(long, long)", 0,
      "readBytes(long, byte[], int, int)", 0,
      "isLoaded()", 1,
      "slice(String, long, long, IOContext)", 3,
      "updateIOContext(IOContext)", 3);

  @Test
  void everyPublicMethodOfAnInputOverridesOneOfThisLucene() {
    List<String> tooNew = SINCE.keySet().stream()
        .filter(method -> Version.LATEST.major < 10 || Version.LATEST.minor < SINCE.get(method))
        .sorted()
        .toList();
    List<String> notOverriding = Stream.of(PooledInput.class.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()) && !method.isBridge())
        .filter(method -> !overrides(method))
        .map(OverridesTest::signature)
        .sorted()
        .toList();
    assertEquals(tooNew, notOverriding);
  }

  /** The JVM also compares the return types, so a method with a narrower one overrides through its bridge. */
  private static boolean overrides(Method method) {
    return Stream.of(IndexInput.class, RandomAccessInput.class)
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(theirs -> signature(theirs).equals(signature(method)))
        .anyMatch(theirs -> Stream.of(PooledInput.class.getDeclaredMethods())
            .anyMatch(ours -> signature(ours).equals(signature(method))
                && ours.getReturnType() == theirs.getReturnType()));
  }

  private static String signature(Method method) {
    List<String> types =
        Arrays.stream(method.getParameterTypes()).map(Class::getSimpleName).toList();
    return method.getName() + "(" + String.join(", ", types) + ")";
  }
}
