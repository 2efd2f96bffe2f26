package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.StepNumber;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.Frame;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.window.PartitionCall;
import dev.tufa.streaming.window.SortKey;
import dev.tufa.streaming.window.WindowCall;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns the OVER calls of a projection into {@link Plan.Window}s. */
final class WindowPlanner {
  private final PlanShapes shapes;
  private final boolean live;
  private final boolean inRule;

  private record Partitioning(
      List<RexNode> keys, List<RexFieldCollation> order, boolean looksAhead) {}

  /** Expressions over a plan. */
  record Planned(Plan input, List<RexNode> items) {}

  WindowPlanner(PlanShapes shapes, boolean live, boolean inRule) {
    this.shapes = shapes;
    this.live = live;
    this.inRule = inRule;
  }

  /** Replaces each OVER by a column. */
  Planned plan(Plan input, List<RexNode> items) {
    Map<Partitioning, Set<RexOver>> groups = new LinkedHashMap<>();
    replace(
        items,
        over -> {
          String obstacle = obstacle(over);
          if (obstacle != null && live) {
            throw SourceLocation.of(over.getParserPosition())
                .error(
                    ErrorCode.UNSUPPORTED,
                    "A live query cannot run "
                        + over.getAggOperator().getName().toLowerCase(Locale.ROOT)
                        + " here: "
                        + obstacle);
          }
          RexWindow window = over.getWindow();
          groups
              .computeIfAbsent(
                  new Partitioning(window.partitionKeys, window.orderKeys, obstacle != null),
                  key -> new LinkedHashSet<>())
              .add(over);
          return over;
        });
    Plan plan = input;
    Map<RexOver, RexNode> columns = new HashMap<>();
    for (Map.Entry<Partitioning, Set<RexOver>> group : groups.entrySet()) {
      plan =
          group.getKey().looksAhead
              ? partitions(plan, group.getKey(), group.getValue())
              : window(plan, group.getKey(), group.getValue());
      int column = plan.schema().size() - group.getValue().size();
      for (RexOver over : group.getValue()) {
        columns.put(
            over,
            shapes.asDeclared(
                shapes.column(plan, column++), over.getAggOperator(), over.getType()));
      }
    }
    return new Planned(plan, replace(items, over -> requireNonNull(columns.get(over))));
  }

  private static List<RexNode> replace(
      List<RexNode> items, Function<RexOver, RexNode> replacement) {
    return new RexShuttle() {
      @Override
      public RexNode visitOver(RexOver over) {
        return replacement.apply(over);
      }
    }.apply(items);
  }

  /** Why a call cannot be answered as the rows go by, with the remedy; or null if it can. */
  private @Nullable String obstacle(RexOver over) {
    FunctionDefinition function = FunctionTable.definitionOf(over.getAggOperator()).orElse(null);
    RexWindow window = over.getWindow();
    if (function == null || over.getOperands().size() > function.maxArguments()) {
      return "it runs only on history. Choose another function, or use a plain SELECT.";
    }
    if (window.getExclude() != RexWindowExclusion.EXCLUDE_NO_OTHER) {
      return "EXCLUDE works only on history. End the frame at 1 PRECEDING, or remove STREAM.";
    }
    if (over.isA(SqlKind.LAG)
        && (over.ignoreNulls()
            || (over.operandCount() > 1 && !(over.getOperands().get(1) instanceof RexLiteral)))) {
      return "it needs a constant distance, and no IGNORE NULLS. Use last_value, or remove STREAM.";
    }
    boolean rowByRow = function.isSequential() && !(function instanceof UserAggregate);
    if (isWholePartition(window)) {
      return rowByRow || (!live && !function.isSequential() && window.orderKeys.isEmpty())
          ? null
          : "its frame is the whole stream, which never ends. End the frame at the current row, for example with ROWS 100 PRECEDING.";
    }
    if (window.getLowerBound().isFollowing() || window.getUpperBound().isFollowing()) {
      return "its frame holds rows that have not arrived. End the frame at CURRENT ROW or earlier.";
    }
    if (distance(window, window.getLowerBound()) < 0
        || distance(window, window.getUpperBound()) < 0) {
      return "its frame needs a constant number of rows, or a constant interval of days or less over a time.";
    }
    return function instanceof UserAggregate && !live && !window.isRows()
        ? "its peers count."
        : null;
  }

  private static boolean isWholePartition(RexWindow window) {
    return window.getLowerBound().isUnboundedPreceding()
        && window.getUpperBound().isUnboundedFollowing();
  }

  /**
   * How far back a bound lies, in rows or the stored units of the order; negative if that varies.
   */
  private static long distance(RexWindow window, RexWindowBound bound) {
    if (bound.isUnbounded() || bound.isCurrentRow()) {
      return bound.isUnbounded() ? Frame.UNBOUNDED : 0;
    }
    if (!(bound.getOffset() instanceof RexLiteral offset)
        || offset.getType().getSqlTypeName().isYearMonth()
        || !(SqlTypes.valueOf(offset) instanceof Long amount)) {
      return -1;
    }
    DataType order =
        window.isRows() ? DataType.BIGINT : SqlTypes.of(window.orderKeys.get(0).left.getType());
    if (order.kind() == DataType.Kind.DATE) {
      return amount % Values.MILLIS_PER_DAY == 0 ? amount / Values.MILLIS_PER_DAY : -1;
    }
    return order.storage() == DataType.Storage.LONG ? amount : -1;
  }

