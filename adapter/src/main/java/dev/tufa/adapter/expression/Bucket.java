package dev.tufa.adapter.expression;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Span;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * {@code time_bucket(width, time, ...)}: the start of the step that holds a time. The further
 * operands are told apart by type: text is a zone, an interval an offset, and a time the origin, or
 * for {@link #GAPFILL} an end of the range to fill.
 */
public final class Bucket extends SqlFunction {
  public static final Bucket PLAIN = new Bucket("time_bucket", 2, 5);
  public static final Bucket DATE_BIN = new Bucket("date_bin", 3, 3);
  public static final Bucket GAPFILL = new Bucket("time_bucket_gapfill", 2, 5);

  // As in TimescaleDB and DuckDB, weeks start on Monday, 3 January 2000, and months with that year.
  private static final long MONTHS_TO_ORIGIN = 30 * 12;
  private static final long MILLIS_TO_ORIGIN = 10_959 * Values.MILLIS_PER_DAY;

  private Bucket(String name, int least, int most) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        Bucket::resultType,
        null,
        OperandTypes.variadic(SqlOperandCountRanges.between(least, most)),
        SqlFunctionCategory.TIMEDATE);
  }

  private static RelDataType resultType(SqlOperatorBinding binding) {
    RelDataType time = binding.getOperandType(1);
    if (binding instanceof SqlCallBinding call
        && !(SqlTypeUtil.isInterval(binding.getOperandType(0)) && SqlTypes.of(time).isTime())) {
      throw SourceLocation.of(call.getCall())
          .error(
              ErrorCode.INVALID_PARAMETER,
              binding.getOperator().getName()
                  + " takes a width and a time, as in (INTERVAL '5' MINUTE, time).");
    }
    return SqlTypes.toCalcite(
        binding.getTypeFactory(),
        SqlTypeUtil.isDate(time) ? DataType.DATE : DataType.TIMESTAMP,
        time.isNullable());
  }

  public static boolean isOne(RexNode node) {
    return node instanceof RexCall call && call.getOperator() instanceof Bucket;
  }

  public static RexNode time(RexCall call) {
    return call.getOperands().get(1);
  }

  /** The ends that a call of {@link #GAPFILL} gives. */
  public static List<RexNode> range(RexCall call) {
    return Util.skip(call.getOperands(), 2).stream()
        .filter(operand -> !SqlTypeUtil.isCharacter(operand.getType()))
        .toList();
  }

  public static Grid grid(RexCall call) {
    SourceLocation position = SourceLocation.of(call.getParserPosition());
    RexNode width = call.getOperands().get(0);
    Span step =
        Durations.of((Long) constant(width, position), width.getType().getSqlTypeName(), position);
    Durations.stepsPerWindow(step, step, position);
    ZoneId zone = null;
    RexNode placing = null;
    for (RexNode operand : Util.skip(call.getOperands(), 2)) {
      DataType type = SqlTypes.of(operand.getType());
      if (type.kind() == DataType.Kind.VARCHAR && zone == null) {
        zone = LocalTimes.zone((String) constant(operand, position), position).normalized();
      } else if (call.getOperator().equals(GAPFILL)
          ? !type.isTime() && !RexUtil.isNullLiteral(operand, true)
          : placing != null || !(type.isTime() || SqlTypeUtil.isInterval(operand.getType()))) {
        throw position.error(
            ErrorCode.INVALID_PARAMETER,
            "After the time come a zone, and an origin or an offset; or in time_bucket_gapfill a zone, a start and a finish.");
      } else if (!call.getOperator().equals(GAPFILL)) {
        placing = operand;
      }
    }
    // A DATE is a day of the calendar already; read as an instant, it would change days.
    boolean inUtc = zone == null || SqlTypeUtil.isDate(time(call).getType());
    return grid(step, inUtc ? ZoneOffset.UTC : requireNonNull(zone), placing, position);
  }

  private static Grid grid(
      Span step, ZoneId zone, @Nullable RexNode placing, SourceLocation position) {
    long amount = placing == null ? 0 : (Long) constant(placing, position);
    DataType type = placing == null ? DataType.BIGINT : SqlTypes.of(placing.getType());
    if (type.isTime()) {
      return type.kind() == DataType.Kind.DATE
          ? Grid.shifted(0, amount * Values.MILLIS_PER_DAY, step, zone)
          : Grid.through(amount, step, zone);
    }
    boolean inMonths = step.unit() == Span.Unit.MONTHS;
    boolean byMonths = type.kind() == DataType.Kind.INTERVAL_MONTHS;
    return Grid.shifted(
        (inMonths ? MONTHS_TO_ORIGIN : 0) + (byMonths ? amount : 0),
        (inMonths ? 0 : MILLIS_TO_ORIGIN) + (byMonths ? 0 : amount),
        step,
        zone);
  }

  private static Object constant(RexNode node, SourceLocation position) {
    boolean varies =
        !RelOptUtil.InputFinder.bits(node).isEmpty()
            || node instanceof RexDynamicParam
            || Purity.hasCall(
                node,
                call ->
                    call.getOperator().isDynamicFunction()
                        || call.getOperands().stream().anyMatch(RexDynamicParam.class::isInstance));
    Object value =
        varies || !Purity.isPure(node)
            ? null
            : Expression.constant(new RexBuilder(SqlTypes.newFactory()), node).apply(Bindings.NONE);
    if (value == null) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER, "A bucket's width, origin and zone must be constants.");
    }
    return value;
  }
}
