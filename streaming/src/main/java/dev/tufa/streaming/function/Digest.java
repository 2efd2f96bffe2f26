package dev.tufa.streaming.function;

/**
 * What is known of some values without reading them. NULLs are left out, and all but the count is
 * only of longs and doubles.
 *
 * @param min in the stored form, or the {@link Sortable} one of a double
 * @param high with {@code low}, the {@link ExactSum} of the numbers as doubles, or NaN
 */
public record Digest(long count, long min, long max, double high, double low) {
  public static final Digest NONE = new Digest(0, Long.MAX_VALUE, Long.MIN_VALUE, 0, 0);

  /** A summary that can take a digest in place of the values. */
  interface Taker {
    default boolean canTake(Digest values) {
      return true;
    }

    void take(Digest values);
  }
}
