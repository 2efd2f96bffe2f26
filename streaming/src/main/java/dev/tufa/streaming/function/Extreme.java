package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.LongRing;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code min} and {@code max}. NaN is above every number. */
record Extreme(List<Argument> inputs, boolean highest) implements Aggregation<Builtin.Only> {
  static Builtin.Typed plan(Arguments arguments, boolean highest) {
    DataType type = arguments.get(0).type();
    return new Builtin.Typed(type, new Extreme(arguments.all(), highest), Builtin.Only.RESULT);
  }

  private boolean isPrimitive() {
    DataType.Storage storage = inputs.get(0).type().storage();
    return storage == DataType.Storage.LONG || storage == DataType.Storage.DOUBLE;
  }

  /** Inverting every bit turns the order round, so that only the lowest is ever sought. */
  private long mask() {
    return highest ? -1 : 0;
  }

  @Override
  public Summary newSummary(List<Builtin.Only> readings) {
    return isPrimitive()
        ? new Lowest(mask())
        : new Fold(inputs.get(0).type(), (a, b) -> (Values.compare(a, b) < 0) == highest ? b : a);
  }

  @Override
  public @Nullable Slider newSlider(List<Builtin.Only> readings, Frame frame) {
    return isPrimitive() && frame.slides() ? new SlidingLowest(mask()) : null;
  }

  /** Arrays and rows may tie and yet differ, by the sign of a zero. */
  @Override
  public boolean takesAnyOrder() {
    DataType type = inputs.get(0).type();
    return type.storage() != DataType.Storage.OBJECT || type.kind() == DataType.Kind.DECIMAL;
  }

  private static final class Lowest implements Summary, Digest.Taker {
    private final long mask;
    private long lowest = Long.MAX_VALUE;
    private boolean found;

    Lowest(long mask) {
      this.mask = mask;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      Vector values = inputs[0];
      boolean[] nulls = values.nulls;
      long least = lowest;
      boolean isFound = false;
      for (int row = from; row < to; row++) {
        long value = Sortable.get(values, row) ^ mask;
        if (value <= least && (nulls == null || !nulls[row])) {
          least = value;
          isFound = true;
        }
      }
      lowest = least;
      found |= isFound;
    }

    @Override
    public void take(Digest values) {
      if (values.count() > 0) {
        add(mask == 0 ? values.min() : values.max());
      }
    }

    private void add(long sortable) {
      if ((sortable ^ mask) <= lowest) {
        lowest = sortable ^ mask;
        found = true;
      }
    }

    @Override
    public void addEach(Summary[] targets, int[] slots, Vector[] inputs, int from, int to) {
      Vector values = inputs[0];
      boolean[] nulls = values.nulls;
      for (int row = from; row < to; row++) {
        if (nulls == null || !nulls[row]) {
          ((Lowest) targets[slots[row]]).add(Sortable.get(values, row));
        }
      }
    }

    @Override
    public void merge(Summary later) {
      lowest = Math.min(lowest, ((Lowest) later).lowest);
      found |= ((Lowest) later).found;
    }

    @Override
    public void clear() {
      lowest = Long.MAX_VALUE;
      found = false;
    }

    @Override
    public void report(Vector[] results, int at) {
      if (found) {
        Sortable.set(results[0], at, lowest ^ mask);
      } else {
        results[0].setNull(at);
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(lowest);
      out.writeBoolean(found);
    }

    @Override
    public void read(DataInput in) throws IOException {
      lowest = in.readLong();
      found = in.readBoolean();
    }

    @Override
    public long memoryBytes() {
      return 32;
    }
  }

  /** Queues the values that no later one undercuts; they never fall. Amortised O(1) per row. */
  private static final class SlidingLowest implements Slider {
    private final long mask;
    private final LongRing candidates = new LongRing();

    SlidingLowest(long mask) {
      this.mask = mask;
    }

    @Override
    public void slide(Slide slide) {
      Vector values = slide.rows[0];
      Vector results = slide.run.results[0];
      int start = slide.start;
      int end = slide.end;
      for (int i = 0; i < slide.count; i++) {
        for (; end < slide.ends[i]; end++) {
          if (!values.isNull(end)) {
            long value = Sortable.get(values, end) ^ mask;
            while (!candidates.isEmpty() && candidates.last() > value) {
              candidates.removeLast();
            }
            candidates.add(value);
          }
        }
        for (; start < slide.starts[i]; start++) {
          if (!values.isNull(start) && candidates.first() == (Sortable.get(values, start) ^ mask)) {
            candidates.removeFirst();
          }
        }
        if (candidates.isEmpty()) {
          results.setNull(slide.at + i);
        } else {
          Sortable.set(results, slide.at + i, candidates.first() ^ mask);
        }
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      candidates.write(out);
    }

    @Override
    public void read(DataInput in) throws IOException {
      candidates.read(in);
    }

    @Override
    public long memoryBytes() {
      return 24 + candidates.memoryBytes();
    }
  }
}
