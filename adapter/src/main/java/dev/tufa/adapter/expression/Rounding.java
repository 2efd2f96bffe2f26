package dev.tufa.adapter.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * ROUND and TRUNCATE for generated code. A DOUBLE is taken as it is printed, so 2.675 gives 2.68.
 */
public final class Rounding {
  private static final double[] POWERS = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

  /** Beyond the digits of any DOUBLE, on either side of the point. */
  private static final int MAX_DIGITS = 400;

  private Rounding() {}

  public static double of(double value, double digits, boolean truncates) {
    if (!Double.isFinite(value)) {
      return value;
    }
    if (digits >= 0 && digits < POWERS.length) {
      double scaled = Math.abs(value) * POWERS[(int) digits];
      double whole = Math.floor(scaled);
      double fraction = scaled - whole;
      // The product is off by far less than this margin, so away from an edge it decides rightly.
      double toEdge = truncates ? Math.min(fraction, 1 - fraction) : Math.abs(fraction - 0.5);
      if (digits == 0 || (scaled < 1e10 && toEdge > 1e-4)) {
        double kept = truncates || fraction < 0.5 ? whole : whole + 1;
        return Math.copySign(kept, value) / POWERS[(int) digits] + 0.0;
      }
    }
    return exactly(BigDecimal.valueOf(value), digits, truncates).doubleValue();
  }

  public static long ofWhole(long value, long digits, boolean truncates) {
    return digits >= 0
        ? value
        : exactly(BigDecimal.valueOf(value), (double) digits, truncates).longValueExact();
  }

  private static BigDecimal exactly(BigDecimal value, double digits, boolean truncates) {
    return value.setScale(
        (int) Math.max(-MAX_DIGITS, Math.min(digits, MAX_DIGITS)),
        truncates ? RoundingMode.DOWN : RoundingMode.HALF_UP);
  }
}
