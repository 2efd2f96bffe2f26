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
 * NULL. A condition may be given in parts, as {@code a, 'OR', b}. It is then also false where some
 * part is false, and those that are NULL were not true when last known.
 *
 * @param clear null where an incident ends as soon as {@code raise} is not met
 */
record AlertState(List<Argument> inputs, Condition raise, @Nullable Condition clear)
    implements Model<Builtin.Only> {
  static final int MAX_ARGUMENTS = 6 + 4 * AlertClause.MAX_ALTERNATIVES;
  private static final int TIME = 0;

  /** Its parts are the inputs {@code from} up to {@code to}. */
  record Condition(int from, int to, AlertClause clause) {}

  static Builtin.Typed plan(Arguments arguments) {
    DataType.Kind time = arguments.get(TIME).type().kind();
    if (time != DataType.Kind.TIMESTAMP && time != DataType.Kind.DATE) {
      throw arguments.invalid(TIME, "a TIMESTAMP or DATE");
    }
    List<Argument> inputs = new ArrayList<>(List.of(arguments.get(TIME)));
    List<Condition> clauses = new ArrayList<>();
    boolean hasStep = arguments.count() > 2 && isDuration(arguments.get(1));
    long step = hasStep ? (Long) requireNonNull(arguments.get(1).value()) : 0;
    for (int next = hasStep ? 2 : 1; next < arguments.count(); ) {
      if (arguments.get(next).type().kind() != DataType.Kind.BOOLEAN || clauses.size() == 2) {
        throw arguments.invalid(next, "one of at most two conditions, or a constant interval");
      }
      int from = inputs.size();
      inputs.add(arguments.get(next++));
      for (; next + 1 < arguments.count() && "OR".equals(arguments.get(next).value()); next += 2) {
        if (arguments.get(next + 1).type().kind() != DataType.Kind.BOOLEAN
            || inputs.size() - from == AlertClause.MAX_ALTERNATIVES) {
          throw arguments.invalid(
              next + 1, "one of at most " + AlertClause.MAX_ALTERNATIVES + " parts of a condition");
        }
        inputs.add(arguments.get(next + 1));
      }
      LongArrayList durations = new LongArrayList();
      for (; next < arguments.count() && isDuration(arguments.get(next)); next++) {
        durations.add(((Long) requireNonNull(arguments.get(next).value())).longValue());
      }
      AlertClause clause = AlertClause.of(durations.toLongArray()).onWindowsEvery(step);
      clauses.add(new Condition(from, inputs.size(), clause));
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
    private static final int IS_OPEN = 1;
    private static final int HOLDS_PARTS = 2;

    private final AlertState model;
    private final AlertClause.Progress raise;
    private final AlertClause.@Nullable Progress clear;
    private boolean open;

    /** By input, less one: whether that part was true when it was last not NULL. */
    private int held;

    Incident(AlertState model) {
      this.model = model;
      raise = model.raise.clause.start();
      clear = model.clear == null ? null : model.clear.clause.start();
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
      int known = readParts(run, position);
      Condition condition = clearing ? requireNonNull(model.clear) : model.raise;
      int parts = ((1 << (condition.to - condition.from)) - 1) << (condition.from - 1);
      boolean isTrue = (held & known & parts) != 0;
      if (!isTrue && ((known & parts) == 0 || (held & parts) != 0)) {
        clause.skip(time);
        return false;
      }
      boolean met = clause.isMetAfter(time, isTrue);
      if (clear == null) {
        return met != open;
      }
      if (met) {
        (open ? raise : clear).restart(time);
      }
      return met;
    }

    /** Returns the parts that are not NULL. */
    private int readParts(Run run, int position) {
      int known = 0;
      for (int input = TIME + 1; input < run.inputs.length; input++) {
        if (!run.inputs[input].isNull(position)) {
          int part = 1 << (input - 1);
          known |= part;
          held = run.longs(input)[position] != 0 ? held | part : held & ~part;
        }
      }
      return known;
    }

    @Override
    public void carryOver(Kernel undone) {
      open = ((Incident) undone).open;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeByte((open ? IS_OPEN : 0) | (held != 0 ? HOLDS_PARTS : 0));
      if (held != 0) {
        out.writeInt(held);
      }
      raise.write(out);
      if (clear != null) {
        clear.write(out);
      }
    }

    @Override
    public void read(DataInput in) throws IOException {
      int flags = in.readByte();
      open = (flags & IS_OPEN) != 0;
      held = (flags & HOLDS_PARTS) != 0 ? in.readInt() : 0;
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
