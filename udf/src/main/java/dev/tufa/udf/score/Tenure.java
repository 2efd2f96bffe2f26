package dev.tufa.udf.score;

import java.io.IOException;

/** How long an incident has lasted, and whether that makes it the new normal. */
final class Tenure {
  private static final double LONGEST_MILLIS = 12.0 * Cadence.HOUR;
  private static final int LEAST_ROWS = AnomalyDetector.WARM_UP_ROWS;

  private long rows;
  private long rowsBefore;
  private double millis;

  void begin(long rowsBefore) {
    this.rowsBefore = rowsBefore;
    rows = 0;
    millis = 0;
  }

  /**
   * Counts a row, and says whether the series has been away for 12 hours, or for more rows than
   * came before. A gap in the data counts for an hour at most.
   */
  boolean endsAfter(double gapMillis) {
    rows++;
    millis += Math.max(0, Math.min((double) Cadence.HOUR, gapMillis));
    return rows >= LEAST_ROWS && (millis >= LONGEST_MILLIS || rows > rowsBefore);
  }

  /** The rows since the onset. */
  long rows() {
    return rows;
  }

  void sync(StateIo io) throws IOException {
    rows = io.sync(rows);
    rowsBefore = io.sync(rowsBefore);
    millis = io.sync(millis);
  }
}
