package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.udf.score.AnomalyDetector;
import java.util.List;

/**
 * The scores of a ratio, as SQL functions: {@code f(part, whole, ...)}, then as in {@link
 * AnomalyReading}.
 */
public enum RatioReading implements ScoreFunction {
  RATIO_ANOMALY_SCORE,
  IS_RATIO_ANOMALY,
  IN_RATIO_INCIDENT;

  @Override
  public int minArguments() {
    return 2;
  }

  @Override
  public int maxArguments() {
    return 7;
  }

  @Override
  public DataType type() {
    return this == RATIO_ANOMALY_SCORE ? DataType.DOUBLE : DataType.BOOLEAN;
  }

  @Override
  public int warmUpRows() {
    return AnomalyDetector.WARM_UP_ROWS;
  }

  @Override
  public Binding<RatioReading> plan(Arguments arguments) {
    List<Argument> counts = List.of(arguments.number(0), arguments.number(1));
    return new Binding<>(new RatioScores(AnomalyScores.of(counts, arguments)), this);
  }
}
