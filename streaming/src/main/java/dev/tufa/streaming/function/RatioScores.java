package dev.tufa.streaming.function;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.WarmUp;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.RatioDetector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The model behind each {@link RatioReading}. Calls with the same arguments share one per key. */
record RatioScores(AnomalyScores settings) implements Model<RatioReading> {
  private static final int TIME = 2;

  @Override
  public List<Argument> inputs() {
    return settings.inputs();
  }

  @Override
  public Kernels newKernels(List<RatioReading> readings) {
    return () ->
        new Scorer(readings, settings.millisPerTimeUnit(), new RatioDetector(settings.options()));
  }

  private record Scorer(List<RatioReading> readings, long millisPerTimeUnit, RatioDetector detector)
      implements Kernel {
    @Override
    public void process(Run run) {
      for (int position = run.from; position < run.to; position++) {
        if (run.inputs[0].isNull(position)
            || run.inputs[1].isNull(position)
            || !add(run, position)) {
          run.setNull(position);
          continue;
        }
        for (int i = 0; i < readings.size(); i++) {
          switch (readings.get(i)) {
            case RATIO_ANOMALY_SCORE -> run.doubleResults(i)[position] = detector.score();
            case IS_RATIO_ANOMALY -> run.longResults(i)[position] = detector.isAnomaly() ? 1 : 0;
            case IN_RATIO_INCIDENT -> run.longResults(i)[position] = detector.inIncident() ? 1 : 0;
          }
        }
      }
    }

    private boolean add(Run run, int position) {
      long time =
          run.inputs.length > TIME && !run.inputs[TIME].isNull(position)
              ? run.longs(TIME)[position] * millisPerTimeUnit
              : detector.time();
      try {
        return detector.add(run.doubles(0)[position], run.doubles(1)[position], time);
      } catch (IllegalArgumentException e) {
        String message = "A ratio's score cannot take this row: " + e.getMessage() + ".";
        run.fail(position, new TufaException(ErrorCode.INVALID_VALUE, message, e));
        return false;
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
}
