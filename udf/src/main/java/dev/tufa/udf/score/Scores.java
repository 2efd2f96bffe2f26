package dev.tufa.udf.score;

/** Turns a row's size, as a multiple of its limit, into a score. A larger size scores higher. */
final class Scores {
  private static final double KNEE = 0.9;
  private static final double LARGEST = 1e12;

  private Scores() {}

  static double ofAnomaly(double ratio) {
    return 1 - Detector.THRESHOLD / Math.max(1, ratio);
  }

  /** Below the threshold, even for a row that is past its limit and is held back. */
  static double ofNormal(double ratio) {
    double bent = ratio <= KNEE ? ratio : 1 - (1 - KNEE) * KNEE / Math.min(ratio, LARGEST);
    return Detector.THRESHOLD * bent;
  }
}
