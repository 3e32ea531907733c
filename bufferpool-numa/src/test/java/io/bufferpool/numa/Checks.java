package io.bufferpool.numa;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Assertions that the tests share. */
final class Checks {
  private Checks() {}

  static void assertMentions(Object text, String... parts) {
    for (String part : parts) {
      assertTrue(text.toString().contains(part), () -> "No \"" + part + "\" in: " + text);
    }
  }

  static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, what);
      LockSupport.parkNanos(100_000);
    }
  }

  /** Collects garbage until a condition holds. */
  static void collectUntil(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadline, what);
      System.gc();
    }
  }
}
