package dev.tufa.server.scan;

import dev.tufa.server.chart.Point;
import dev.tufa.udf.score.AnomalyKind;

/**
 * The rows of one series from an anomaly until it is over, with any that follow closely.
 *
 * @param worst the row with the highest score
 * @param causes the leading columns at that row, if it was found by scoring them together
 */
public record Incident(
    Series series, long start, long end, Point worst, AnomalyKind kind, String causes) {
  Incident plus(Point row, AnomalyKind kindSoFar, String causesOfRow) {
    boolean isWorse = row.score() > worst.score();
    return new Incident(
        series,
        start,
        row.time(),
        isWorse ? row : worst,
        kindSoFar,
        causes.isEmpty() || (isWorse && !causesOfRow.isEmpty()) ? causesOfRow : causes);
  }
}
