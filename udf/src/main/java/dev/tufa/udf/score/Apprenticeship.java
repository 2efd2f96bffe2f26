package dev.tufa.udf.score;

import java.io.IOException;

/**
 * The first weeks of a series, in which its seasons are learnt. The errors of that time would set
 * the limits for months. So when a whole week has gone far better than the one before, the model
 * forgets the older errors.
 */
final class Apprenticeship {
  private static final long WEEK = 7 * Cadence.DAY;
  private static final int WEEKS = 8;
  private static final int LEAST_ROWS = 100;
  private static final double FAR_BETTER = 0.4;

  private long weekStart;
  private int weeks;
  private int rows;
  private double errors;
  private double offSeason;
  private double offSeasonBefore;

  /** Whether this time begins another of those weeks. */
  boolean endsWeek(long time) {
    if (weeks == 0) {
      weeks = 1;
      weekStart = time;
    }
    return weeks <= WEEKS && (double) time - weekStart >= WEEK;
  }

  void observe(double error, double distanceFromBaseline) {
    if (weeks <= WEEKS && rows < Integer.MAX_VALUE) {
      rows++;
      errors += Math.abs(error);
      offSeason += Math.abs(distanceFromBaseline);
    }
  }

  boolean wentFarBetter() {
    return rows >= LEAST_ROWS && offSeason() < FAR_BETTER * offSeasonBefore;
  }

  int weeks() {
    return weeks;
  }

  int rows() {
    return rows;
  }

  /** The week's mean absolute error. */
  double noise() {
    return errors / rows;
  }

  /** The week's mean absolute distance from the baseline. */
  double offSeason() {
    return offSeason / Math.max(1, rows);
  }

  void beginWeek(long time) {
    offSeasonBefore = offSeason();
    weekStart = time;
    weeks++;
    rows = 0;
    errors = 0;
    offSeason = 0;
  }

  void sync(StateIo io) throws IOException {
    weeks = io.sync(weeks);
    if (weeks <= WEEKS) {
      weekStart = io.sync(weekStart);
      rows = io.sync(rows);
      errors = io.sync(errors);
      offSeason = io.sync(offSeason);
      offSeasonBefore = io.sync(offSeasonBefore);
    }
  }
}
