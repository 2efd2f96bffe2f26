package dev.tufa.adapter.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Enums;
import com.google.common.primitives.Ints;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.function.SegmentNumber;
import dev.tufa.adapter.function.UserAggregate;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.window.Extent;
import dev.tufa.streaming.window.PartitionCall;
import dev.tufa.streaming.window.Placing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/** Plans the OVER calls on history that cannot be answered as the rows go by. */
final class PartitionPlanner {
  private final PlanShapes shapes;
  private final PlanShapes.Extension extension;

  PartitionPlanner(PlanShapes shapes, PlanShapes.Extension extension) {
    this.shapes = shapes;
    this.extension = extension;
  }

  PartitionCall call(RexOver over) {
    RexWindow window = over.getWindow();
    Extent extent =
        new Extent(
            edge(over, window.getLowerBound()),
            edge(over, window.getUpperBound()),
            Extent.Exclusion.valueOf(window.getExclude().name().replace("EXCLUDE_", "")));
    boolean excludes = extent.exclusion() != Extent.Exclusion.NO_OTHER;
    if (over.getAggOperator() instanceof SegmentNumber) {
      List<Integer> series = List.of(columnAs(over.getOperands().get(0), DataType.DOUBLE));
      return new PartitionCall.Placed(
          Placing.SEGMENT_NUMBER, series, false, extent, DataType.BIGINT);
    }
    Placing placing = Enums.getIfPresent(Placing.class, over.getKind().name()).orNull();
    if (placing != null) {
      return new PartitionCall.Placed(
          placing, arguments(over), over.ignoreNulls(), extent, SqlTypes.of(over.getType()));
    }
    FunctionDefinition function = FunctionTable.definitionOf(over.getAggOperator()).orElse(null);
    if (function == null || over.getOperands().size() > function.maxArguments()) {
      throw refusal(over, "cannot be used with OVER. Use GROUP BY, and a join.");
    }
    if (function.isSequential() && (excludes || !(function instanceof UserAggregate))) {
      throw refusal(
          over,
          "takes rows one at a time. Give it a frame of a constant length that ends at CURRENT ROW, with no EXCLUDE.");
    }
    return new PartitionCall.Framed(WindowPlanner.call(over, shapes, extension), extent);
  }

  private static TufaException refusal(RexOver over, String reason) {
    return SourceLocation.of(over.getParserPosition())
        .error(
            ErrorCode.UNSUPPORTED,
            over.getAggOperator().getName().toLowerCase(Locale.ROOT) + " " + reason);
  }

  private List<Integer> arguments(RexOver over) {
    List<Integer> columns = new ArrayList<>();
    for (RexNode operand : over.getOperands()) {
      boolean isCount = over.isA(SqlKind.NTILE) || columns.size() == 1;
      columns.add(columnAs(operand, isCount ? DataType.BIGINT : SqlTypes.of(over.getType())));
    }
    return columns;
  }

  private int columnAs(RexNode node, DataType type) {
    return extension.columnOf(
        SqlTypes.of(node.getType()).equals(type)
            ? node
            : shapes.builder.makeCast(
                SqlTypes.toCalcite(shapes.builder.getTypeFactory(), type, true), node));
  }

  private Extent.Edge edge(RexOver over, RexWindowBound bound) {
    RexWindow window = over.getWindow();
    if (bound.isUnbounded()) {
      return bound.isPreceding() ? Extent.Rows.FIRST : Extent.Rows.LAST;
    } else if (bound.isCurrentRow()) {
      return window.isRows() ? new Extent.Rows(0) : new Extent.Peers();
    }
    RexNode offset = requireNonNull(bound.getOffset());
    if (!(offset instanceof RexLiteral literal)
        || !(SqlTypes.valueOf(literal) instanceof Number amount)
        || amount.doubleValue() < 0) {
      throw refusal(over, "needs a constant distance, 0 or more, in its frame.");
    }
    if (window.isRows()) {
      return new Extent.Rows(
          (long) Ints.saturatedCast(amount.longValue()) * (bound.isPreceding() ? -1 : 1));
    }
    RexFieldCollation key = window.orderKeys.get(0);
    boolean adds = bound.isFollowing() != key.getDirection().isDescending();
    DataType type = distanceType(SqlTypes.of(key.left.getType()), SqlTypes.of(offset.getType()));
    RelDataType wide = SqlTypes.toCalcite(shapes.builder.getTypeFactory(), type, true);
    RexNode order = shapes.builder.makeCast(wide, key.left);
    SqlOperator move =
        type.isNumeric()
            ? adds ? SqlStdOperatorTable.PLUS : SqlStdOperatorTable.MINUS
            : adds ? SqlStdOperatorTable.DATETIME_PLUS : SqlStdOperatorTable.MINUS_DATE;
    return new Extent.Value(
        WindowPlanner.sortKey(key, extension.columnOf(order)),
        extension.columnOf(shapes.builder.makeCall(wide, move, List.of(order, offset))));
  }

  /** A type that holds both the order's values and those a distance away. */
  private static DataType distanceType(DataType order, DataType distance) {
    if (!order.isNumeric()) {
      return order.kind() == DataType.Kind.TIME ? order : DataType.TIMESTAMP;
    } else if (order.isInteger() && distance.isInteger()) {
      return DataType.BIGINT;
    }
    return order.storage() == DataType.Storage.DOUBLE
            || distance.storage() == DataType.Storage.DOUBLE
        ? DataType.DOUBLE
        : DataType.of(DataType.Kind.DECIMAL, 38, Math.max(order.scale(), distance.scale()));
  }
}
