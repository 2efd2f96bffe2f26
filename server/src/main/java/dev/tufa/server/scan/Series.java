package dev.tufa.server.scan;

import dev.tufa.server.chart.Point;
import dev.tufa.server.chart.Trace;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyKind;
import dev.tufa.udf.score.AnomalyOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One number column of one key, scored a row at a time. */
public final class Series {
  /** Incidents at most so many rows apart are listed as one. */
  static final int INCIDENT_GAP_ROWS = 10;

  final List<@Nullable Object> key;
  final int column;
  final List<Incident> incidents = new ArrayList<>();

  private final AnomalyDetector detector;
  private final @Nullable Trace trace;
  private long rows;
  private long lastIncidentRow;

  Series(List<@Nullable Object> key, int column, AnomalyOptions options, @Nullable Trace trace) {
    this.key = key;
    this.column = column;
    this.detector = new AnomalyDetector(options);
    this.trace = trace;
  }

  /** Gives the detector the next value. One of the two methods below must then take the row. */
  Point score(long time, double value, boolean timed) {
    rows++;
    return Point.scored(detector, time, value, timed);
  }

  /** Goes by this column's own detector. An onset that is {@code explained} is listed elsewhere. */
  void recordAlone(Point point, boolean explained) {
    AnomalyKind kind = Double.isNaN(point.score()) ? null : detector.kind();
    boolean isListed = !incidents.isEmpty() && lastIncidentRow == rows - 1;
    record(point, isListed || (point.isAnomaly() && !explained) ? kind : null, "");
  }

  /** {@code kind} is null for a row that is in no incident. */
  void record(Point point, @Nullable AnomalyKind kind, String causes) {
    if (trace != null) {
      trace.add(point);
    }
    if (kind == null || Double.isNaN(point.score())) {
      return;
    }
    int last = incidents.size() - 1;
    if (last >= 0 && rows - lastIncidentRow <= INCIDENT_GAP_ROWS) {
      incidents.set(last, incidents.get(last).plus(point, kind, causes));
    } else if (point.isAnomaly()) {
      incidents.add(new Incident(this, point.time(), point.time(), point, kind, causes));
    } else {
      return;
    }
    lastIncidentRow = rows;
  }

  long rows() {
    return rows;
  }
}
