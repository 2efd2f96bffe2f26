package dev.tufa.streaming.function;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.breach.AlertClause;
import dev.tufa.streaming.breach.Transition;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code alert_state(time, [step,] raise [, for [, in, every]] [, clear [, for [, in, every]]])}:
 * 'RAISED' on the row that begins an incident, 'CLEARED' on the row that ends it, and otherwise
 * NULL.
 *
 * @param clear null where an incident ends as soon as {@code raise} is not met
 */
record AlertState(List<Argument> inputs, AlertClause raise, @Nullable AlertClause clear)
    implements Model<Builtin.Only> {
  private static final int TIME = 0;
  private static final int RAISE = 1;
  private static final int CLEAR = 2;

  static Builtin.Typed plan(Arguments arguments) {
    DataType.Kind time = arguments.get(TIME).type().kind();
    if (time != DataType.Kind.TIMESTAMP && time != DataType.Kind.DATE) {
      throw arguments.invalid(TIME, "a TIMESTAMP or DATE");
    }
    List<Argument> inputs = new ArrayList<>(List.of(arguments.get(TIME)));
    List<AlertClause> clauses = new ArrayList<>();
    boolean hasStep = arguments.count() > 2 && isDuration(arguments.get(1));
    long step = hasStep ? (Long) requireNonNull(arguments.get(1).value()) : 0;
    for (int next = hasStep ? 2 : 1; next < arguments.count(); ) {
      if (arguments.get(next).type().kind() != DataType.Kind.BOOLEAN || clauses.size() == 2) {
        throw arguments.invalid(next, "one of at most two conditions, or a constant interval");
      }
      inputs.add(arguments.get(next++));
      LongArrayList durations = new LongArrayList();
      for (; next < arguments.count() && isDuration(arguments.get(next)); next++) {
        durations.add(((Long) requireNonNull(arguments.get(next).value())).longValue());
      }
      clauses.add(AlertClause.of(durations.toLongArray()).onWindowsEvery(step));
    }
    var model = new AlertState(inputs, clauses.get(0), clauses.size() > 1 ? clauses.get(1) : null);
    return new Builtin.Typed(DataType.VARCHAR, model, Builtin.Only.RESULT);
  }

  private static boolean isDuration(Argument argument) {
    return argument.type().kind() == DataType.Kind.INTERVAL_MILLIS && argument.value() != null;
  }

  @Override
  public Kernels newKernels(List<Builtin.Only> readings) {
    return () -> new Incident(this);
  }

  private static final class Incident implements Kernel {
    private final AlertState model;
    private final AlertClause.Progress raise;
    private final AlertClause.@Nullable Progress clear;
    private boolean open;

    Incident(AlertState model) {
      this.model = model;
      raise = model.raise.start();
      clear = model.clear == null ? null : model.clear.start();
    }

    @Override
    public void process(Run run) {
      boolean dates = model.inputs.get(TIME).type().kind() == DataType.Kind.DATE;
      long millisPerUnit = dates ? Values.MILLIS_PER_DAY : 1;
      long[] times = run.longs(TIME);
      Arrays.fill(run.results[0].writableNulls(), run.from, run.to, true);
      for (int position = run.from; position < run.to; position++) {
        if (!run.inputs[TIME].isNull(position)
            && changes(run, position, times[position] * millisPerUnit)) {
          open = !open;
          run.results[0].set(position, (open ? Transition.RAISED : Transition.CLEARED).name());
        }
      }
    }

    private boolean changes(Run run, int position, long time) {
      boolean clearing = open && clear != null;
      AlertClause.Progress clause = clearing ? requireNonNull(clear) : raise;
      int input = clearing ? CLEAR : RAISE;
      if (run.inputs[input].isNull(position)) {
        clause.skip(time);
        return false;
      }
      boolean met = clause.isMetAfter(time, run.longs(input)[position] != 0);
      if (clear == null) {
        return met != open;
      }
      if (met) {
        (open ? raise : clear).restart(time);
      }
      return met;
    }

    @Override
    public void carryOver(Kernel undone) {
      open = ((Incident) undone).open;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(open);
      raise.write(out);
      if (clear != null) {
        clear.write(out);
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      open = in.readBoolean();
      raise.read(in);
      if (clear != null) {
        clear.read(in);
      }
    }

    @Override
    public long memoryBytes() {
      return 32 + raise.memoryBytes() + (clear == null ? 0 : clear.memoryBytes());
    }
  }
}
