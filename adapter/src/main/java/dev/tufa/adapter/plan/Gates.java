package dev.tufa.adapter.plan;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.time.Timing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.util.Util;

/** Where a live plan has its {@link Plan.Gate}s, and which operators go by each. */
final class Gates {
  /** {@code keys} has, for each key of the operator, its place among the gate's keys. */
  record Below(Plan.Gate gate, List<Integer> keys) {}

  /** A gate, and some columns above it as columns of its own; -1 for one that is computed. */
  private record Reached(Plan.Gate gate, List<Integer> columns) {}

  private Gates() {}

  /**
   * Puts a gate before an operator that goes by the stream's time, unless there is one. A lateness
   * is waited out only once, but disorder and wrong dates are a matter of the operator's own keys.
   */
  static Plan before(Plan rows, List<Integer> keys, int timeColumn) {
    Plan input = Merges.orderedFor(rows, keys, timeColumn);
    Lineage from = Lineage.of(input, timeColumn).filter(Gates::isStreamTime).orElse(null);
    if (from == null || from.scan().stream().plays()) {
      return input;
    }
    Timing timing = Merges.timingOf(input);
    return from.gated() && (timing.latenessMillis() > 0 || keyedBy(input, keys).isPresent())
        ? input
        : new Plan.Gate(input, keys, timeColumn, timing, true, !from.gated());
  }

  static boolean isStreamTime(Lineage from) {
    return from.isTime() && from.exact();
  }

  /** Puts the gate on a rule's source at which all its metrics wait. */
  static Plan onSource(Plan rows, List<Integer> keys) {
    Schema columns = rows.schema();
    int dated =
        IntStream.range(0, columns.size())
            .filter(column -> Merges.datesRows(rows, column))
            .findFirst()
            .orElse(columns.firstTimeColumn());
    Plan input = dated < 0 ? rows : Merges.orderedFor(rows, keys, dated);
    int time =
        IntStream.range(0, columns.size())
            .filter(column -> Lineage.of(input, column).filter(Gates::isStreamTime).isPresent())
            .findFirst()
            .orElse(-1);
    if (time >= 0) {
      Plan gated = before(input, keys, time);
      return gated instanceof Plan.Gate gate
              && !gated.equals(input)
              && gate.timing().latenessMillis() == 0
          ? new Plan.Gate(input, keys, time, gate.timing(), true, false)
          : gated;
    }
    // A view may compute its time, or take another column for it.
    List<Plan.Scan> scans = Lineage.scans(input).toList();
    boolean needsOne =
        columns.firstTimeColumn() >= 0
            && (scans.size() == 1
                || Program.partsOf(input).stream().anyMatch(Plan.Merge.class::isInstance))
            && !scans.get(0).stream().plays()
            && Merges.timingOf(input).latenessMillis() == 0
            && Program.partsOf(input).stream().noneMatch(Plan.Gate.class::isInstance);
    return needsOne
        ? new Plan.Gate(input, keys, columns.firstTimeColumn(), Merges.timingOf(input), true, false)
        : input;
  }

  /** The gate that a plan's rows last passed, if these columns are just its keys. */
  static Optional<Below> keyedBy(Plan plan, List<Integer> keys) {
    return reach(plan, keys).flatMap(found -> below(found.gate, found.columns));
  }

  /** The same, if the rows still have the time by which it put them in order. */
  static Optional<Below> orderedBy(Plan plan, List<Integer> keys, int timeColumn) {
    List<Integer> columns = new ArrayList<>(keys);
    columns.add(timeColumn);
    return reach(plan, columns)
        .filter(found -> Util.last(found.columns) == found.gate.timeColumn())
        .filter(found -> found.gate.timing().mayWait())
        .flatMap(found -> below(found.gate, Util.skipLast(found.columns)));
  }

  private static Optional<Below> below(Plan.Gate gate, List<Integer> keys) {
    return Set.copyOf(keys).equals(Set.copyOf(gate.keys()))
        ? Optional.of(new Below(gate, keys.stream().map(gate.keys()::indexOf).toList()))
        : Optional.empty();
  }

  private static Optional<Reached> reach(Plan plan, List<Integer> columns) {
    if (plan instanceof Plan.Gate gate) {
      return Optional.of(new Reached(gate, columns));
    } else if (plan instanceof Plan.Stage stage) {
      return reach(
          stage.input(),
          columns.stream().map(at -> at < 0 ? at : Sections.inputColumn(stage, at)).toList());
    } else if (!(plan instanceof Plan.Union)) {
      return Optional.empty();
    }
    List<Optional<Reached>> byArm =
        plan.inputs().stream().map(arm -> reach(arm, columns)).distinct().toList();
    return byArm.size() == 1 ? byArm.get(0) : Optional.empty();
  }

  /**
   * Lets the parts that remember nothing see every row at once. Under a lateness they get a gate of
   * their own instead, with the parts that go by no clock, which lets a row that may be misdated
   * through at once.
   */
  static Plan passingSuspects(Plan plan) {
    boolean hasLateness = Merges.timingOf(plan).latenessMillis() > 0;
    return replace(
        plan,
        hasLateness,
        gate ->
            hasLateness
                ? new Plan.Gate(
                    gate.input(), gate.keys(), gate.timeColumn(), gate.timing(), false, true)
                : gate.input());
  }

  /** For an operator that gains nothing by order, and would take a wait for a silence. */
  static Plan withoutWait(Plan plan) {
    return replace(
        plan,
        false,
        gate ->
            new Plan.Gate(
                gate.input(),
                gate.keys(),
                gate.timeColumn(),
                gate.timing().withoutWait(),
                true,
                gate.inFormatOne()));
  }

  /** Replaces the gates that only parts with no state, or windows with no order, stand above. */
  private static Plan replace(Plan plan, boolean underWindows, Function<Plan.Gate, Plan> change) {
    UnaryOperator<Plan> below = input -> replace(input, underWindows, change);
    if (plan instanceof Plan.Union union) {
      return new Plan.Union(union.inputs().stream().map(below).toList(), union.schema());
    } else if (plan instanceof Plan.Project project) {
      return new Plan.Project(below.apply(project.input()), project.items(), project.schema());
    } else if (plan instanceof Plan.Filter filter) {
      return new Plan.Filter(below.apply(filter.input()), filter.condition());
    } else if (plan instanceof Plan.Window window && underWindows && window.order().isEmpty()) {
      return new Plan.Window(
          below.apply(window.input()), window.keys(), window.order(), window.calls());
    }
    return plan instanceof Plan.Gate gate ? change.apply(gate) : plan;
  }
}
