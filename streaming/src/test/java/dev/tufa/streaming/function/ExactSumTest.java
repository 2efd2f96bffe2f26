package dev.tufa.streaming.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ExactSumTest {
  private static final double[] ODD = {
    Double.MAX_VALUE, -Double.MAX_VALUE, Double.MIN_VALUE, -0.0, 1e300, -1e300
  };

  @Test
  void isTheNearestDoubleHoweverItsTermsAreOrderedAndSplit() {
    for (int seed = 0; seed < 600; seed++) {
      Random random = new Random(seed);
      int spread = new int[] {1, 40, 120, 1000}[seed % 4];
      boolean hasOdd = seed % 3 == 0;
      double[] values = new double[1 + random.nextInt(40)];
      boolean[] nulls = new boolean[values.length];
      BigDecimal exact = BigDecimal.ZERO;
      List<Double> terms = new ArrayList<>();
      for (int i = 0; i < values.length; i++) {
        values[i] =
            hasOdd && random.nextInt(4) == 0
                ? ODD[random.nextInt(ODD.length)]
                : Math.scalb(random.nextGaussian(), random.nextInt(-spread, spread));
        nulls[i] = i > 0 && random.nextInt(5) == 0;
        if (!nulls[i]) {
          terms.add(values[i]);
          exact = exact.add(new BigDecimal(values[i]));
        }
      }
      ExactSum whole = new ExactSum();
      assertThat(whole.add(values, nulls, 0, values.length)).isEqualTo(terms.size());
      Collections.shuffle(terms, random);
      ExactSum[] halves = {new ExactSum(), new ExactSum()};
      terms.forEach(term -> halves[random.nextInt(2)].add(term));
      halves[0].add(halves[1]);
      double mean =
          exact.divide(new BigDecimal(terms.size()), MathContext.DECIMAL128).doubleValue();
      assertThat(List.of(whole.value(), halves[0].value()))
          .as("seed " + seed)
          .containsOnly(exact.doubleValue());
      assertThat(halves[0].mean(terms.size()))
          .as("seed " + seed)
          .isEqualTo(whole.mean(terms.size()));
      assertThat(Math.abs(whole.mean(terms.size()) - mean))
          .as("seed " + seed)
          .isLessThanOrEqualTo(Math.ulp(mean));
    }
  }

  @Test
  void equalTermsHaveTheirOwnMean() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      double value = trial == 0 ? Double.MAX_VALUE : random.nextInt(100_000) / 1000.0;
      int count = 2 + random.nextInt(100);
      ExactSum sum = new ExactSum();
      IntStream.range(0, count).forEach(i -> sum.add(value));
      assertThat(sum.mean(count)).isEqualTo(value);
    }
  }

  @Test
  void infinitiesAndNanOutweighAllElse() {
    ExactSum sum = new ExactSum();
    sum.add(
        new double[] {1, Double.NEGATIVE_INFINITY, Double.NaN, 2},
        new boolean[] {false, false, true, false},
        0,
        4);
    assertThat(List.of(sum.value(), sum.mean(3))).containsOnly(Double.NEGATIVE_INFINITY);
    sum.add(Double.POSITIVE_INFINITY);
    assertThat(sum.value()).isNaN();
    assertThat(sum.mean(4)).isNaN();
  }
}
