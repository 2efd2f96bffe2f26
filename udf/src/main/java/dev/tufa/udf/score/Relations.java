package dev.tufa.udf.score;

import java.io.IOException;
import java.util.Arrays;

/**
 * How columns move together: the correlations of their deviations, and the inverse of that matrix,
 * which says what each column should be, given the others. A ridge keeps it invertible when columns
 * are constant or copied. O(n²) a row and O(n³) a refit, for n columns.
 */
final class Relations {
  /** In rows. It is long, because what is rare must be seen several times to be known. */
  static final double MEMORY = 50_000;

  private static final double LEAST_RIDGE = 0.003;
  private static final int MOST_SWEEPS = 50;

  private final int width;

  /** Mean products, as the rows of a lower triangle. */
  private final double[][] products;

  private final double[][] inverse;
  private double weight;

  Relations(int width) {
    this.width = width;
    products = new double[width][];
    inverse = new double[width][width];
    for (int i = 0; i < width; i++) {
      products[i] = new double[i + 1];
      inverse[i][i] = 1;
    }
  }

  /**
   * Multiplies deviations by the inverse. Each that is missing is first given the value that the
   * others call for, so that it adds nothing and breaks no relation.
   */
  void solve(double[] deviations, boolean[] missing, double[] solved) {
    Arrays.fill(solved, 0);
    boolean anyMissing = false;
    for (int i = 0; i < width; i++) {
      anyMissing |= missing[i];
      addScaled(solved, inverse[i], deviations[i]);
    }
    // Gauss-Seidel, which starts from the last row's answer.
    for (int sweep = 0; anyMissing && sweep < MOST_SWEEPS; sweep++) {
      anyMissing = false;
      for (int i = 0; i < width; i++) {
        if (missing[i] && Math.abs(standardised(solved, i)) > 0.05) {
          double step = -solved[i] / inverse[i][i];
          deviations[i] += step;
          addScaled(solved, inverse[i], step);
          anyMissing = true;
        }
      }
    }
  }

  /** How far a column is from what the others call for, in deviations of that distance. */
  double standardised(double[] solved, int column) {
    return solved[column] / Math.sqrt(inverse[column][column]);
  }

  /** The share that a row will have in what is known. */
  double gain() {
    return Numbers.fadingGain(weight, MEMORY);
  }

  void learn(double[] deviations, boolean[] missing, double trust) {
    double gain = trust * gain();
    weight += trust;
    for (int i = 0; i < width; i++) {
      double[] row = products[i];
      double part = gain * deviations[i];
      for (int j = 0; j < row.length; j++) {
        row[j] = row[j] * (1 - gain) + part * deviations[j];
      }
      // A guess fits too well. What is not known of the column still counts in its variance.
      row[i] += missing[i] ? gain / inverse[i][i] : 0;
    }
  }

  /** Inverts the correlations, by Gauss-Jordan elimination. Few rows get a larger ridge. */
  void refit() {
    double scarcity = width / (weight + 1);
    double ridge = LEAST_RIDGE + scarcity * Math.min(1, 10 * scarcity);
    double[] scales = new double[width];
    Arrays.setAll(scales, i -> 1 / Math.sqrt(products[i][i] + 1e-4));
    for (int i = 0; i < width; i++) {
      for (int j = 0; j < i; j++) {
        products[i][j] = Math.abs(products[i][j]) < 1e-30 ? 0 : products[i][j];
        inverse[i][j] = products[i][j] * scales[i] * scales[j];
        inverse[j][i] = inverse[i][j];
      }
      inverse[i][i] = 1 + ridge;
    }
    for (int k = 0; k < width; k++) {
      double[] pivot = inverse[k];
      double scale = 1 / pivot[k];
      pivot[k] = 1;
      for (int j = 0; j < width; j++) {
        pivot[j] *= scale;
      }
      for (int i = 0; i < width; i++) {
        if (i != k) {
          double factor = inverse[i][k];
          inverse[i][k] = 0;
          addScaled(inverse[i], pivot, -factor);
        }
      }
    }
  }

  private static void addScaled(double[] sums, double[] row, double factor) {
    for (int j = 0; j < sums.length; j++) {
      sums[j] += factor * row[j];
    }
  }

  long sizeBytes() {
    return 64 + 44L * width + 12L * width * width;
  }

  void sync(StateIo io) throws IOException {
    io.syncEach(products);
    io.syncEach(inverse);
    weight = io.sync(weight);
  }
}
