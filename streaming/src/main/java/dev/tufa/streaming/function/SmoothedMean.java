package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * {@code ewma(x, alpha)}: the first value, moved the share alpha of the way to each later one. The
 * recurrence is linear, so a summary can be continued from any start, and merged.
 */
record SmoothedMean(List<Argument> inputs, double alpha) implements Aggregation<Builtin.Only> {

  static Builtin.Typed plan(Arguments arguments) {
    double alpha = arguments.constant(1, Double.MIN_VALUE, 1, "a constant above 0, and at most 1");
    // One NaN would stay in the mean for good.
    Argument value = arguments.number(0).withNanAsNull();
    return new Builtin.Typed(
        DataType.DOUBLE, new SmoothedMean(List.of(value), alpha), Builtin.Only.RESULT);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new Mean(alpha);
  }

  private static final class Mean implements Summary {
    private final double alpha;
    private double first = Double.NaN;
    private double mean;

    /** The weight that a mean from before these values would have left. */
    private double decay = 1;

    Mean(double alpha) {
      this.alpha = alpha;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      for (int row = from; row < to; row++) {
        if (!inputs[0].isNull(row) && Double.isFinite(values[row])) {
          take(values[row], values[row], 1 - alpha);
        }
      }
    }

    private void take(double laterFirst, double laterMean, double laterDecay) {
      if (Double.isNaN(first)) {
        first = laterFirst;
        mean = laterMean;
      } else {
        mean = laterMean + laterDecay * (mean - laterFirst);
      }
      // Arithmetic on subnormal numbers is slow.
      decay = decay < Double.MIN_NORMAL ? 0 : decay * laterDecay;
    }

    @Override
    public void merge(Summary later) {
      Mean other = (Mean) later;
      if (!Double.isNaN(other.first)) {
        take(other.first, other.mean, other.decay);
      }
    }

    @Override
    public void clear() {
      first = Double.NaN;
      mean = 0;
      decay = 1;
    }

    @Override
    public void report(Vector[] results, int at) {
      results[0].set(at, Double.isNaN(first) ? null : mean);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeDouble(first);
      out.writeDouble(mean);
      out.writeDouble(decay);
    }

    @Override
    public void read(DataInput in) throws IOException {
      first = in.readDouble();
      mean = in.readDouble();
      decay = in.readDouble();
    }

    @Override
    public long memoryBytes() {
      return 48;
    }
  }
}