  private Plan window(Plan input, Partitioning partitioning, Set<RexOver> overs) {
    PlanShapes.Extension extension = shapes.new Extension(input);
    List<Integer> keys = partitioning.keys.stream().map(extension::columnOf).toList();
    List<RexFieldCollation> written =
        partitioning.order.stream().filter(key -> !(key.left instanceof RexLiteral)).toList();
    List<WindowCall> calls =
        overs.stream()
            .map(over -> new WindowCall(call(over, shapes, extension), frame(over)))
            .toList();
    RexOver first = overs.iterator().next();

    // Ties keep their order of arrival anyway, so a last key of _offset adds nothing to ROWS.
    boolean countsRows =
        calls.stream()
            .noneMatch(
                call -> call.frame().isRange() || call.call().function().name().endsWith("rank"));
    boolean endsInOffset = countsRows && !written.isEmpty() && isArrival(input, Util.last(written));
    List<RexFieldCollation> needed = endsInOffset ? Util.skipLast(written) : written;
    List<SortKey> order =
        needed.stream().map(key -> sortKey(key, extension.columnOf(key.left))).toList();

    Plan extended = extension.on(input);
    if (live && order.size() == 1) {
      int time = Lineage.risesWith(needed.get(0).left);
      extended = time < 0 ? extended : shapes.gated(extended, keys, time);
      // A rule's gate has put the rows in order, and one that came too late for it still counts.
      order = inRule && endsInOffset ? List.of() : order;
    }
    for (WindowCall call : calls) {
      // One misdated row would cut a FOR short, or hold it up until that date.
      List<Argument> arguments = call.call().arguments();
      if (call.call().function().name().equals("alert_state")
          && !arguments.get(0).isConstant()
          && arguments.stream().anyMatch(a -> a.type().kind() == DataType.Kind.INTERVAL_MILLIS)) {
        extended = shapes.gated(extended, keys, arguments.get(0).column());
      }
    }
    // A rule's baseline is a frame of whole steps, and must equal the window of those steps.
    boolean ofSteps =
        !needed.isEmpty()
            && needed.get(0).left instanceof RexCall key
            && key.getOperator() instanceof StepNumber;
    SeriesSteps steps = new SeriesSteps(shapes, extended, keys);
    List<WindowCall> linked =
        calls.stream()
            .map(each -> new WindowCall(steps.link(each.call(), ofSteps), each.frame()))
            .toList();
    Plan.Window window = new Plan.Window(steps.plan(), keys, order, linked);
    try {
      Assembly.keyed(window, live ? Mode.LIVE : Mode.UNORDERED);
    } catch (TufaException e) {
      throw SourceLocation.of(first.getParserPosition()).error(e.code(), e.getMessage());
    }
    return window;
  }

  private static boolean isArrival(Plan input, RexFieldCollation key) {
    return !key.getDirection().isDescending()
        && key.left instanceof RexInputRef column
        && Lineage.of(input, column.getIndex()).filter(Lineage::isOffset).isPresent();
  }

  private static Frame frame(RexOver over) {
    FunctionDefinition function = FunctionTable.definitionOf(over.getAggOperator()).orElseThrow();
    RexWindow window = over.getWindow();
    long end = window.getUpperBound().isUnbounded() ? 0 : distance(window, window.getUpperBound());
    boolean soFar = window.getLowerBound().isUnbounded() && end == 0;
    Frame frame =
        function.isSequential() && soFar
            ? Frame.ROWS_SO_FAR
            : new Frame(
                window.isRows() && !isWholePartition(window) ? Frame.Unit.ROWS : Frame.Unit.RANGE,
                distance(window, window.getLowerBound()),
                end);
    if (frame.end() > frame.start()) {
      throw SourceLocation.of(over.getParserPosition())
          .error(ErrorCode.INVALID_PARAMETER, "The frame ends before it starts. Swap its bounds.");
    }
    return frame;
  }

  private Plan partitions(Plan input, Partitioning partitioning, Set<RexOver> overs) {
    PlanShapes.Extension extension = shapes.new Extension(input);
    List<Integer> keys = partitioning.keys.stream().map(extension::columnOf).toList();
    List<SortKey> order =
        partitioning.order.stream().map(key -> sortKey(key, extension.columnOf(key.left))).toList();
    List<PartitionCall> calls =
        overs.stream().map(new PartitionPlanner(shapes, extension)::call).toList();
    return new Plan.Partitions(extension.on(input), keys, order, calls);
  }

  static SortKey sortKey(RexFieldCollation key, int column) {
    return new SortKey(
        column,
        key.getDirection().isDescending(),
        key.getNullDirection() == RelFieldCollation.NullDirection.FIRST);
  }

  static Call call(RexOver over, PlanShapes shapes, PlanShapes.Extension extension) {
    return new Call(
        FunctionTable.definitionOf(over.getAggOperator()).orElseThrow(),
        over.getOperands().stream().map(extension::argument).toList(),
        over.isDistinct(),
        over.ignoreNulls()
            ? extension.columnOf(
                shapes.builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, over.getOperands().get(0)))
            : -1);
  }
}
