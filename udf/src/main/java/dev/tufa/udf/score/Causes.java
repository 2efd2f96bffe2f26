package dev.tufa.udf.score;

import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Picks the columns worth naming from the shares of {@link JointDetector#causes}. */
public final class Causes {
  private static final int MOST_NAMED = 3;
  private static final double LEAST_OF_LARGEST = 0.2;

  private Causes() {}

  /** Up to three columns, largest first, each with at least a fifth of the largest share. */
  public static List<Integer> leading(double[] shares) {
    double largest = IntStream.range(0, shares.length).mapToDouble(i -> shares[i]).max().orElse(0);
    return IntStream.range(0, shares.length)
        .filter(i -> shares[i] > 0 && shares[i] >= LEAST_OF_LARGEST * largest)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -shares[i]))
        .limit(MOST_NAMED)
        .collect(Collectors.toList());
  }

  /** Those columns in words, such as {@code cpu 62%, load 30%}. */
  public static String describe(double[] shares, IntFunction<String> names) {
    return leading(shares).stream()
        .map(i -> names.apply(i) + " " + Math.round(100 * shares[i]) + "%")
        .collect(Collectors.joining(", "));
  }
}
