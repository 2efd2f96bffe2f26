package dev.tufa.udf.score;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Cuts a whole series where its level, trend or noise changes, for the least cost of its {@link
 * Stretches} plus a penalty for each cut.
 *
 * <p>This is optimal partitioning (Jackson et al., 2005), except that older starts are tried on an
 * ever coarser grid, and each cut is then moved to its best row. O(n log n) time and O(n) space.
 */
public final class Segmentation {
  /** Schwarz's ln n for each of a cut's place, level and noise. */
  private static final double PARAMETERS = 3;

  /** A start that lies d rows back is tried about every d / 16 rows. */
  private static final long FINENESS = 16;

  private Segmentation() {}

  /** Each value's stretch, counted from 1. NaN and infinities stay with the value before them. */
  public static int[] numbers(double[] values) {
    int[] known =
        IntStream.range(0, values.length).filter(i -> Double.isFinite(values[i])).toArray();
    int[] numbers = new int[values.length];
    for (int cut : cuts(Arrays.stream(known).mapToDouble(i -> values[i]).toArray())) {
      numbers[known[cut]] = 1;
    }
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] += i == 0 ? 1 : numbers[i - 1];
    }
    return numbers;
  }

  private static int[] cuts(double[] values) {
    int rows = values.length;
    if (rows < 2 * Stretches.SHORTEST) {
      return new int[0];
    }
    Stretches stretches = new Stretches(values);
    double penalty = PARAMETERS * StrictMath.log(rows);
    int[] cuts = cuts(stretches, rows, penalty);
    // Correlated noise wanders, so a cut must stand out from its long-run variance.
    double persistence = stretches.persistence(cuts);
    return cuts.length == 0 || persistence == 0
        ? cuts
        : cuts(stretches, rows, penalty * (1 + persistence) / (1 - persistence));
  }

  /** The first row of each new stretch, last first. */
  private static int[] cuts(Stretches stretches, int rows, double penalty) {
    int[] lastStart = lastStarts(stretches, rows, penalty);
    IntStream.Builder cuts = IntStream.builder();
    int end = rows;
    for (int rough = lastStart[rows]; rough > 0; rough = lastStart[rough]) {
      int from = lastStart[rough];
      int cut = stretches.bestCut(from, end);
      // The grid can spend two cuts on one change.
      if (stretches.cost(from, cut) + stretches.cost(cut, end) + penalty
          < stretches.cost(from, end)) {
        cuts.add(cut);
        end = cut;
      }
    }
    return cuts.build().toArray();
  }

  /** For the first so many rows, where the last stretch of their best cutting starts. */
  private static int[] lastStarts(Stretches stretches, int rows, double penalty) {
    double[] least = new double[rows + 1];
    int[] lastStart = new int[rows + 1];
    int[] starts = new int[(int) FINENESS * Integer.SIZE];
    int count = 0;
    for (int end = Stretches.SHORTEST; end <= rows; end++) {
      int newest = end - Stretches.SHORTEST;
      if (newest == 0 || newest >= Stretches.SHORTEST) {
        starts[count++] = newest;
      }
      least[end] = Double.POSITIVE_INFINITY;
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int start = starts[i];
        double total = least[start] + stretches.cost(start, end) + penalty;
        if (total < least[end]) {
          least[end] = total;
          lastStart[end] = start;
        }
        if (start == 0
            || start == lastStart[end - 1]
            || end - start <= FINENESS * Integer.lowestOneBit(start)) {
          starts[kept++] = start;
        }
      }
      count = kept;
    }
    return lastStart;
  }
}
