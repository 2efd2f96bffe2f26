package dev.tufa.udf.score;

/**
 * A way in which a series behaves that smoothing cannot follow. A habit takes its own part out of
 * each value, and leaves a residual for an {@link AnomalyModel} to judge. This class itself is the
 * lack of a habit: the residual is the value.
 */
class Habit {
  static final Habit NONE = new Habit();

  /**
   * Reads a row, before the habit has learnt from it. The other methods then speak of this row.
   *
   * @return NaN for a row that is in order and has no residual to judge
   */
  double residual(double value, long clock) {
    return value;
  }

  /** How much of the value one unit of residual is. */
  double unit() {
    return 1;
  }

  /** Residuals that differ by no more than this are the same. */
  double grain() {
    return 0;
  }

  /** The value that goes with a residual, as far as could be told before the row was seen. */
  double value(double residual) {
    return residual;
  }

  double lowestValue(double residual) {
    return value(residual);
  }

  double highestValue(double residual) {
    return value(residual);
  }

  /** Whether {@link #value} rises and falls by the clock, so that a peak can be missed. */
  boolean keepsTime() {
    return true;
  }

  /** Whether it needs no {@link Probation}. */
  boolean isBeyondDoubt() {
    return true;
  }

  /** Reports what the residual cannot show. */
  void check(Strain strain) {}
}
