package dev.tufa.streaming.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.ObjectVector;
import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;

/** The exact sum of decimals. */
record DecimalSum(List<Argument> inputs) implements Aggregation<Builtin.Only> {
  private static final int PRECISION = 38;
  private static final int LONG_DIGITS = 18;

  static Builtin.Typed plan(Argument value) {
    DataType type = DataType.of(DataType.Kind.DECIMAL, PRECISION, value.type().scale());
    return new Builtin.Typed(type, new DecimalSum(List.of(value)), Builtin.Only.RESULT);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new Total(inputs.get(0).type());
  }

  @Override
  public Slider newSlider(List<Builtin.Only> readings, Frame frame) {
    return new Total(inputs.get(0).type());
  }

  @Override
  public boolean takesAnyOrder() {
    return true;
  }

  private static final class Total extends StepwiseSlider implements Summary {
    private final DataType type;
    private BigDecimal sum = BigDecimal.ZERO;
    private long count;

    /**
     * In units of the last digit, what is still to be added to the sum. It spares an object a row.
     */
    private long pending;

    Total(DataType type) {
      this.type = type;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      for (int row = from; row < to; row++) {
        if (inputs[0].get(row) instanceof BigDecimal value) {
          add(value);
        }
      }
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
      Object[] values = ((ObjectVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          ((Total) targets[slots[row]]).add((BigDecimal) values[row]);
        }
      }
    }

    private void add(BigDecimal value) {
      if (type.precision() > LONG_DIGITS
          || value.scale() != type.scale()
          || Math.abs(pending) > Long.MAX_VALUE / 2) {
        sum = sum().add(value);
      } else {
        pending = Math.addExact(pending, value.scaleByPowerOfTen(type.scale()).longValueExact());
      }
      count++;
    }

    private BigDecimal sum() {
      if (pending != 0 || (count > 0 && sum.scale() < type.scale())) {
        sum = sum.add(BigDecimal.valueOf(pending, type.scale()));
        pending = 0;
      }
      return sum;
    }

    @Override
    void enter(Slide slide, int from, int to) {
      for (int row = from; row < to; row++) {
        if (slide.rows[0].get(row) instanceof BigDecimal value) {
          sum = sum.add(value);
          count++;
        }
      }
    }

    @Override
    void leave(Slide slide, int from, int to) {
      for (int row = from; row < to; row++) {
        if (slide.rows[0].get(row) instanceof BigDecimal value) {
          sum = sum.subtract(value);
          count--;
        }
      }
    }

    @Override
    public void merge(Summary later) {
      sum = sum.add(((Total) later).sum());
      count += ((Total) later).count;
    }

    @Override
    public void clear() {
      sum = BigDecimal.ZERO;
      count = 0;
      pending = 0;
    }

    @Override
    void report(Slide slide, int start, int end, int at) {
      report(slide.run.results, at);
    }

    @Override
    public void report(Vector[] results, int at) {
      if (sum().precision() > PRECISION) {
        throw new TufaException(
            ErrorCode.INVALID_VALUE,
            "Decimal overflow: a sum has over 38 digits. CAST its argument to DOUBLE.");
      }
      results[0].set(at, count == 0 ? null : sum);
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
      ValueCodec.write(out, type, sum());
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readLong();
      pending = 0;
      sum = (BigDecimal) requireNonNull(ValueCodec.read(in, type));
    }

    @Override
    public long memoryBytes() {
      return 80;
    }
  }
}
