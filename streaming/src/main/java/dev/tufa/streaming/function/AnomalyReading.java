package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.udf.score.AnomalyDetector;

/**
 * {@code anomaly_score} and its kin, as SQL functions: {@code f(x [, time] [, sensitivity [,
 * direction [, min_deviation]]] [, zone])}.
 */
public enum AnomalyReading implements ScoreFunction {
  ANOMALY_SCORE(DataType.DOUBLE),
  IS_ANOMALY(DataType.BOOLEAN),
  IN_INCIDENT(DataType.BOOLEAN),
  ANOMALY_KIND(DataType.VARCHAR),
  EXPECTED_VALUE(DataType.DOUBLE),
  LOWER_BOUND(DataType.DOUBLE),
  UPPER_BOUND(DataType.DOUBLE),
  ANOMALY_CAUSES(DataType.arrayOf(DataType.DOUBLE));

  @SuppressWarnings("ImmutableEnumChecker") // A DataType never changes.
  private final DataType type;

  AnomalyReading(DataType type) {
    this.type = type;
  }

  public boolean takesArrays() {
    return this != EXPECTED_VALUE && this != LOWER_BOUND && this != UPPER_BOUND;
  }

  @Override
  public int maxArguments() {
    return 6;
  }

  @Override
  public DataType type() {
    return type;
  }

  @Override
  public int warmUpRows() {
    return AnomalyDetector.WARM_UP_ROWS;
  }

  @Override
  public Binding<AnomalyReading> plan(Arguments arguments) {
    return new Binding<>(AnomalyScores.of(this, arguments), this);
  }
}
