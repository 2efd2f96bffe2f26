package dev.tufa.server.scan;

import dev.tufa.server.chart.Point;
import dev.tufa.udf.score.AnomalyKind;
import dev.tufa.udf.score.Causes;
import dev.tufa.udf.score.JointDetector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The number columns of one key. In a wide file they are also scored together. Such an incident is
 * listed once, under its leading column, in place of one for each column that it moves.
 */
final class KeyScan {
  final List<Series> columns;
  private final List<String> names;
  private final @Nullable JointDetector joint;

  /** The leading column of the joint incident, if one is open. */
  private @Nullable Series leader;

  private long rowsSinceOnset;

  KeyScan(List<Series> columns, List<String> names, @Nullable JointDetector joint) {
    this.columns = columns;
    this.names = names;
    this.joint = joint;
  }

  /** Takes a value for each column, or NaN where there is none. */
  void add(long time, double[] values, boolean timed) {
    AnomalyKind kind = null;
    double score = 0;
    String causes = "";
    if (joint != null && (timed ? joint.add(values, time) : joint.add(values))) {
      kind = joint.kind();
      if (kind == null) {
        leader = null;
      } else if (joint.isAnomaly()) {
        double[] shares = joint.causes();
        score = joint.score();
        causes = Causes.describe(shares, names::get);
        if (leader == null) {
          leader = Causes.leading(shares).stream().findFirst().map(columns::get).orElse(null);
          rowsSinceOnset = 0;
        }
      }
    }
    boolean isOnset = leader != null && rowsSinceOnset++ <= Series.INCIDENT_GAP_ROWS;
    for (int i = 0; i < values.length; i++) {
      Series column = columns.get(i);
      if (!Double.isFinite(values[i])) {
        continue;
      }
      Point point = column.score(time, values[i], timed);
      if (column == leader && kind != null) {
        column.record(point.withScore(Math.max(score, point.score())), kind, causes);
      } else {
        column.recordAlone(point, isOnset);
      }
    }
  }
}
