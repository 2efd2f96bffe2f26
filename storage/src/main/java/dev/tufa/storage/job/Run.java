package dev.tufa.storage.job;

import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.Signal;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.WarmUp;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline on its way through a job's source. It is silent up to the point that the output
 * already reflects, which is how both a replay and a replaced rule's warm-up repeat nothing.
 */
final class Run {
  /** The command of a tick that is only there to serve more keys. */
  private static final String GO_ON = "";

  final JobPlan plan;
  final Map<String, String> facts;
  final ProblemRecorder problems;
  final Vitals vitals;
  final RunMemory memory;

  /** Takes the output instead of the job's own log, for a pipeline that several jobs share. */
  @Nullable Fanout fanout;

  private final StreamLog output;
  private final LogReader reader;
  private final Feeder feeder;
  private final LogPosition silentThrough;
  private @Nullable Signal signal;
  private long continuedClock = Long.MIN_VALUE;

  Run(
      Wiring wiring,
      JobPlan plan,
      Map<String, String> facts,
      LogPosition position,
      @Nullable Path folder) {
    memory = new RunMemory(plan.pipeline(), folder);
    this.plan = plan;
    this.facts = facts;
    output = wiring.output();
    Layout input = Objects.requireNonNullElse(plan.input(), wiring.source().layout());
    problems = new ProblemRecorder(input, wiring.source().confluence());
    vitals = new Vitals(input.schema().size(), facts);
    reader = wiring.source().readAs(wiring.owner(), input, position);
    List<Feeder.Input> inputs = List.of(new Feeder.Input(reader, plan.withOffset()));
    feeder = new Feeder(plan.pipeline(), inputs, problems, this::receive);
    silentThrough = output.cause();
  }

  LogPosition position() {
    return feeder.position();
  }

  private void receive(Signal received) {
    if (fanout != null) {
      signal = received;
    } else if (received.isFor(output)) {
      signal = received;
      if (received.onward() == null
          && received.command() != null
          && !received.command().equals(GO_ON)) {
        plan.commands().accept(received.command());
      }
    }
  }

  /** Takes one step, or says that there is no input for one. */
  boolean step() {
    LogPosition before = position();
    boolean silent = before.isBefore(silentThrough);
    LogPosition limit =
        fanout != null ? fanout.limit(before) : silent ? silentThrough : LogPosition.LAST;
    reader.stopAt(limit.min(LogPosition.before(before.offset() + memory.stepRows())));
    signal = null;
    Batch rows = feeder.step();
    if (rows == null) {
      return false;
    }
    noteProblems(feeder.pushed());
    Signal received = signal;
    if (fanout != null) {
      fanout.emit(before, position(), rows, received);
    } else if (!silent && (rows.size() > 0 || received != null)) {
      output.emit(position(), rows.sealedCopy(), received == null ? null : received.onward());
    }
    return true;
  }

  private void noteProblems(@Nullable LogEntry pushed) {
    long late = problems.late.count();
    long failed = problems.failed.count();
    problems.endStep(pushed, position().clock());
    vitals.note(
        pushed == null ? null : pushed.rows(),
        problems.late.count() - late,
        problems.failed.count() - failed);
  }

  void requestTick() {
    feeder.requestTick();
  }

  /** If the last tick left keys that are due, writes another at once, and says so. */
  boolean continueTick() {
    if (!memory.hasOverdueKeys() || continuedClock == position().clock()) {
      return false;
    }
    continuedClock = position().clock();
    try {
      output.command(GO_ON);
      return true;
    } catch (TufaException e) {
      return false; // The keys stay due, and an ordinary tick serves them.
    }
  }

  List<KeyedState<?>> states() {
    return plan.pipeline().states();
  }

  /** Of the keys that are on the heap. */
  @Nullable WarmUp warmUp() {
    WarmUp slowest = null;
    for (KeyedState<?> state : states()) {
      for (int slot : state.slots().toIntArray()) {
        slowest = WarmUp.slower(slowest, state.get(slot).warmUp());
      }
    }
    return slowest;
  }
}
