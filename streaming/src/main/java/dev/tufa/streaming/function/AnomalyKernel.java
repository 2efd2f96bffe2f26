package dev.tufa.streaming.function;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.WarmUp;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyKind;
import dev.tufa.udf.score.Detector;
import dev.tufa.udf.score.JointDetector;
import it.unimi.dsi.fastutil.doubles.DoubleImmutableList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Feeds one key's rows to its detector, and writes the readings that the query asks for. */
abstract sealed class AnomalyKernel<D extends Detector> implements Kernel {
  final D detector;
  private final long millisPerTimeUnit;

  /** For each reading, its place among the results, or -1. */
  private final int[] resultOf;

  private AnomalyKernel(AnomalyScores model, int[] resultOf, D detector) {
    this.millisPerTimeUnit = model.millisPerTimeUnit();
    this.resultOf = resultOf;
    this.detector = detector;
  }

  static final class OfNumbers extends AnomalyKernel<AnomalyDetector> {
    OfNumbers(AnomalyScores model, int[] resultOf) {
      super(model, resultOf, new AnomalyDetector(model.options()));
    }

    @Override
    public void process(Run run) {
      double[] values = run.doubles(0);
      int expected = resultOf(AnomalyReading.EXPECTED_VALUE);
      int lower = resultOf(AnomalyReading.LOWER_BOUND);
      int upper = resultOf(AnomalyReading.UPPER_BOUND);
      for (int position = run.from; position < run.to; position++) {
        if (run.inputs[0].isNull(position) || !add(run, position, values[position])) {
          run.setNull(position);
          continue;
        }
        reportVerdict(run, position);
        if (expected >= 0) {
          run.doubleResults(expected)[position] = detector.expectedValue();
        }
        if (lower >= 0) {
          run.doubleResults(lower)[position] = detector.lowerBound();
        }
        if (upper >= 0) {
          run.doubleResults(upper)[position] = detector.upperBound();
        }
      }
    }

    private boolean add(Run run, int position, double value) {
      return hasTime(run, position)
          ? detector.add(value, time(run, position))
          : detector.add(value);
    }
  }

  static final class OfArrays extends AnomalyKernel<JointDetector> {
    OfArrays(AnomalyScores model, int[] resultOf) {
      super(model, resultOf, new JointDetector(model.options()));
    }

    @Override
    public void process(Run run) {
      int causes = resultOf(AnomalyReading.ANOMALY_CAUSES);
      for (int position = run.from; position < run.to; position++) {
        if (!(run.inputs[0].get(position) instanceof List<?> row) || !add(run, position, row)) {
          run.setNull(position);
          continue;
        }
        reportVerdict(run, position);
        if (causes >= 0) {
          run.results[causes].set(position, new DoubleImmutableList(detector.causes()));
        }
      }
    }

    private boolean add(Run run, int position, List<?> row) {
      double[] values = new double[row.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = row.get(i) instanceof Number number ? number.doubleValue() : Double.NaN;
      }
      try {
        return hasTime(run, position)
            ? detector.add(values, time(run, position))
            : detector.add(values);
      } catch (IllegalArgumentException e) {
        String message = "An anomaly score cannot take this row: " + e.getMessage() + ".";
        run.fail(position, new TufaException(ErrorCode.INVALID_VALUE, message, e));
        return false;
      }
    }
  }

  final int resultOf(AnomalyReading reading) {
    return resultOf[reading.ordinal()];
  }

  static boolean hasTime(Run run, int position) {
    return run.inputs.length > 1 && !run.inputs[1].isNull(position);
  }

  final long time(Run run, int position) {
    return run.longs(1)[position] * millisPerTimeUnit;
  }

  final void reportVerdict(Run run, int position) {
    int score = resultOf(AnomalyReading.ANOMALY_SCORE);
    if (score >= 0) {
      run.doubleResults(score)[position] = detector.score();
    }
    int flag = resultOf(AnomalyReading.IS_ANOMALY);
    if (flag >= 0) {
      run.longResults(flag)[position] = detector.isAnomaly() ? 1 : 0;
    }
    int incident = resultOf(AnomalyReading.IN_INCIDENT);
    if (incident >= 0) {
      run.longResults(incident)[position] = detector.inIncident() ? 1 : 0;
    }
    int word = resultOf(AnomalyReading.ANOMALY_KIND);
    if (word >= 0) {
      AnomalyKind kind = detector.kind();
      run.results[word].set(position, kind == null ? null : kind.word());
    }
  }

  @Override
  public @Nullable WarmUp warmUp() {
    return WarmUp.of(detector.rows(), AnomalyDetector.WARM_UP_ROWS);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    detector.write(out);
  }

  @Override
  public void read(DataInput in) throws IOException {
    detector.read(in);
  }

  @Override
  public long memoryBytes() {
    return 32 + detector.sizeBytes();
  }
}
