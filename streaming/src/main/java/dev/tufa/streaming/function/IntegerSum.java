package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** The sum of integers or booleans. Only a result that does not fit is an overflow. */
record IntegerSum(List<Argument> inputs) implements Aggregation<Builtin.Only> {
  static Builtin.Typed plan(Argument value) {
    return new Builtin.Typed(DataType.BIGINT, new IntegerSum(List.of(value)), Builtin.Only.RESULT);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new Total();
  }

  @Override
  public Slider newSlider(List<Builtin.Only> readings, Frame frame) {
    return new Total();
  }

  @Override
  public boolean takesAnyOrder() {
    return true;
  }

  private static final class Total implements Summary, Slider, Digest.Taker {
    /** Below it, every integer is a double. */
    private static final long EXACT = 1L << 53;

    private long count;

    /** The true sum is {@code sum + wraps * 2^64}. */
    private long sum;

    private long wraps;

    private void plus(long value) {
      long next = sum + value;
      if (((sum ^ next) & (value ^ next)) < 0) {
        wraps += value < 0 ? -1 : 1;
      }
      sum = next;
    }

    private void minus(long value) {
      long next = sum - value;
      if (((sum ^ value) & (sum ^ next)) < 0) {
        wraps += value < 0 ? 1 : -1;
      }
      sum = next;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      long[] values = ((LongVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          plus(values[row]);
          count++;
        }
      }
    }

    @Override
    public void slide(Slide slide) {
      long[] values = ((LongVector) slide.rows[0]).values;
      boolean[] nulls = slide.rows[0].nulls;
      long[] results = slide.run.longResults(0);
      int start = slide.start;
      int end = slide.end;
      for (int i = 0; i < slide.count; i++) {
        for (; end < slide.ends[i]; end++) {
          if (nulls == null || !nulls[end]) {
            plus(values[end]);
            count++;
          }
        }
        for (; start < slide.starts[i]; start++) {
          if (nulls == null || !nulls[start]) {
            minus(values[start]);
            count--;
          }
        }
        results[slide.at + i] = sum;
        if (count == 0) {
          slide.run.setNull(slide.at + i);
        } else if (wraps != 0) {
          slide.run.fail(slide.at + i, overflow());
        }
      }
    }

    private static TufaException overflow() {
      return new TufaException(
          ErrorCode.INVALID_VALUE,
          "Integer overflow: a sum does not fit a BIGINT. CAST its argument to DECIMAL or DOUBLE.");
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
      long[] values = ((LongVector) inputs[0]).values;
      boolean[] nulls = inputs[0].nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          Total total = (Total) targets[slots[row]];
          total.plus(values[row]);
          total.count++;
        }
      }
    }

    @Override
    public boolean canTake(Digest values) {
      return values.min() > -EXACT && values.max() < EXACT && Math.abs(values.high()) < 0x1p62;
    }

    @Override
    public void take(Digest values) {
      plus((long) values.high());
      plus((long) values.low());
      count += values.count();
    }

    @Override
    public void merge(Summary later) {
      Total other = (Total) later;
      plus(other.sum);
      wraps += other.wraps;
      count += other.count;
    }

    @Override
    public void clear() {
      count = 0;
      sum = 0;
      wraps = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      if (wraps != 0) {
        throw overflow();
      }
      ((LongVector) results[0]).values[at] = sum;
      if (count == 0) {
        results[0].setNull(at);
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
      out.writeLong(sum);
      out.writeLong(wraps);
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readLong();
      sum = in.readLong();
      wraps = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 40;
    }
  }
}
