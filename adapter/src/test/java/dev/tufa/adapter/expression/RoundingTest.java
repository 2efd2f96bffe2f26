package dev.tufa.adapter.expression;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RoundingTest {
  @Test
  void theQuickWayGivesWhatDecimalsDo() {
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      // Short decimals lie on the edges, and their neighbours just off them.
      double decimal =
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(12))
              .doubleValue();
      double value =
          i % 3 == 0 ? decimal : i % 3 == 1 ? Math.nextUp(decimal) : Math.nextDown(decimal);
      int digits = random.nextInt(14) - 2;
      boolean truncates = random.nextBoolean();
      assertThat(Rounding.of(value, digits, truncates))
          .as("%s to %d digits", value, digits)
          .isEqualTo(
              BigDecimal.valueOf(value)
                  .setScale(digits, truncates ? RoundingMode.DOWN : RoundingMode.HALF_UP)
                  .doubleValue());
    }
  }
}
