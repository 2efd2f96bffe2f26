package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** Sum, mean, variance and deviation of doubles. See {@link Moment} for how they are kept. */
record Moments(List<Argument> inputs, boolean centred) implements Aggregation<Moment> {
  @Override
  public Summary newSummary(List<Moment> readings) {
    return new Sums(readings, centred);
  }

  @Override
  public Slider newSlider(List<Moment> readings, Frame frame) {
    return new SlidingMoments(readings, centred);
  }

  @Override
  public Aggregation<Moment> forWholeGroup(Moment reading) {
    return reading == Moment.SUM || reading == Moment.MEAN ? new ExactMoments(inputs) : this;
  }

  private static final class Sums implements Summary {
    private final List<Moment> readings;
    private final boolean centred;
    private long count;
    private double centre;
    private double sum;
    private double squares;

    Sums(List<Moment> readings, boolean centred) {
      this.readings = readings;
      this.centred = centred;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      if (nulls == null && count > 0) {
        addAll(values, from, to);
        return;
      }
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          add(values[row]);
        }
      }
    }

    /** The same additions in the same order, with the sums kept in registers. */
    private void addAll(double[] values, int from, int to) {
      double total = sum;
      double totalOfSquares = squares;
      for (int row = from; row < to; row++) {
        double distance = values[row] - centre;
        total += distance;
        totalOfSquares += distance * distance;
      }
      count += to - from;
      sum = total;
      squares = totalOfSquares;
    }

    private void add(double value) {
      if (count++ == 0 && centred && Double.isFinite(value)) {
        centre = value;
      }
      double distance = value - centre;
      sum += distance;
      squares += distance * distance;
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          ((Sums) targets[slots[row]]).add(values[row]);
        }
      }
    }

    @Override
    public void merge(Summary later) {
      Sums other = (Sums) later;
      if (count == 0) {
        centre = other.centre;
        sum = other.sum;
        squares = other.squares;
      } else if (other.count > 0) {
        double gap = other.centre - centre;
        double moved = other.sum + (double) other.count * gap;
        sum += moved;
        squares += other.squares + gap * (other.sum + moved);
      }
      count += other.count;
    }

    @Override
    public void clear() {
      count = 0;
      centre = 0;
      sum = 0;
      squares = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      for (int i = 0; i < results.length; i++) {
        Moment reading = readings.get(i);
        if (count < reading.minCount) {
          results[i].setNull(at);
        } else {
          ((DoubleVector) results[i]).values[at] = reading.of((double) count, centre, sum, squares);
        }
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
      out.writeDouble(centre);
      out.writeDouble(sum);
      out.writeDouble(squares);
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readLong();
      centre = in.readDouble();
      sum = in.readDouble();
      squares = in.readDouble();
    }

    @Override
    public long memoryBytes() {
      return 56;
    }
  }
}
