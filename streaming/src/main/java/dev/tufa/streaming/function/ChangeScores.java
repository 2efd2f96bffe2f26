package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.udf.score.ChangeDetector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** {@code change_score} and {@code is_change_point}, which share one detector per key. */
record ChangeScores(List<Argument> inputs) implements Model<ChangeScores.Reading> {
  enum Reading implements ScoreFunction {
    CHANGE_SCORE,
    IS_CHANGE_POINT;

    @Override
    public int maxArguments() {
      return 1;
    }

    @Override
    public DataType type() {
      return this == IS_CHANGE_POINT ? DataType.BOOLEAN : DataType.DOUBLE;
    }

    @Override
    public int warmUpRows() {
      return ChangeDetector.WARM_UP_ROWS;
    }

    @Override
    public Binding<Reading> plan(Arguments arguments) {
      return new Binding<>(new ChangeScores(List.of(arguments.number(0))), this);
    }
  }

  @Override
  public Kernels newKernels(List<Reading> readings) {
    int score = readings.indexOf(Reading.CHANGE_SCORE);
    int flag = readings.indexOf(Reading.IS_CHANGE_POINT);
    return () -> new Scorer(score, flag, new ChangeDetector());
  }

  /** {@code score} and {@code flag} are places among the results, or -1. */
  private record Scorer(int score, int flag, ChangeDetector detector) implements Kernel {
    @Override
    public void process(Run run) {
      double[] values = run.doubles(0);
      for (int position = run.from; position < run.to; position++) {
        if (run.inputs[0].isNull(position) || !detector.add(values[position])) {
          run.setNull(position);
          continue;
        }
        if (score >= 0) {
          run.doubleResults(score)[position] = detector.score();
        }
        if (flag >= 0) {
          run.longResults(flag)[position] = detector.isChangePoint() ? 1 : 0;
        }
      }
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
      return 24 + detector.sizeBytes();
    }
  }
}
