package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.time.KeyClock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates of the steps from each of a series' readings to the next: {@code increase}, {@code
 * rate} and {@code time_weighted_avg}.
 *
 * <p>The inputs are a value, its time, and those of the {@link PreviousReading}. Each row so brings
 * the step that leads to it, and a summary is compact and takes rows in any order.
 *
 * @param countsLeadIn whether the step into the earliest row counts, so that windows which follow
 *     each other lose none
 */
record Steps(List<Argument> inputs, StepFunction.Measure measure, boolean countsLeadIn)
    implements Aggregation<StepFunction> {

  @Override
  public Summary newSummary(List<StepFunction> readings) {
    return new Total(this, readings);
  }

  private static final class Total implements Summary {
    private final Steps steps;
    private final List<StepFunction> readings;
    private final long millisPerUnit;

    private long rows;
    private double sumOfValues;
    private long earliest;
    // The step into the earliest row is kept apart from the others.
    private long leadCount;
    private double leadAmount;
    private long leadMillis;
    private long count;
    private double amount;
    private long millis;

    Total(Steps steps, List<StepFunction> readings) {
      this.steps = steps;
      this.readings = readings;
      millisPerUnit = KeyClock.millisPerUnit(steps.inputs.get(1).type());
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      double[] values = ((DoubleVector) inputs[0]).values;
      long[] times = ((LongVector) inputs[1]).values;
      double[] before = ((DoubleVector) inputs[2]).values;
      long[] since = ((LongVector) inputs[3]).values;
      for (int row = from; row < to; row++) {
        if (inputs[3].isNull(row)) {
          continue;
        }
        if (inputs[2].isNull(row)) {
          addLead(times[row], 0, 0, 0);
        } else {
          long length = (times[row] - since[row]) * millisPerUnit;
          addLead(times[row], 1, steps.measure.of(before[row], values[row], length), length);
        }
        rows++;
        sumOfValues += values[row];
      }
    }

    private void addLead(long time, long stepCount, double stepAmount, long stepMillis) {
      if (rows > 0 && time >= earliest) {
        addSteps(stepCount, stepAmount, stepMillis);
        return;
      }
      addSteps(leadCount, leadAmount, leadMillis);
      earliest = time;
      leadCount = stepCount;
      leadAmount = stepAmount;
      leadMillis = stepMillis;
    }

    private void addSteps(long stepCount, double stepAmount, long stepMillis) {
      count += stepCount;
      amount += stepAmount;
      millis += stepMillis;
    }

    @Override
    public void merge(Summary later) {
      Total other = (Total) later;
      if (other.rows > 0) {
        addLead(other.earliest, other.leadCount, other.leadAmount, other.leadMillis);
        addSteps(other.count, other.amount, other.millis);
        rows += other.rows;
        sumOfValues += other.sumOfValues;
      }
    }

    @Override
    public void clear() {
      rows = earliest = leadCount = leadMillis = count = millis = 0;
      sumOfValues = leadAmount = amount = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      for (int i = 0; i < results.length; i++) {
        results[i].set(at, read(readings.get(i)));
      }
    }

    private @Nullable Double read(StepFunction reading) {
      boolean leads = steps.countsLeadIn;
      double total = leads ? leadAmount + amount : amount;
      long length = leads ? leadMillis + millis : millis;
      return switch (reading) {
        case INCREASE -> (leads ? leadCount + count : count) == 0 ? null : total;
        case RATE -> length == 0 ? null : total * 1000 / length;
        case TIME_WEIGHTED_AVG ->
            rows == 0 ? null : millis == 0 ? sumOfValues / rows : amount / millis;
      };
    }

    @Override
    public void write(DataOutput out) throws IOException {
      for (long number : new long[] {rows, earliest, leadCount, leadMillis, count, millis}) {
        out.writeLong(number);
      }
      out.writeDouble(sumOfValues);
      out.writeDouble(leadAmount);
      out.writeDouble(amount);
    }

    @Override
    public void read(DataInput in) throws IOException {
      rows = in.readLong();
      earliest = in.readLong();
      leadCount = in.readLong();
      leadMillis = in.readLong();
      count = in.readLong();
      millis = in.readLong();
      sumOfValues = in.readDouble();
      leadAmount = in.readDouble();
      amount = in.readDouble();
    }

    @Override
    public long memoryBytes() {
      return 104;
    }
  }
}
