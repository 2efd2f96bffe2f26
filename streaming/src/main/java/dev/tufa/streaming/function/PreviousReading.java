package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * The value and the time of a series' last reading before each row. The first reading has no such
 * value, and its own time. A row has neither if it is no reading: if its value is NULL or NaN, or
 * if it is older than the last, when a counter would seem to have restarted.
 */
public record PreviousReading(List<Argument> inputs) implements Model<PreviousReading.Part> {
  private static final List<FunctionDefinition> PARTS =
      Stream.of(Part.values())
          .<FunctionDefinition>map(part -> new Builtin("previous_reading", 2, 2, true, part::plan))
          .toList();

  /** What is read. */
  public enum Part {
    VALUE,
    TIME;

    private Builtin.Typed plan(Arguments arguments) {
      Argument time = arguments.get(1);
      return new Builtin.Typed(
          this == VALUE ? DataType.DOUBLE : time.type(),
          new PreviousReading(List.of(arguments.number(0), time)),
          this);
    }
  }

  /** The call for the value, and that for the time. They are made together, in this order. */
  public static List<Call> calls(Argument value, Argument time) {
    return PARTS.stream().map(part -> new Call(part, List.of(value, time))).toList();
  }

  @Override
  public boolean ownsFrame() {
    return true;
  }

  @Override
  public Kernels newKernels(List<Part> readings) {
    return Last::new;
  }

  private static final class Last implements Kernel {
    private double value = Double.NaN;
    private long time = Long.MIN_VALUE;

    @Override
    public void process(Run run) {
      double[] values = run.doubles(0);
      long[] times = run.longs(1);
      double[] before = run.doubleResults(0);
      long[] since = run.longResults(1);
      for (int row = run.from; row < run.to; row++) {
        if (run.inputs[0].isNull(row)
            || run.inputs[1].isNull(row)
            || Double.isNaN(values[row])
            || times[row] < time) {
          run.setNull(row);
          continue;
        }
        before[row] = value;
        since[row] = time;
        if (Double.isNaN(value)) {
          run.results[0].setNull(row);
          since[row] = times[row];
        }
        value = values[row];
        time = times[row];
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeDouble(value);
      out.writeLong(time);
    }

    @Override
    public void read(DataInput in) throws IOException {
      value = in.readDouble();
      time = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 32;
    }
  }
}
