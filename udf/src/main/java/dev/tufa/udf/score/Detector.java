package dev.tufa.udf.score;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the detectors of one column and of many say of the last row that they scored. */
public interface Detector {
  /** A row is an anomaly when its score is at least this. */
  double THRESHOLD = 0.5;

  /** In [0, 1]. From 0.5 the row is an anomaly: 0.75 at twice its limit, and 0.95 at ten times. */
  double score();

  default boolean isAnomaly() {
    return score() >= THRESHOLD;
  }

  /** What the incident that the row belongs to looks like so far, or null if there is none. */
  @Nullable AnomalyKind kind();

  /** True from an anomaly until the series is back, or has been away long enough to be normal. */
  default boolean inIncident() {
    return kind() != null;
  }

  /** How many rows it has learnt from. */
  long rows();

  long sizeBytes();

  void write(DataOutput out) throws IOException;

  /** Restores what {@link #write} wrote, into a new detector with the same options. */
  void read(DataInput in) throws IOException;
}
