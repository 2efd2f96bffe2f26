package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.Position;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.time.Grid;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns GROUP BY into a {@link Plan.Group}, or over HOP or TUMBLE into a {@link Plan.HopGroup}. */
final class GroupPlanner {
  private final PlanShapes shapes;

  GroupPlanner(PlanShapes shapes) {
    this.shapes = shapes;
  }

  /** Whether the engine has every function and feature that an aggregate uses. */
  static boolean canPlan(Aggregate aggregate) {
    return Aggregate.isSimple(aggregate)
        && aggregate.getAggCallList().stream()
            .allMatch(
                call ->
                    call.rexList.isEmpty()
                        && call.collation.getKeys().isEmpty()
                        && call.distinctKeys == null
                        && !call.ignoreNulls()
                        && FunctionTable.definitionOf(call.getAggregation())
                            .filter(
                                function ->
                                    !function.isSequential()
                                        && call.getArgList().size() <= function.maxArguments())
                            .isPresent());
  }

  /** A HOP or TUMBLE table function. */
  Plan hop(Plan input, RexCall call) {
    RexNode time = ((RexCall) call.getOperands().get(0)).getOperands().get(0);
    List<RexNode> rest =
        Util.skip(call.getOperands()).stream()
            .filter(operand -> !operand.isA(SqlKind.DEFAULT))
            .toList();
    return hop(
        input,
        ((RexInputRef) time).getIndex(),
        call.getOperator().isName("HOP", false),
        rest,
        Position.of(call.getParserPosition()));
  }

  private static Plan.Hop hop(
      Plan input, int timeColumn, boolean hops, List<RexNode> all, Position position) {
    List<RexNode> operands =
        all.stream().takeWhile(operand -> !SqlTypeUtil.isIntType(operand.getType())).toList();
    Grid grid = StepNumber.grid(operands.get(0), Util.skip(operands, hops ? 2 : 1), position);
    return new Plan.Hop(
        input,
        timeColumn,
        grid,
        hops
            ? Durations.stepsPerWindow(
                StepNumber.span(operands.get(1), position), grid.step(), position)
            : 1,
        emptyWindows(Util.skip(all, operands.size()), position));
  }

  private static EmptyWindows emptyWindows(List<RexNode> operands, Position position) {
    List<Integer> counts = new ArrayList<>();
    for (RexNode operand : operands) {
      if (!(operand instanceof RexLiteral literal
          && SqlTypeUtil.isIntType(literal.getType())
          && SqlTypes.valueOf(literal) instanceof Long count
          && count > 0
          && count <= Integer.MAX_VALUE)) {
        throw position.error(
            ErrorCode.INVALID_PARAMETER,
            "The numbers of empty windows come last, and must be literals above zero.");
      }
      counts.add(count.intValue());
    }
    return counts.isEmpty()
        ? EmptyWindows.NONE
        : new EmptyWindows(counts.get(0), List.copyOf(Util.skip(counts)));
  }

  /** The older form, {@code GROUP BY HOP(time, ...)}, reaches us as an item of a projection. */
  WindowPlanner.Planned withGroupWindows(Plan input, List<RexNode> items) {
    for (RexNode item : items) {
      if (item instanceof RexCall call && call.getOperator().isGroup()) {
        if (call.isA(SqlKind.SESSION)) {
          throw new TufaException(
              ErrorCode.UNSUPPORTED, "SESSION windows are not supported. Use TUMBLE or HOP.");
        }
        PlanShapes.Extension extension = shapes.new Extension(input);
        int time = extension.columnOf(call.getOperands().get(0));
        Plan.Hop hop =
            hop(
                extension.on(input),
                time,
                call.isA(SqlKind.HOP),
                Util.skip(call.getOperands()),
                Position.of(call.getParserPosition()));
        RexNode start =
            shapes.builder.ensureType(
                item.getType(), shapes.column(hop, hop.input().schema().size()), true);
        return new WindowPlanner.Planned(
            hop, items.stream().map(other -> other.equals(item) ? start : other).toList());
      }
    }
    return new WindowPlanner.Planned(input, items);
  }

