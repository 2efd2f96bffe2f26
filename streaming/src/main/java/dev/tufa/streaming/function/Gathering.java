package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.ValueCodec;
import dev.tufa.streaming.batch.Vector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An aggregate that keeps its arguments, row by row, and works on them when it is read. */
public record Gathering(List<Argument> inputs, Finisher finisher)
    implements Aggregation<Gathering.Finisher> {
  private static final int VALUE_BYTES = 48;

  /** Gives the stored form of a result. Equal finishers give equal results. */
  public interface Finisher {
    /** The rows are in order of arrival, and must stay as they are. */
    @Nullable Object of(List<@Nullable Object[]> rows);
  }

  public Binding<?> binding() {
    return new Binding<>(this, finisher);
  }

  @Override
  public boolean isCompact() {
    return false;
  }

  @Override
  public Summary newSummary(List<Finisher> readings) {
    return new Rows(this);
  }

  private static final class Rows implements Summary {
    private final Gathering call;
    private final List<@Nullable Object[]> rows = new ArrayList<>();

    Rows(Gathering call) {
      this.call = call;
    }

    @Override
    public void add(Vector[] inputs, int from, int to) {
      for (int row = from; row < to; row++) {
        @Nullable Object[] values = new Object[call.inputs.size()];
        for (int i = 0; i < values.length; i++) {
          values[i] = inputs[i].get(row);
        }
        rows.add(values);
      }
    }

    @Override
    public void merge(Summary later) {
      rows.addAll(((Rows) later).rows);
    }

    @Override
    public void clear() {
      rows.clear();
    }

    @Override
    public void report(Vector[] results, int at) {
      Object result = call.finisher.of(rows);
      Arrays.stream(results).forEach(column -> column.set(at, result));
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(rows.size());
      for (@Nullable Object[] row : rows) {
        for (int i = 0; i < row.length; i++) {
          ValueCodec.write(out, call.inputs.get(i).type(), row[i]);
        }
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      for (int left = in.readInt(); left > 0; left--) {
        @Nullable Object[] row = new Object[call.inputs.size()];
        for (int i = 0; i < row.length; i++) {
          row[i] = ValueCodec.read(in, call.inputs.get(i).type());
        }
        rows.add(row);
      }
    }

    @Override
    public long memoryBytes() {
      return (rows.size() + 1L) * (call.inputs.size() + 1) * VALUE_BYTES;
    }
  }
}
