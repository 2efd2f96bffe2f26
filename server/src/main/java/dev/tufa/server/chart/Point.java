package dev.tufa.server.chart;

import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyKind;
import org.jspecify.annotations.Nullable;

/** One row of a series, with what the detector made of it. While it warms up that part is NaN. */
public record Point(
    long time,
    double value,
    double expected,
    double lower,
    double upper,
    double score,
    @Nullable AnomalyKind kind) {
  /** Gives the detector the next value of its series. */
  public static Point scored(AnomalyDetector detector, long time, double value, boolean timed) {
    return (timed ? detector.add(value, time) : detector.add(value))
        ? new Point(
            time,
            value,
            detector.expectedValue(),
            detector.lowerBound(),
            detector.upperBound(),
            detector.score(),
            detector.kind())
        : new Point(time, value, Double.NaN, Double.NaN, Double.NaN, Double.NaN, null);
  }

  public Point withScore(double other) {
    return new Point(time, value, expected, lower, upper, other, kind);
  }

  public boolean isAnomaly() {
    return score >= AnomalyDetector.THRESHOLD;
  }
}
