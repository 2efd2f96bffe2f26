package dev.tufa.udf.score;

import java.io.IOException;

/**
 * Tells a missed peak from a fall: in a missed peak, what was expected rose and the series did not.
 * It goes by values, not by the residuals of a habit.
 */
final class PeakWatch {
  private static final double GAIN = 0.1;

  /** What has been usual over the last few rows. */
  private double recentUsual;

  private double lastValue;

  /**
   * Whether a shortfall is a missed peak. Ask before the row is observed.
   *
   * @param sudden whether it came in one row
   */
  boolean explains(double shortfall, boolean sudden, double usual, double expected) {
    double rise = usual - recentUsual;
    return shortfall > 0 && (sudden ? Math.min(rise, expected - lastValue) : rise) > shortfall / 2;
  }

  void start(double usual) {
    recentUsual = usual;
    lastValue = usual;
  }

  void observe(double value, double usual) {
    recentUsual += (usual - recentUsual) * GAIN;
    lastValue = value;
  }

  void sync(StateIo io) throws IOException {
    recentUsual = io.sync(recentUsual);
    lastValue = io.sync(lastValue);
  }
}
