package dev.tufa.adapter.plan;

import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.aggregate.EmptyWindows;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.FunctionDefinition;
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
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns GROUP BY into a {@link Plan.Group}, or over HOP or TUMBLE into a {@link Plan.HopGroup}. */
final class GroupPlanner {
  private final PlanShapes shapes;

  GroupPlanner(PlanShapes shapes) {
    this.shapes = shapes;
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
        SourceLocation.of(call.getParserPosition()));
  }

  private static Plan.Hop hop(
      Plan input, int timeColumn, boolean hops, List<RexNode> all, SourceLocation position) {
    List<RexNode> operands =
        all.stream().takeWhile(operand -> !SqlTypeUtil.isIntType(operand.getType())).toList();
    Grid grid =
        StepNumber.grid(
            input.schema().type(timeColumn),
            operands.get(0),
            Util.skip(operands, hops ? 2 : 1),
            position);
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

  private static EmptyWindows emptyWindows(List<RexNode> operands, SourceLocation position) {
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
        SourceLocation position = SourceLocation.of(call.getParserPosition());
        if (call.isA(SqlKind.SESSION) && call.operandCount() > 2) {
          throw position.error(
              ErrorCode.INVALID_PARAMETER, "After its time, SESSION takes only a gap.");
        }
        PlanShapes.Extension extension = shapes.new Extension(input);
        int time = extension.columnOf(call.getOperands().get(0));
        Plan.Hop hop =
            call.isA(SqlKind.SESSION)
                ? SessionPlanner.windows(
                    extension.on(input), time, call.getOperands().get(1), position)
                : hop(
                    extension.on(input),
                    time,
                    call.isA(SqlKind.HOP),
                    Util.skip(call.getOperands()),
                    position);
        RexNode start =
            shapes.builder.ensureType(
                item.getType(), shapes.column(hop, hop.input().schema().size()), true);
        return new WindowPlanner.Planned(
            hop, items.stream().map(other -> other.equals(item) ? start : other).toList());
      }
    }
    return new WindowPlanner.Planned(input, items);
  }

  /** Has a key that is a {@link Bucket} be the start of a tumbling window. */
  private Plan withBucketAsWindow(Plan input, ImmutableBitSet keys) {
    Plan below = input;
    List<RexNode> items = shapes.columns(input);
    while (below instanceof Plan.Project project
        && project.items().stream().allMatch(Purity::isPure)) {
      items = items.stream().map(item -> PlanShapes.substitute(item, project.items())).toList();
      below = project.input();
      RexNode bucket =
          keys.asList().stream().map(items::get).filter(Bucket::isOne).findFirst().orElse(null);
      if (bucket instanceof RexCall call) {
        PlanShapes.Extension extension = shapes.new Extension(below);
        int time = extension.columnOf(Bucket.time(call));
        return withStart(
            new Plan.Hop(extension.on(below), time, Bucket.grid(call), 1, EmptyWindows.NONE),
            bucket,
            items);
      }
    }
    return input;
  }

  private Plan withStart(Plan.Hop hop, RexNode bucket, List<RexNode> items) {
    RexNode start =
        shapes.builder.ensureType(
            bucket.getType(), shapes.column(hop, hop.input().schema().size()), true);
    return shapes.project(
        hop, items.stream().map(item -> item.equals(bucket) ? start : item).toList());
  }

  /** One GROUP BY for each grouping set. Null if the input is live and one is not by windows. */
  @Nullable Plan plan(Aggregate aggregate, Plan rows, Outer outer) {
    Plan input = shapes.live ? withBucketAsWindow(rows, aggregate.getGroupSet()) : rows;
    Plan below = input instanceof Plan.Project project ? project.input() : input;
    List<RexNode> columns =
        input instanceof Plan.Project project ? project.items() : shapes.columns(input);
    if (aggregate.getGroupSets().size() > 1 && !shapes.live && !Repeatable.is(input)) {
      return plan(aggregate, Repeatable.of(input), outer);
    }
    List<Integer> domain = Util.range(columns.size() - outer.width(), columns.size());
    List<AggregateCall> calls =
        aggregate.getAggCallList().stream()
            .filter(
                call -> AggregateCalls.constant(call, ImmutableBitSet.of(), shapes.builder) == null)
            .toList();
    List<Plan> arms = new ArrayList<>();
    for (ImmutableBitSet set : aggregate.getGroupSets()) {
      List<Integer> keys = Stream.concat(set.asList().stream(), domain.stream()).toList();
      WindowPlanner.Planned groups =
          below instanceof Plan.Hop hop ? overHop(keys, calls, hop, columns) : null;
      if (below instanceof Plan.Hop hop
          && hop.stepsPerWindow() == Plan.Hop.SESSIONS
          && (groups == null || aggregate.getGroupSets().size() > 1)) {
        throw new TufaException(
            ErrorCode.UNSUPPORTED, "SESSION must be one whole key of a plain GROUP BY.");
      }
      if (groups == null && shapes.live) {
        return null;
      }
      if (groups == null) {
        PlanShapes.Extension extension = shapes.new Extension(below);
        List<Integer> keyColumns =
            keys.stream().map(columns::get).map(extension::columnOf).toList();
        List<Call> own = calls(calls, columns, extension);
        SeriesSteps steps = new SeriesSteps(shapes, extension.on(below), keyColumns);
        List<Call> linked = steps.link(own);
        Plan.Group group = new Plan.Group(steps.plan(), keyColumns, linked);
        Plan whole = DistinctGroups.split(set.isEmpty() ? withEachOf(outer, group) : group, shapes);
        groups = new WindowPlanner.Planned(whole, shapes.columns(whole).subList(0, keys.size()));
      }
      arms.add(withResults(aggregate, set, calls.size(), groups));
    }
    return arms.size() == 1 ? arms.get(0) : new Plan.Union(arms, arms.get(0).schema());
  }

  /**
   * An aggregate without GROUP BY gives a row even for no rows, and so must for each outer row. A
   * row that no call counts is added for each.
   */
  private Plan.Group withEachOf(Outer outer, Plan.Group group) {
    if (outer.domain() == null) {
      return group;
    }
    List<RexNode> real = shapes.columns(group.input());
    List<RexNode> seed = new ArrayList<>();
    for (RexNode column : real) {
      int key = group.keys().indexOf(seed.size());
      seed.add(
          key < 0
              ? shapes.builder.makeNullLiteral(column.getType())
              : shapes.column(outer.domain(), key));
    }
    int counts = real.size();
    real.add(shapes.builder.makeLiteral(true));
    seed.add(shapes.builder.makeLiteral(false));
    Plan rows = shapes.project(group.input(), real);
    return new Plan.Group(
        new Plan.Union(List.of(rows, shapes.project(outer.domain(), seed)), rows.schema()),
        group.keys(),
        group.calls().stream()
            .map(
                call ->
                    call.filterColumn() >= 0
                        ? call
                        : new Call(call.function(), call.arguments(), call.distinct(), counts))
            .toList());
  }

  private WindowPlanner.@Nullable Planned overHop(
      List<Integer> grouped, List<AggregateCall> aggregates, Plan.Hop hop, List<RexNode> columns) {
    int width = hop.input().schema().size();
    Predicate<Integer> usesBounds =
        column -> RelOptUtil.InputFinder.bits(columns.get(column)).length() > width;
    // A user's aggregate cannot merge the steps of a window.
    if (grouped.stream().noneMatch(usesBounds)
        || (hop.stepsPerWindow() != Plan.Hop.SESSIONS
            && aggregates.stream()
                .flatMap(call -> FunctionTable.definitionOf(call.getAggregation()).stream())
                .anyMatch(FunctionDefinition::isSequential))
        || grouped.stream().filter(usesBounds).anyMatch(key -> !isBound(columns.get(key), hop))
        || aggregates.stream().flatMap(AggregateCalls::inputsOf).anyMatch(usesBounds)) {
      return null;
    }
    PlanShapes.Extension extension = shapes.new Extension(hop.input());
    List<Integer> keys =
        grouped.stream()
            .filter(usesBounds.negate())
            .map(key -> extension.columnOf(columns.get(key)))
            .toList();
    List<Call> calls = calls(aggregates, columns, extension);
    SeriesSteps steps =
        new SeriesSteps(
            shapes, shapes.gated(extension.on(hop.input()), keys, hop.timeColumn()), keys);
    List<Call> linked = steps.link(calls);
    Plan group = group(hop, steps.plan(), keys, linked);

    List<RexNode> results = shapes.columns(group);
    List<RexNode> items = new ArrayList<>();
    int nextKey = 0;
    for (int key : grouped) {
      items.add(
          usesBounds.test(key)
              ? RexUtil.shift(columns.get(key), keys.size() - width)
              : results.get(nextKey++));
    }
    return new WindowPlanner.Planned(group, items);
  }

  /** Groups an input, whose first columns are those of the windows' own, by them and the keys. */
  static Plan group(Plan.Hop windows, Plan input, List<Integer> keys, List<Call> calls) {
    return new Plan.HopGroup(
        input,
        keys,
        windows.timeColumn(),
        windows.grid(),
        windows.stepsPerWindow(),
        windows.empties(),
        calls,
        Lineage.idleTimeoutMillis(input));
  }

  /** The items of {@code groups} are the set's keys and then the domain's. */
  private Plan withResults(
      Aggregate aggregate, ImmutableBitSet set, int callCount, WindowPlanner.Planned groups) {
    Plan group = groups.input();
    List<RexNode> items = new ArrayList<>();
    for (int key : aggregate.getGroupSet()) {
      items.add(
          set.get(key)
              ? groups.items().get(set.indexOf(key))
              : shapes.builder.makeNullLiteral(
                  aggregate.getRowType().getFieldList().get(items.size()).getType()));
    }
    int column = group.schema().size() - callCount;
    for (AggregateCall call : aggregate.getAggCallList()) {
      RexNode constant = AggregateCalls.constant(call, set, shapes.builder);
      items.add(
          constant != null
              ? constant
              : shapes.asDeclared(
                  shapes.column(group, column++), call.getAggregation(), call.getType()));
    }
    items.addAll(Util.skip(groups.items(), set.cardinality()));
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

  private List<Call> calls(
      List<AggregateCall> calls, List<RexNode> columns, PlanShapes.Extension extension) {
    return calls.stream().map(new AggregateCalls(shapes, extension, columns)::of).toList();
  }
}
