package dev.tufa.adapter.expression;

import dev.tufa.adapter.parse.Durations;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.Span;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/** {@code step_number(time, step, origin [, 'zone'])}: which step of a grid holds a time. */
public final class StepNumber extends SqlFunction {
  public static final StepNumber INSTANCE = new StepNumber();

  private StepNumber() {
    super(
        "step_number",
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.BIGINT_NULLABLE,
        null,
        OperandTypes.family(
            List.of(
                SqlTypeFamily.DATETIME,
                SqlTypeFamily.DATETIME_INTERVAL,
                SqlTypeFamily.TIMESTAMP,
                SqlTypeFamily.CHARACTER),
            index -> index == 3),
        SqlFunctionCategory.TIMEDATE);
  }

  static Grid grid(RexCall call) {
    List<RexNode> operands = call.getOperands();
    return grid(
        SqlTypes.of(operands.get(0).getType()),
        operands.get(1),
        Util.skip(operands, 2),
        SourceLocation.of(call.getParserPosition()));
  }

  /**
   * The grid of a step. {@code placing} may have an origin (a time, or an offset on the zone's
   * clock), and then a zone.
   */
  public static Grid grid(
      DataType time, RexNode step, List<RexNode> placing, SourceLocation position) {
    Span span = span(step, position);
    Durations.stepsPerWindow(span, span, position);
    ZoneId named =
        !placing.isEmpty() && constant(Util.last(placing), position) instanceof String name
            ? LocalTimes.zone(name, position).normalized()
            : ZoneOffset.UTC;
    // A DATE is a day of the calendar already; read as an instant, it would change days.
    ZoneId zone = time.kind() == DataType.Kind.DATE ? ZoneOffset.UTC : named;
    if (placing.isEmpty() || !(constant(placing.get(0), position) instanceof Long origin)) {
      return Grid.shifted(0, 0, span, zone);
    }
    SqlTypeName type = placing.get(0).getType().getSqlTypeName();
    return SqlTypeUtil.isTimestamp(placing.get(0).getType())
        ? Grid.through(origin, span, zone)
        : type.isYearMonth()
            ? Grid.shifted(origin, 0, span, zone)
            : Grid.shifted(0, origin, span, zone);
  }

  public static Span span(RexNode interval, SourceLocation position) {
    return Durations.of(
        (Long) constant(interval, position), interval.getType().getSqlTypeName(), position);
  }

  private static Object constant(RexNode node, SourceLocation position) {
    Object value = node instanceof RexLiteral literal ? SqlTypes.valueOf(literal) : null;
    if (value == null) {
      throw position.error(
          ErrorCode.INVALID_PARAMETER,
          "A window's step, length, origin and zone must be literals.");
    }
    return value;
  }

  /** Remembers the last step's bounds, since most rows fall into it too. */
  public static final class Counter {
    private long start;
    private long end;
    private long number;

    public long stepOf(Grid grid, long time) {
      if (time < start || time >= end) {
        number = grid.stepOf(time);
        start = grid.startOf(number);
        end = grid.startOf(number + 1);
      }
      return number;
    }

    public long startOf(Grid grid, long time) {
      stepOf(grid, time);
      return start;
    }
  }
}