  /** Null if the input is live and the groups are not windows. */
  @Nullable Plan plan(Aggregate aggregate, Plan input, boolean live) {
    Plan below = input instanceof Plan.Project project ? project.input() : input;
    List<RexNode> columns =
        input instanceof Plan.Project project ? project.items() : shapes.columns(input);
    Plan windowed = below instanceof Plan.Hop hop ? planOverHop(aggregate, hop, columns) : null;
    if (windowed != null || live) {
      return windowed;
    }
    PlanShapes.Extension extension = shapes.new Extension(below);
    List<Integer> keys =
        aggregate.getGroupSet().asList().stream()
            .map(key -> extension.columnOf(columns.get(key)))
            .toList();
    List<Call> calls = calls(aggregate, columns, extension);
    Plan group = new Plan.Group(extension.on(below), keys, calls);
    return withResults(aggregate, group, shapes.columns(group).subList(0, keys.size()));
  }

  private @Nullable Plan planOverHop(Aggregate aggregate, Plan.Hop hop, List<RexNode> columns) {
    int width = hop.input().schema().size();
    Predicate<Integer> usesBounds =
        column -> RelOptUtil.InputFinder.bits(columns.get(column)).length() > width;
    List<Integer> grouped = aggregate.getGroupSet().asList();
    if (grouped.stream().noneMatch(usesBounds)
        || grouped.stream().filter(usesBounds).anyMatch(key -> !isBound(columns.get(key), hop))
        || aggregate.getAggCallList().stream()
            .flatMap(call -> Stream.concat(call.getArgList().stream(), Stream.of(call.filterArg)))
            .anyMatch(column -> column >= 0 && usesBounds.test(column))) {
      return null;
    }
    PlanShapes.Extension extension = shapes.new Extension(hop.input());
    List<Integer> keys =
        grouped.stream()
            .filter(usesBounds.negate())
            .map(key -> extension.columnOf(columns.get(key)))
            .toList();
    List<Call> calls = calls(aggregate, columns, extension);
    long idleTimeout =
        Lineage.scans(hop)
            .mapToLong(scan -> scan.stream().timing().idleTimeoutMillis())
            .max()
            .orElse(0);
    Plan group =
        new Plan.HopGroup(
            shapes.gated(extension.on(hop.input()), keys, hop.timeColumn()),
            keys,
            hop.timeColumn(),
            hop.grid(),
            hop.stepsPerWindow(),
            hop.empties(),
            calls,
            idleTimeout);

    List<RexNode> results = shapes.columns(group);
    List<RexNode> items = new ArrayList<>();
    int nextKey = 0;
    for (int key : grouped) {
      items.add(
          usesBounds.test(key)
              ? RexUtil.shift(columns.get(key), keys.size() - width)
              : results.get(nextKey++));
    }
    return withResults(aggregate, group, items);
  }

  private Plan withResults(Aggregate aggregate, Plan group, List<RexNode> keys) {
    List<RexNode> items = new ArrayList<>(keys);
    int column = group.schema().size() - aggregate.getAggCallList().size();
    for (AggregateCall call : aggregate.getAggCallList()) {
      items.add(
          shapes.asDeclared(shapes.column(group, column++), call.getAggregation(), call.getType()));
    }
    return shapes.project(group, items);
  }

  /** Whether an expression tells every window apart. */
  private static boolean isBound(RexNode node, Plan.Hop hop) {
    if (!node.isA(SqlKind.CAST)) {
      return node instanceof RexInputRef;
    }
    long unit =
        SqlTypeUtil.isDate(node.getType())
            ? Values.MILLIS_PER_DAY
            : SqlTypeUtil.isTimestamp(node.getType()) ? 1000 : Long.MAX_VALUE;
    return ((RexCall) node).getOperands().get(0) instanceof RexInputRef
        && hop.grid().startOf(1) - hop.grid().startOf(0) >= unit;
  }

  private static List<Call> calls(
      Aggregate aggregate, List<RexNode> columns, PlanShapes.Extension extension) {
    return aggregate.getAggCallList().stream()
        .map(
            call ->
                new Call(
                    FunctionTable.definitionOf(call.getAggregation()).orElseThrow(),
                    call.getArgList().stream()
                        .map(column -> extension.argument(columns.get(column)))
                        .toList(),
                    call.isDistinct(),
                    call.filterArg < 0 ? -1 : extension.columnOf(columns.get(call.filterArg))))
        .toList();
  }
}
