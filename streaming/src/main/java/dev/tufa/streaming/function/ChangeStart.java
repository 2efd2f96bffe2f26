package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.udf.score.ChangeDater;
import dev.tufa.udf.score.ChangeDetector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/** {@code change_start(x, time)}: on a change point, when that change began. */
final class ChangeStart implements FunctionDefinition {
  private static final long NO_TIME = Long.MIN_VALUE;

  @Override
  public String name() {
    return "change_start";
  }

  @Override
  public int minArguments() {
    return 2;
  }

  @Override
  public int maxArguments() {
    return 2;
  }

  @Override
  public boolean isSequential() {
    return true;
  }

  @Override
  public DataType resultType(List<Argument> arguments) {
    return inputs(arguments).get(1).type();
  }

  @Override
  public Binding<?> bind(List<Argument> arguments, Over over) {
    over.requireWarmUp(name(), ChangeDetector.WARM_UP_ROWS);
    return new Binding<>(new Dating(inputs(arguments)), Builtin.Only.RESULT);
  }

  private List<Argument> inputs(List<Argument> given) {
    Arguments arguments = new Arguments(name(), given);
    if (!arguments.get(1).type().isTime()) {
      throw arguments.invalid(1, "a TIMESTAMP or DATE, not " + arguments.get(1).type());
    }
    return List.of(arguments.number(0), arguments.get(1));
  }

  private record Dating(List<Argument> inputs) implements Model<Builtin.Only> {
    @Override
    public Kernels newKernels(List<Builtin.Only> readings) {
      return () -> new Dater(new ChangeDater());
    }
  }

  private record Dater(ChangeDater dater) implements Kernel {
    @Override
    public void process(Run run) {
      double[] values = run.doubles(0);
      long[] times = run.longs(1);
      for (int position = run.from; position < run.to; position++) {
        long time = run.inputs[1].isNull(position) ? NO_TIME : times[position];
        if (!run.inputs[0].isNull(position)
            && dater.add(values[position], time)
            && dater.start() != NO_TIME) {
          run.longResults(0)[position] = dater.start();
        } else {
          run.setNull(position);
        }
      }
    }

    @Override
    public void write(DataOutput out) throws IOException {
      dater.write(out);
    }

    @Override
    public void read(DataInput in) throws IOException {
      dater.read(in);
    }

    @Override
    public long memoryBytes() {
      return 16 + dater.sizeBytes();
    }
  }
}
