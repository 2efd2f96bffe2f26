package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.aggregate.HopAggregate;
import dev.tufa.streaming.aggregate.Sessions;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.rowpattern.RowPatternMatcher;
import dev.tufa.streaming.time.Rewinder;
import dev.tufa.streaming.time.TimeGate;
import dev.tufa.streaming.window.WindowOperator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Makes the gates of one pipeline, and joins to each the operators that go by it. */
final class GateLinks {
  private final Program program;
  private final Map<Plan.Gate, TimeGate> gates = new HashMap<>();

  GateLinks(Program program) {
    this.program = program;
  }

  TimeGate operator(Plan.Gate gate) {
    TimeGate operator =
        new TimeGate(
            gate.input().schema(),
            gate.keys(),
            gate.timeColumn(),
            gate.timing(),
            gate.holdsSuspects());
    if (!gate.holdsSuspects()
        && program.parts().stream()
            .anyMatch(part -> part instanceof Plan.Gate other && other.holdsSuspects())) {
      operator.listNoStrays();
    }
    operator.moveOnly(program.isRead(gate));
    gates.put(gate, operator);
    return operator;
  }

  /** The operator to run for a stage: the given one, or one around it. */
  Operator join(Plan.Stage stage, Operator operator) {
    KeyedState<?> state = operator.state();
    if (state == null || stage instanceof Plan.Gate || stage instanceof Plan.Limit) {
      return operator;
    }
    if (stage instanceof Plan.HopGroup hop && operator instanceof HopAggregate windows) {
      made(Gates.orderedBy(hop.input(), hop.keys(), hop.timeColumn()))
          .ifPresent(below -> windows.follow(gateOf(below), below.keys()));
    } else if (stage instanceof Plan.HopGroup hop && operator instanceof Sessions sessions) {
      made(Gates.orderedBy(hop.input(), hop.keys(), hop.timeColumn()))
          .ifPresent(below -> sessions.follow(gateOf(below), below.keys()));
    } else if (stage instanceof Plan.Matches matches
        && operator instanceof RowPatternMatcher matcher) {
      int time = matches.columns().order();
      made(Gates.orderedBy(matches.input(), matches.keys(), time))
          .ifPresent(below -> matcher.follow(gateOf(below), below.keys()));
      if (learnsWait(matches, time)) {
        matcher.countRowsLateBy(TimeGate.SHORT_WAIT_MILLIS);
      }
    } else if (stage instanceof Plan.Window window && operator instanceof WindowOperator frames) {
      join(window, frames);
    }
    return made(Gates.keyedBy(stage.input(), state.keyColumns()))
        .<Operator>map(
            below ->
                new Rewinder(
                    gateOf(below),
                    operator,
                    below.keys(),
                    program.isRead(stage.input()),
                    stage instanceof Plan.Window ? program.isRead(stage) : column -> true))
        .orElse(operator);
  }

  private void join(Plan.Window window, WindowOperator frames) {
    if (Program.partsOf(window.input()).stream().anyMatch(GateLinks::findsIncidents)) {
      frames.keepFramesOverRewinds();
    }
    int time = window.order().size() == 1 ? window.order().get(0).column() : -1;
    if (learnsWait(window, time)) {
      frames.countRowsLateBy(TimeGate.SHORT_WAIT_MILLIS);
    }
  }

  private static boolean learnsWait(Plan.Keyed stage, int time) {
    return time >= 0
        && stage.input().schema().type(time).kind() == DataType.Kind.TIMESTAMP
        && Gates.orderedBy(stage.input(), stage.keys(), time)
            .filter(below -> below.gate().timing().learnsWait())
            .isPresent();
  }

  private static boolean findsIncidents(Plan part) {
    return part instanceof Plan.Window window
        && window.calls().stream()
            .anyMatch(each -> each.call().function().name().equals("alert_state"));
  }

  /** See {@link Assembly#behindGate}. */
  Operator joinResult(Operator operator, Consumer<TimeGate> setUp) {
    Gates.Below below =
        made(Gates.keyedBy(program.plan(), requireNonNull(operator.state()).keyColumns()))
            .orElse(null);
    if (below == null) {
      return operator;
    }
    setUp.accept(gateOf(below));
    return new Rewinder(gateOf(below), operator, below.keys(), column -> true, column -> true);
  }

  /** A part of a plan may run elsewhere. */
  private Optional<Gates.Below> made(Optional<Gates.Below> below) {
    return below.filter(found -> gates.containsKey(found.gate()));
  }

  private TimeGate gateOf(Gates.Below below) {
    return requireNonNull(gates.get(below.gate()));
  }
}
