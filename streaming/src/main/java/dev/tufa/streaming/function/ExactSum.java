package dev.tufa.streaming.function;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.math.BigDecimal;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/**
 * A sum of doubles that is rounded only when it is read, so that the order of its terms changes
 * nothing. It is kept as doubles that add up to it (Shewchuk, 1997). Two of them are enough unless
 * the terms are some 16 digits apart. Not thread-safe.
 */
public class ExactSum {
  private double high;
  private double low;
  private @Nullable Rest rest;

  /** What two doubles could not hold. */
  private static final class Rest {
    final DoubleArrayList small = new DoubleArrayList();

    /** The terms that would have overflowed. */
    BigDecimal large = BigDecimal.ZERO;

    /** The sum of the infinities and NaNs. */
    double unbounded;

    void addSmall(double value) {
      double carried = value;
      int kept = 0;
      for (int i = 0; i < small.size(); i++) {
        double sum = carried + small.getDouble(i);
        double error = error(carried, small.getDouble(i), sum);
        if (error != 0) {
          small.set(kept++, error);
        }
        carried = sum;
      }
      small.size(kept);
      small.add(carried);
    }
  }

  /** What was lost in rounding {@code first + second} to {@code sum}; NaN if that is not finite. */
  private static double error(double first, double second, double sum) {
    double part = sum - first;
    return (first - (sum - part)) + (second - part);
  }

  public final void add(double value) {
    double sum = high + value;
    double error = error(high, value, sum);
    double errors = low + error;
    if (errors - low == error && errors - error == low) {
      high = sum;
      low = errors;
    } else {
      addToRest(value);
    }
  }

  /** The same for each value that is not NULL, with the sums in registers. Returns their number. */
  public final int add(double[] values, boolean @Nullable [] nulls, int from, int to) {
    int count = to - from;
    for (int row = from; row < to; row++) {
      double first = high;
      double second = low;
      for (; row < to; row++) {
        int isNull = nulls != null && nulls[row] ? 1 : 0;
        double value = nulls == null ? values[row] : zeroIf(isNull, values[row]);
        double sum = first + value;
        double error = error(first, value, sum);
        double errors = second + error;
        if (errors - second != error || errors - error != second) {
          break;
        }
        first = sum;
        second = errors;
        count -= isNull;
      }
      high = first;
      low = second;
      if (row < to) {
        addToRest(values[row]);
      }
    }
    return count;
  }

  /** Without a branch, which NULLs would make hard to predict. */
  private static double zeroIf(int one, double value) {
    return Double.longBitsToDouble(Double.doubleToRawLongBits(value) & (one - 1L));
  }

  private void addToRest(double value) {
    double sum = high + value;
    double error = error(high, value, sum);
    if (!Double.isFinite(value)) {
      rest().unbounded += value;
    } else if (!Double.isFinite(error)) {
      rest().large = rest().large.add(new BigDecimal(value));
    } else {
      double errors = low + error;
      rest().addSmall(error(low, error, errors));
      high = sum;
      low = errors;
    }
  }

  private Rest rest() {
    if (rest == null) {
      rest = new Rest();
    }
    return rest;
  }

  public final void add(ExactSum other) {
    add(other.high);
    add(other.low);
    Rest others = other.rest;
    if (others != null) {
      others.small.forEach(rest()::addSmall);
      rest().large = rest().large.add(others.large);
      rest().unbounded += others.unbounded;
    }
  }

  /** With {@link #low}, it adds up to the sum. It is NaN if that takes more than two doubles. */
  public final double high() {
    return rest == null ? high : Double.NaN;
  }

  public final double low() {
    return low;
  }

  /** The double nearest to the sum. */
  public final double value() {
    if (rest == null) {
      return high + low;
    }
    return rest.unbounded == 0 ? exactly().doubleValue() : rest.unbounded;
  }

  /** The sum over a count. Equal terms give just their own value. */
  public final double mean(long count) {
    if (rest != null && rest.unbounded != 0) {
      return rest.unbounded;
    }
    double sum = value();
    if (Double.isInfinite(sum)) {
      return exactly().divide(BigDecimal.valueOf(count), MathContext.DECIMAL128).doubleValue();
    }
    double lost = rest == null ? error(high, low, sum) : Double.NaN;
    if (!Double.isFinite(lost)) {
      lost = exactly().subtract(new BigDecimal(sum)).doubleValue();
    }
    double mean = sum / (double) count;
    return mean + (Math.fma(-mean, (double) count, sum) + lost) / (double) count;
  }

  private BigDecimal exactly() {
    BigDecimal sum = new BigDecimal(high).add(new BigDecimal(low));
    if (rest == null) {
      return sum;
    }
    return rest.small
        .doubleStream()
        .mapToObj(BigDecimal::new)
        .reduce(sum.add(rest.large), BigDecimal::add);
  }

  public void clear() {
    high = 0;
    low = 0;
    rest = null;
  }
}
