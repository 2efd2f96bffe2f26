package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code count(*)} and {@code count(x)}. */
record Count(List<Argument> inputs) implements Aggregation<Builtin.Only> {
  static Builtin.Typed plan(Arguments arguments) {
    return new Builtin.Typed(DataType.BIGINT, new Count(arguments.all()), Builtin.Only.RESULT);
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return new Counter(!inputs.isEmpty());
  }

  @Override
  public Slider newSlider(List<Builtin.Only> readings, Frame frame) {
    return new Counter(!inputs.isEmpty());
  }

  @Override
  public boolean takesAnyOrder() {
    return true;
  }

  private static final class Counter implements Summary, Slider, Digest.Taker {
    private final boolean skipsNulls;
    private long count;

    Counter(boolean skipsNulls) {
      this.skipsNulls = skipsNulls;
    }

    private static int count(boolean @Nullable [] nulls, int from, int to) {
      int count = to - from;
      for (int row = from; nulls != null && row < to; row++) {
        count -= nulls[row] ? 1 : 0;
      }
      return count;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      count += count(skipsNulls ? inputs[0].nulls : null, from, to);
    }

    @Override
    public void slide(Slide slide) {
      boolean[] nulls = skipsNulls ? slide.rows[0].nulls : null;
      long[] results = slide.run.longResults(0);
      int start = slide.start;
      int end = slide.end;
      for (int i = 0; i < slide.count; i++) {
        count += count(nulls, end, slide.ends[i]) - count(nulls, start, slide.starts[i]);
        start = slide.starts[i];
        end = slide.ends[i];
        results[slide.at + i] = count;
      }
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {

      boolean[] nulls = skipsNulls ? inputs[0].nulls : null;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          ((Counter) targets[slots[row]]).count++;
        }
      }
    }

    @Override
    public void take(Digest values) {
      count += values.count();
    }

    @Override
    public void merge(Summary later) {
      count += ((Counter) later).count;
    }

    @Override
    public void clear() {
      count = 0;
    }

    @Override
    public void report(Vector[] results, int at) {
      ((LongVector) results[0]).values[at] = count;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(count);
    }

    @Override
    public void read(DataInput in) throws IOException {
      count = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 24;
    }
  }
}
