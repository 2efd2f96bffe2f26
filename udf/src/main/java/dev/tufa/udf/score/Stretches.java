package dev.tufa.udf.score;

import java.util.Arrays;

/**
 * How badly one straight line, with Gaussian noise of its own size, describes any stretch of a
 * series: minus twice the log likelihood, in O(1) after O(n) to build. Blind to scale and offset.
 */
final class Stretches {
  static final int SHORTEST = 3;

  /** The share of the series' variance that is added to each stretch's: finer detail is noise. */
  private static final double NOISE_FLOOR = 0.1;

  private static final double SPIKE_MOVES = 3;

  // Of the values before each index.
  private final double[] sums;
  private final double[] squares;
  private final double[] moments;

  private final double priceOfSlope;

  /** Takes at least {@link #SHORTEST} finite values. */
  Stretches(double[] values) {
    double[] x = withoutSpikes(values);
    standardise(x);
    sums = new double[x.length + 1];
    squares = new double[x.length + 1];
    moments = new double[x.length + 1];
    for (int i = 0; i < x.length; i++) {
      sums[i + 1] = sums[i] + x[i];
      squares[i + 1] = squares[i] + x[i] * x[i];
      moments[i + 1] = moments[i] + x[i] * i;
    }
    priceOfSlope = StrictMath.log(x.length) / 2;
  }

  /** A value far from the median of the five around it is replaced by that. */
  private static double[] withoutSpikes(double[] values) {
    int last = values.length - 1;
    double[] x = Arrays.stream(values).map(Numbers::tame).toArray();
    double usualMove = 0;
    for (int i = 0; i < last; i++) {
      usualMove += Math.abs(x[i + 1] - x[i]) / last;
    }
    double[] calm = new double[x.length];
    double[] around = new double[5];
    for (int i = 0; i <= last; i++) {
      for (int j = 0; j < around.length; j++) {
        around[j] = x[last - Math.abs(last - Math.abs(i + j - 2))];
      }
      Arrays.sort(around);
      calm[i] = Math.abs(x[i] - around[2]) > SPIKE_MOVES * usualMove ? around[2] : x[i];
    }
    return calm;
  }

  private static void standardise(double[] x) {
    double origin = x[0];
    double reach = Arrays.stream(x).map(value -> Math.abs(value - origin)).reduce(0, Math::max);
    if (reach <= Numbers.resolution(Math.abs(origin))) {
      Arrays.fill(x, 0);
      return;
    }
    Arrays.setAll(x, i -> (x[i] - origin) / reach);
    double mean = Arrays.stream(x).sum() / x.length;
    double squares = Arrays.stream(x).map(value -> (value - mean) * (value - mean)).sum();
    double deviation = Math.sqrt(squares / x.length);
    Arrays.setAll(x, i -> (x[i] - mean) / deviation);
  }

  /** The cost of the rows from {@code from} up to {@code to}, level or sloping as suits them. */
  double cost(int from, int to) {
    double rows = to - from;
    double sum = sums[to] - sums[from];
    double aboutLevel = Math.max(0, squares[to] - squares[from] - sum * sum / rows);
    double slope = slope(from, to);
    double aboutLine = Math.max(0, aboutLevel - slope * slope * spread(rows));
    double level = aboutLevel / rows + NOISE_FLOOR;
    double line = aboutLine / rows + NOISE_FLOOR;
    // Since log(a / b) <= a / b - 1, most level stretches need only one logarithm.
    double ofLevel = rows * StrictMath.log(level);
    return rows * (level / line - 1) <= priceOfSlope
        ? ofLevel
        : Math.min(ofLevel, rows * StrictMath.log(line) + priceOfSlope);
  }

  private double slope(int from, int to) {
    double middle = (from + (to - 1.0)) / 2;
    return (moments[to] - moments[from] - (sums[to] - sums[from]) * middle) / spread(to - from);
  }

  /** The sum of so many rows' squared distances from their middle. */
  private static double spread(double rows) {
    return rows * (rows * rows - 1) / 12;
  }

  /** The correlation, from 0 to 1, of successive residuals under these cuts, given last first. */
  double persistence(int[] cuts) {
    int to = sums.length - 1;
    double variance = NOISE_FLOOR * to;
    double covariance = 0;
    double later = 0;
    for (int from : Arrays.copyOf(cuts, cuts.length + 1)) {
      double mean = (sums[to] - sums[from]) / (to - from);
      double slope = slope(from, to);
      for (int i = to - 1; i >= from; i--) {
        double residual = sums[i + 1] - sums[i] - mean - slope * (i - (from + (to - 1.0)) / 2);
        variance += residual * residual;
        covariance += residual * later;
        later = residual;
      }
      to = from;
    }
    return Math.max(0, covariance / variance);
  }

  /** Where these rows, at least twice {@link #SHORTEST}, are best cut in two. */
  int bestCut(int from, int to) {
    int best = from + SHORTEST;
    double least = Double.POSITIVE_INFINITY;
    for (int cut = best; cut <= to - SHORTEST; cut++) {
      double cost = cost(from, cut) + cost(cut, to);
      if (cost < least) {
        least = cost;
        best = cut;
      }
    }
    return best;
  }
}
