package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;

/**
 * Listens for a period. It averages the series into bins of time, and looks for the lag at which
 * they repeat, by the normalised difference function of YIN (de Cheveigné and Kawahara, 2002). Then
 * it joins the bins in pairs and listens on, so that a few of them cover periods from 2 rows to
 * thousands, at a cost that falls as it goes.
 */
final class PeriodFinder {
  private static final int BINS = 192;
  private static final int GAPS_MEASURED = 15;
  private static final int MOST_DOUBLINGS = 7;
  private static final double LONGEST_LAG_SHARE = 0.42;
  private static final double WORST_MISMATCH = 0.45;
  private static final double NEAR_BEST = 0.1;

  /** Packed means, less the origin. Until the width is known, the gaps between rows. */
  private int[] bins = Numbers.NONE_PACKED;

  private int filled;
  private int doublings;
  private double gap;
  private double width;
  private long start;
  private double origin;
  private double sum;
  private int count;

  /** Takes a row, and gives a period if it has just found one, or else 0. */
  double add(double value, long clock) {
    double elapsed = (double) clock - start;
    if (width == 0) {
      measureGap(elapsed, value, clock);
      return 0;
    }
    double period = 0;
    // The first row lies in the middle of its bin, so that a little jitter moves none.
    double position = elapsed + gap / 2;
    if (position >= (filled + 1) * width) {
      if (position >= (filled + BINS / 4.0) * width) {
        restart(clock);
        return 0;
      }
      int mean = Numbers.pack(sum / count);
      while (period == 0 && width > 0 && position >= (filled + 1) * width) {
        period = endBin(mean, clock);
      }
      sum = 0;
      count = 0;
    } else if (count > (4 << doublings) + BINS) {
      // The clock has stopped or gone back, or rows come far faster than they did.
      restart(clock);
      return 0;
    }
    sum += value - origin;
    count++;
    return period;
  }

  /** The usual time between rows. */
  double gap() {
    return gap;
  }

  private void measureGap(double elapsed, double value, long clock) {
    if (count > 0 && elapsed > 0) {
      append(Numbers.pack(elapsed));
    }
    start = clock;
    origin = value;
    sum = 0;
    count = 1;
    if (filled == GAPS_MEASURED) {
      Arrays.sort(bins, 0, filled);
      gap = Numbers.unpack(bins[filled / 2]);
      width = gap;
      filled = 0;
    }
  }

  private void append(int packed) {
    bins = Numbers.withRoom(bins, filled + 1, BINS);
    bins[filled++] = packed;
  }

  private double endBin(int mean, long clock) {
    append(mean);
    if (filled < BINS) {
      return 0;
    }
    if (doublings == MOST_DOUBLINGS) {
      restart(clock);
      return 0;
    }
    double[] values = new double[BINS];
    Arrays.setAll(values, i -> Numbers.unpack(bins[i]));
    filled /= 2;
    for (int i = 0; i < filled; i++) {
      bins[i] = Numbers.pack((values[2 * i] + values[2 * i + 1]) / 2);
    }
    double period = lag(values) * width;
    width *= 2;
    doublings++;
    return period;
  }

  void restart(long clock) {
    start = clock;
    filled = 0;
    doublings = 0;
    width = 0;
    count = 0;
  }

  /** The lag at which the values repeat, to a fraction of a bin, or 0. */
  private static double lag(double[] values) {
    double largest = Numbers.TINY;
    for (double value : values) {
      largest = Math.max(largest, Math.abs(value));
    }
    for (int i = 0; i < BINS; i++) {
      values[i] /= largest;
    }
    int longest = (int) (BINS * LONGEST_LAG_SHARE);
    double[] differences = new double[longest + 2];
    double[] mismatches = new double[longest + 2];
    double total = 0;
    double best = 1;
    for (int lag = 1; lag <= longest + 1; lag++) {
      differences[lag] = difference(values, lag);
      total += differences[lag];
      mismatches[lag] = total > 1e-9 ? differences[lag] * lag / total : 1;
      best = Math.min(best, mismatches[lag]);
    }
    for (int lag = 2; lag <= longest && best < WORST_MISMATCH; lag++) {
      if (mismatches[lag] <= best + NEAR_BEST && differences[lag] <= differences[lag + 1]) {
        return refine(differences, lag, longest);
      }
    }
    return 0;
  }

  private static double difference(double[] values, int lag) {
    // Three sums, because each addition must wait for the one before.
    double first = 0;
    double second = 0;
    double third = 0;
    int i = lag;
    for (; i + 2 < BINS; i += 3) {
      first += square(values[i] - values[i - lag]);
      second += square(values[i + 1] - values[i + 1 - lag]);
      third += square(values[i + 2] - values[i + 2 - lag]);
    }
    return (first + second + third) / (i - lag);
  }

  private static double square(double value) {
    return value * value;
  }

  /** Measures a lag again at its multiples, where an error in it counts for less. */
  private static double refine(double[] differences, int lag, int longest) {
    double period = lag;
    for (int times = 1; Math.round(times * period) <= longest; times++) {
      int at = Math.max(2, (int) Math.round(times * period));
      double before = differences[at - 1] - differences[at];
      double after = differences[at + 1] - differences[at];
      double vertex = before + after > 0 ? (before - after) / (2 * (before + after)) : 0;
      period = (at + Numbers.clamp(vertex, 0.75)) / times;
    }
    return period;
  }

  long sizeBytes() {
    return 88 + 4L * bins.length;
  }

  void sync(StateIo io) throws IOException {
    bins = io.sync(bins);
    filled = io.sync(filled);
    doublings = io.sync(doublings);
    width = io.sync(width);
    gap = width / (1 << doublings);
    start = io.sync(start);
    origin = io.sync(origin);
    sum = io.sync(sum);
    count = io.sync(count);
  }
}
