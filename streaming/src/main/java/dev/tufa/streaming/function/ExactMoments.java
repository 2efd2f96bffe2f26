package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.util.List;

/** The sum and the mean of a whole group's doubles, from an {@link ExactSum}. */
record ExactMoments(List<Argument> inputs) implements Aggregation<Moment> {
  @Override
  public Summary newSummary(List<Moment> readings) {
    return new Total(readings);
  }

  @Override
  public boolean takesAnyOrder() {
    return true;
  }

  /** It is the sum, and does not hold one, to spare each row a trip to memory. */
  private static final class Total extends ExactSum implements Summary, Digest.Taker {
    private final List<Moment> readings;
    private long count;

    Total(List<Moment> readings) {
      this.readings = readings;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      count += add(((DoubleVector) inputs[0]).values, inputs[0].nulls, from, to);
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          Total total = (Total) targets[slots[row]];
          total.add(values[row]);
          total.count++;
        }
      }
    }

    @Override
    public boolean canTake(Digest values) {
      return !Double.isNaN(values.high());
    }

    @Override
    public void take(Digest values) {
      add(values.high());
      add(values.low());
      count += values.count();
    }

    @Override
    public void merge(Summary later) {
      add((Total) later);
      count += ((Total) later).count;
    }

    @Override
    public void clear() {
      super.clear();
      count = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      for (int i = 0; i < results.length; i++) {
        if (count == 0) {
          results[i].setNull(at);
        } else {
          ((DoubleVector) results[i]).values[at] =
              readings.get(i) == Moment.SUM ? value() : mean(count);
        }
      }
    }

    @Override
    public void write(DataOutput out) {
      throw notSaved();
    }

    @Override
    public void read(DataInput in) {
      throw notSaved();
    }

    private static IllegalStateException notSaved() {
      return new IllegalStateException("A whole group is of history, whose state is never saved");
    }

    @Override
    public long memoryBytes() {
      return 56;
    }
  }
}
