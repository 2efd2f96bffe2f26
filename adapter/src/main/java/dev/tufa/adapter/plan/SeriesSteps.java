package dev.tufa.adapter.plan;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.function.PreviousReading;
import dev.tufa.streaming.function.StepFunction;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowCall;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Puts a series' previous reading beside each row, for the calls of a {@link StepFunction}. A key
 * that follows from the time alone, as a bucket does, parts no series, so no step is lost between
 * two of its values.
 */
final class SeriesSteps {
  private final PlanShapes shapes;
  private final List<Integer> keys;
  private final Map<List<RexNode>, Integer> previousColumns = new HashMap<>();
  private Plan plan;

  SeriesSteps(PlanShapes shapes, Plan input, List<Integer> keys) {
    this.shapes = shapes;
    this.keys = keys;
    plan = input;
  }

  /** The input, with the columns that the linked calls need at its end. */
  Plan plan() {
    return plan;
  }

  /** The calls of a GROUP BY. */
  List<Call> link(List<Call> calls) {
    return calls.stream().map(call -> link(call, true)).toList();
  }

  Call link(Call call, boolean countsLeadIn) {
    StepFunction function = StepFunction.of(call.function()).orElse(null);
    if (function == null
        || call.distinct()
        || call.arguments().stream().limit(2).anyMatch(Argument::isConstant)) {
      return call;
    }
    RexNode value = shapes.column(plan, call.arguments().get(0).column());
    if (call.filterColumn() >= 0) {
      value =
          shapes.builder.makeCall(
              SqlStdOperatorTable.CASE,
              shapes.column(plan, call.filterColumn()),
              value,
              shapes.builder.makeNullLiteral(value.getType()));
    }
    Argument time = call.arguments().get(1);
    int previous =
        previousColumns.computeIfAbsent(
            List.of(value, shapes.column(plan, time.column())),
            pair -> addPrevious(pair.get(0), time));
    return function.linked(call.arguments(), previous, countsLeadIn);
  }

  private int addPrevious(RexNode value, Argument time) {
    PlanShapes.Extension extension = shapes.new Extension(plan);
    List<WindowCall> calls =
        PreviousReading.calls(extension.argument(value), time).stream()
            .map(call -> new WindowCall(call, Frame.ROWS_SO_FAR))
            .toList();
    List<Integer> series =
        keys.stream()
            .filter(
                key ->
                    !followsFrom(plan, ImmutableBitSet.of(key), ImmutableBitSet.of(time.column())))
            .toList();
    plan =
        new Plan.Window(
            shapes.gated(extension.on(plan), series, time.column()),
            series,
            shapes.live ? List.of() : List.of(SortKey.ascending(time.column())),
            calls);
    return plan.schema().size() - calls.size();
  }

  /** Whether some columns of a plan are computed from just the one that a time is computed from. */
  private static boolean followsFrom(Plan plan, ImmutableBitSet key, ImmutableBitSet time) {
    if (time.cardinality() == 1 && key.equals(time)) {
      return true;
    } else if (plan instanceof Plan.Project project) {
      return followsFrom(project.input(), sources(project, key), sources(project, time));
    } else if (plan instanceof Plan.Hop hop && key.length() > hop.input().schema().size()) {
      if (hop.stepsPerWindow() > 1) {
        throw new TufaException(
            ErrorCode.UNSUPPORTED,
            "Over HOP, increase, rate and time_weighted_avg need a GROUP BY of plain window bounds, and no user's aggregate beside them.");
      }
      ImmutableBitSet own = key.intersect(ImmutableBitSet.range(hop.input().schema().size()));
      return followsFrom(hop.input(), own.set(hop.timeColumn()), time);
    }
    return plan instanceof Plan.Stage stage
        && key.union(time).asList().stream()
            .allMatch(column -> Sections.inputColumn(stage, column) == column)
        && followsFrom(stage.input(), key, time);
  }

  private static ImmutableBitSet sources(Plan.Project project, ImmutableBitSet columns) {
    return RelOptUtil.InputFinder.bits(
        columns.asList().stream().map(project.items()::get).toList(), null);
  }
}
