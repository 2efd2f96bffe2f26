package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.analysis.Subquery;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.adapter.function.SessionFunction;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Functions;
import dev.tufa.streaming.time.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Plans SESSION. A GROUP BY of its windows and keys becomes one {@link Plan.HopGroup}. For anything
 * else, such a group gathers each session's columns, which are then unnested.
 */
final class SessionPlanner {
  private SessionPlanner() {}

  static Plan rows(Plan input, TableFunctionScan scan, PlanShapes shapes) {
    List<RexNode> operands = ((RexCall) scan.getCall()).getOperands();
    List<Integer> keys =
        operands.size() > 2
            ? SilencePlanner.columns(scan, operands.get(1)).stream().distinct().toList()
            : List.of();
    Plan.Hop sessions =
        windows(
            input,
            SilencePlanner.columns(scan, operands.get(0)).get(0),
            Util.last(operands),
            SourceLocation.of(((RexCall) scan.getCall()).getParserPosition()));
    int width = input.schema().size();
    FunctionDefinition gather = Functions.find("array_agg").orElseThrow();
    List<Integer> others =
        Util.range(width).stream().filter(column -> !keys.contains(column)).toList();
    Plan group =
        GroupPlanner.group(
            sessions,
            shapes.gated(input, keys, sessions.timeColumn()),
            keys,
            others.stream()
                .map(i -> new Call(gather, List.of(Argument.ofColumn(input.schema().type(i), i))))
                .toList());
    int groupWidth = group.schema().size();
    Plan rows = new Plan.Unnest(group, Util.range(keys.size() + 2, groupWidth));
    if (keys.contains(sessions.timeColumn())) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY, "The time of a SESSION cannot be one of its keys.");
    }
    List<RexNode> items = new ArrayList<>();
    for (int column = 0; column < width; column++) {
      items.add(
          shapes.column(
              rows,
              keys.contains(column) ? keys.indexOf(column) : groupWidth + others.indexOf(column)));
    }
    items.add(shapes.column(rows, keys.size()));
    items.add(shapes.column(rows, keys.size() + 1));
    return shapes.project(rows, items);
  }

  /** Stands for the sessions of the keys that they will be grouped by. It cannot be run itself. */
  static Plan.Hop windows(Plan input, int timeColumn, RexNode gap, SourceLocation position) {
    long millis = StepNumber.span(gap, position).millis();
    if (millis == 0) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "A session's gap must be longer than zero.");
    }
    return new Plan.Hop(
        input, timeColumn, Grid.ofMillis(millis, 0), Plan.Hop.SESSIONS, EmptyWindows.NONE);
  }

  /**
   * The input of a GROUP BY with {@link #windows} in place of {@link #rows}, if it is by a bound
   * and just the sessions' keys; else null.
   */
  static @Nullable Plan forGroups(
      Aggregate aggregate, Function<RelNode, Plan> planner, PlanShapes shapes) {
    RelNode below =
        aggregate.getInput() instanceof Project project ? project.getInput() : aggregate.getInput();
    if (!(below instanceof TableFunctionScan scan
        && scan.getCall() instanceof RexCall call
        && call.getOperator() instanceof SessionFunction)) {
      return null;
    }
    Plan input = planner.apply(scan.getInput(0));
    List<RexNode> operands = call.getOperands();
    Plan.Hop sessions =
        windows(
            input,
            SilencePlanner.columns(scan, operands.get(0)).get(0),
            Util.last(operands),
            SourceLocation.of(call.getParserPosition()));
    List<RexNode> items =
        aggregate.getInput() instanceof Project project
            ? project.getProjects()
            : shapes.columns(sessions);
    int width = input.schema().size();
    Set<Integer> keys =
        Set.copyOf(operands.size() > 2 ? SilencePlanner.columns(scan, operands.get(1)) : List.of());
    Map<Boolean, Set<Integer>> byIsBound =
        aggregate.getGroupSet().asList().stream()
            .map(key -> items.get(key) instanceof RexInputRef column ? column.getIndex() : -1)
            .collect(Collectors.partitioningBy(column -> column >= width, Collectors.toSet()));
    boolean fits =
        aggregate.getGroupSets().size() == 1
            && keys.equals(byIsBound.get(false))
            && !requireNonNull(byIsBound.get(true)).isEmpty()
            && !keys.contains(sessions.timeColumn())
            && !RexOver.containsOver(items, null)
            && items.stream()
                .noneMatch(
                    item -> Purity.hasCall(item, part -> part.getOperator() instanceof Subquery))
            && aggregate.getAggCallList().stream()
                .flatMap(AggregateCalls::inputsOf)
                .allMatch(item -> RelOptUtil.InputFinder.bits(items.get(item)).length() <= width);
    return fits ? shapes.project(sessions, items) : null;
  }
}
