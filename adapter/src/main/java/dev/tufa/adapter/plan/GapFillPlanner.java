package dev.tufa.adapter.plan;

import com.google.common.collect.ImmutableList;
import dev.tufa.adapter.expression.Bucket;
import dev.tufa.adapter.expression.Fill;
import dev.tufa.adapter.expression.Purity;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.aggregate.GapFill;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/** Plans a GROUP BY of {@code time_bucket_gapfill}, and the calls of {@link Fill} above it. */
final class GapFillPlanner {
  private final PlanShapes shapes;
  private final Aggregate aggregate;
  private final Project rows;
  private final RexCall bucket;
  private final int bucketColumn;
  private final List<Integer> keys;

  private GapFillPlanner(PlanShapes shapes, Aggregate aggregate, Project rows, int bucketKey) {
    this.shapes = shapes;
    this.aggregate = aggregate;
    this.rows = rows;
    bucket = (RexCall) rows.getProjects().get(bucketKey);
    bucketColumn = aggregate.getGroupSet().indexOf(bucketKey);
    keys =
        IntStream.range(0, aggregate.getGroupCount())
            .filter(key -> key != bucketColumn)
            .boxed()
            .toList();
  }

  /** For such a GROUP BY, perhaps under its HAVING. */
  static Optional<GapFillPlanner> of(RelNode rel, PlanShapes shapes) {
    if (!((rel instanceof Filter having ? having.getInput() : rel) instanceof Aggregate aggregate
        && aggregate.getInput() instanceof Project rows)) {
      return Optional.empty();
    }
    List<Integer> filled =
        Util.range(rows.getProjects().size()).stream()
            .filter(
                item ->
                    Purity.hasCall(
                        rows.getProjects().get(item),
                        call -> call.getOperator().equals(Bucket.GAPFILL)))
            .toList();
    if (filled.isEmpty()) {
      return Optional.empty();
    } else if (shapes.live) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "A live query cannot run time_bucket_gapfill. Use time_bucket, or remove STREAM.");
    } else if (filled.size() > 1
        || !aggregate.getGroupSet().get(filled.get(0))
        || !Bucket.isOne(rows.getProjects().get(filled.get(0)))
        || aggregate.getGroupSets().size() > 1) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "time_bucket_gapfill must be one whole key of a plain GROUP BY.");
    }
    return Optional.of(new GapFillPlanner(shapes, aggregate, rows, filled.get(0)));
  }

  /** The groups, and a row for each gap. */
  Plan fill(Plan groups) {
    int width = groups.schema().size();
    Plan input = groups;
    if (keys.isEmpty()) {
      // The one series is there even if it has no rows.
      BatchBuilder blank = new BatchBuilder(groups.schema());
      blank.addRow(new Object[width]);
      input =
          new Plan.Union(
              List.of(groups, Plan.Rows.of(blank.build(), groups.schema())), groups.schema());
    }
    PlanShapes.Extension extension = shapes.new Extension(input);
    List<Integer> starts =
        ends(0, SqlKind.GREATER_THAN_OR_EQUAL, SqlKind.GREATER_THAN).stream()
            .map(extension::columnOf)
            .toList();
    List<Integer> finishes =
        ends(1, SqlKind.LESS_THAN, SqlKind.LESS_THAN_OR_EQUAL).stream()
            .map(extension::columnOf)
            .toList();
    List<Integer> counts = new ArrayList<>();
    for (int i = 0; i < aggregate.getAggCallList().size(); i++) {
      if (aggregate
          .getAggCallList()
          .get(i)
          .getAggregation()
          .getName()
          .matches("(?i)count(_if)?|regr_count")) {
        counts.add(aggregate.getGroupCount() + i);
      }
    }
    if (width > aggregate.getRowType().getFieldCount()) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED, "time_bucket_gapfill cannot run in a correlated subquery.");
    }
    GapFill.Layout layout =
        new GapFill.Layout(bucketColumn, Bucket.grid(bucket), counts, starts, finishes);
    return shapes.project(
        new Plan.GapsFilled(extension.on(input), keys, layout), shapes.columns(groups));
  }

  /** One end of the range, as the call gives it, or else each term of the WHERE that does. */
  private List<RexNode> ends(int place, SqlKind atValue, SqlKind afterValue) {
    List<RexNode> given = Bucket.range(bucket);
    if (given.size() > 2 || !RelOptUtil.InputFinder.bits(given, null).isEmpty()) {
      throw SourceLocation.of(bucket.getParserPosition())
          .error(
              ErrorCode.INVALID_PARAMETER,
              "time_bucket_gapfill takes one start and one finish, which read no column.");
    } else if (place < given.size() && !RexUtil.isNullLiteral(given.get(place), true)) {
      return List.of(millis(given.get(place)));
    }
    List<RexNode> ends = new ArrayList<>();
    RexBuilder builder = shapes.builder;
    for (RexNode term :
        rows.getInput() instanceof Filter where
            ? RelOptUtil.conjunctions(RexUtil.expandSearch(builder, null, where.getCondition()))
            : List.<RexNode>of()) {
      for (int side = 0; side < 2 && term.isA(PlanShapes.BOUNDING); side++) {
        RexNode value = ((RexCall) term).getOperands().get(1 - side);
        SqlKind kind = side == 0 ? term.getKind() : term.getKind().reverse();
        if ((kind == atValue || kind == afterValue)
            && RexUtil.removeCast(((RexCall) term).getOperands().get(side))
                .equals(Bucket.time(bucket))
            && SqlTypes.of(value.getType()).isTime()
            && RelOptUtil.InputFinder.bits(value).isEmpty()) {
          ends.add(
              kind == atValue
                  ? millis(value)
                  : builder.makeCall(
                      SqlStdOperatorTable.PLUS,
                      millis(value),
                      builder.makeBigintLiteral(BigDecimal.ONE)));
        }
      }
    }
    return ends;
  }

  private RexNode millis(RexNode time) {
    RexBuilder builder = shapes.builder;
    return builder.makeCall(
        SqlLibraryOperators.UNIX_MILLIS,
        builder.ensureType(
            SqlTypes.toCalcite(builder.getTypeFactory(), DataType.TIMESTAMP, true), time, true));
  }

  /** Replaces each call of a {@link Fill} by window functions. */
  List<RexNode> withFills(List<RexNode> items) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall written) {
        RexNode node = super.visitCall(written);
        if (!(node instanceof RexCall call && call.getOperator() instanceof Fill)) {
          return node;
        }
        RexNode value = call.getOperands().get(0);
        return call.getOperator().equals(Fill.LOCF)
            ? nearest(value, false)
            : interpolated(shapes.builder.ensureType(call.getType(), value, false));
      }
    }.apply(items);
  }

  private RexNode interpolated(RexNode value) {
    RexBuilder builder = shapes.builder;
    RexNode now = builder.ensureType(value.getType(), millis(column(bucketColumn)), false);
    RexNode isKnown = builder.makeCall(SqlStdOperatorTable.IS_NOT_NULL, value);
    RexNode time =
        builder.makeCall(
            SqlStdOperatorTable.CASE, isKnown, now, builder.makeNullLiteral(value.getType()));
    RexNode before = nearest(value, false);
    RexNode since = nearest(time, false);
    RexNode rise =
        builder.makeCall(
            SqlStdOperatorTable.DIVIDE,
            builder.makeCall(
                SqlStdOperatorTable.MULTIPLY,
                minus(nearest(value, true), before),
                minus(now, since)),
            minus(nearest(time, true), since));
    return builder.makeCall(
        SqlStdOperatorTable.CASE,
        isKnown,
        value,
        builder.makeCall(SqlStdOperatorTable.PLUS, before, rise));
  }

  private RexNode minus(RexNode left, RexNode right) {
    return shapes.builder.makeCall(SqlStdOperatorTable.MINUS, left, right);
  }

  /** The key's nearest value that is not NULL, up to this row or from it on. */
  private RexNode nearest(RexNode value, boolean ahead) {
    // The rows come in order of time, so looking back needs no sort.
    List<RexFieldCollation> order =
        ahead
            ? List.of(new RexFieldCollation(column(bucketColumn), Set.of(SqlKind.DESCENDING)))
            : List.of();
    return shapes.builder.makeOver(
        shapes.builder.getTypeFactory().createTypeWithNullability(value.getType(), true),
        SqlStdOperatorTable.LAST_VALUE,
        List.of(value),
        keys.stream().map(this::column).toList(),
        ImmutableList.copyOf(order),
        RexWindowBounds.UNBOUNDED_PRECEDING,
        RexWindowBounds.CURRENT_ROW,
        /* rows= */ true,
        /* allowPartial= */ true,
        /* nullWhenCountZero= */ false,
        /* distinct= */ false,
        /* ignoreNulls= */ true);
  }

  private RexNode column(int index) {
    return RexInputRef.of(index, aggregate.getRowType());
  }
}
