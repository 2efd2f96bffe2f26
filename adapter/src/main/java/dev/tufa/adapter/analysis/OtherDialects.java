package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.LocalTimes;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import java.math.BigDecimal;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlCollectionTypeNameSpec;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlRowTypeNameSpec;
import org.apache.calcite.sql.SqlTypeNameSpec;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.TimestampString;

/** Calls that BI tools write in other databases' words, as standard SQL. */
final class OtherDialects {
  private OtherDialects() {}

  static SqlNode translate(SqlCall call) {
    SqlParserPos position = call.getParserPosition();
    SqlOperator operator = call.getOperator();
    if (operator.isName("now", false) && call.operandCount() == 0) {
      return new SqlIdentifier("LOCALTIMESTAMP", position);
    }
    SqlNode json = JsonCalls.translate(call);
    if (json != null) {
      return json;
    }
    if (operator.getName().equals("AT TIME ZONE")) {
      return inZone(LocalTimes.FROM_UTC, call);
    }
    if (operator.isName("to_utc", false) && call.operandCount() == 2) {
      return inZone(LocalTimes.TO_UTC, call);
    }
    if (operator.isName("date_trunc", false) && call.operandCount() == 3) {
      return inZone(LocalTimes.truncatingTo(unit(call.operand(0)).getStartUnit()), call);
    }
    if (operator.isName("date_trunc", false) && call.operandCount() == 2) {
      boolean unitFirst = call.operand(0) instanceof SqlCharStringLiteral;
      return truncate(
          call.operand(unitFirst ? 1 : 0), unit(call.operand(unitFirst ? 0 : 1)), position);
    }
    if (operator.getName().matches("(?i)(\\{fn )?timestampdiff}?") && call.operandCount() == 3) {
      return difference(call);
    }
    if (call.getKind() == SqlKind.WITHIN_GROUP
        && call.operand(0) instanceof SqlCall function
        && function.getOperator().getName().matches("(?i)percentile_(cont|disc)")) {
      return percentile(function, call.operand(1));
    }
    if (operator.getName().matches("(?i)bool_(and|or)") && call.operandCount() == 1) {
      return (operator.isName("bool_or", false) ? SqlStdOperatorTable.MAX : SqlStdOperatorTable.MIN)
          .createCall(position, call.getOperandList());
    }
    if (call.isA(Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))
        && call.operand(0) instanceof SqlCall left
        && call.operand(1) instanceof SqlCall right
        && left.getKind() == SqlKind.ROW
        && right.getKind() == SqlKind.ROW
        && left.operandCount() == right.operandCount()) {
      SqlOperator junction =
          call.getKind() == SqlKind.IS_DISTINCT_FROM
              ? SqlStdOperatorTable.OR
              : SqlStdOperatorTable.AND;
      return IntStream.range(0, left.operandCount())
          .mapToObj(
              i -> translate(operator.createCall(position, left.operand(i), right.operand(i))))
          .reduce((first, next) -> junction.createCall(position, first, next))
          .orElseThrow();
    }
    if (operator.getName().matches("(?i)(string|array|array_concat)_agg|listagg|arg_m(in|ax)")
        && call.operandCount() > 0) {
      // These give NULL for no values, which Calcite allows for only if a value may be NULL.
      call.setOperand(0, nullable(call.operand(0)));
    }
    if (operator.getName().matches("(?i)string_agg|listagg") && call.operandCount() > 0) {
      // Calcite would cut the result to the length of one item.
      call.setOperand(0, fill("CAST(? AS VARCHAR)", call.<SqlNode>operand(0)));
    } else if (call.getKind() == SqlKind.FILTER
        && call.operand(0).getKind() == SqlKind.STRING_AGG) {
      // It fails on the ORDER BY of one with a FILTER.
      return withoutFilter(call);
    }
    if (operator.isName("trunc", false)) {
      return SqlStdOperatorTable.TRUNCATE.createCall(
          call.getFunctionQuantifier(), position, call.getOperandList());
    }
    // Phoenix's forms, as Superset writes them: an ISO time, with a Java pattern that describes it.
    boolean toDate = operator.isName("to_date", false);
    if ((toDate || operator.isName("to_timestamp", false))
        && call.operandCount() == 2
        && call.operand(0) instanceof SqlCharStringLiteral text
        && call.operand(1) instanceof SqlCharStringLiteral pattern
        && pattern.getValueAs(String.class).startsWith("yyyy-MM-dd")) {
      long millis =
          (Long) requireNonNull(Values.store(DataType.TIMESTAMP, text.getValueAs(String.class)));
      return SqlLiteral.createTimestamp(
          SqlTypeName.TIMESTAMP, TimestampString.fromMillisSinceEpoch(millis), 3, position);
    }
    // Calcite's result has a zone, which no type of Tufa's has.
    return operator.isName("to_timestamp", false) ? fill("CAST(? AS TIMESTAMP(3))", call) : call;
  }

  static SqlDataTypeSpec translate(SqlDataTypeSpec type) {
    SqlTypeNameSpec name = translate(type.getTypeNameSpec());
    return new SqlDataTypeSpec(name, type.getParserPosition()).withNullable(type.getNullable());
  }

  /**
   * Calcite's plain DECIMAL would drop the fraction, and its plain CHAR all but one character. No
   * type of Tufa's has a zone.
   */
  private static SqlTypeNameSpec translate(SqlTypeNameSpec type) {
    SqlParserPos position = type.getParserPos();
    if (type instanceof SqlCollectionTypeNameSpec collection) {
      return new SqlCollectionTypeNameSpec(
          translate(collection.getElementTypeName()),
          SqlTypeName.lookup(type.getTypeName().getSimple()),
          position);
    } else if (type instanceof SqlRowTypeNameSpec row) {
      return new SqlRowTypeNameSpec(
          position,
          row.getFieldNames(),
          row.getFieldTypes().stream().map(OtherDialects::translate).toList());
    }
    if (!(type instanceof SqlBasicTypeNameSpec written)) {
      return type;
    }
    SqlTypeName name = SqlTypeName.get(written.getTypeName().getSimple());
    if (name == SqlTypeName.DECIMAL && written.getPrecision() < 0) {
      DataType plain = SqlTypes.PLAIN_DECIMAL;
      return new SqlBasicTypeNameSpec(name, plain.precision(), plain.scale(), position);
    } else if (name == SqlTypeName.CHAR) {
      return new SqlBasicTypeNameSpec(SqlTypeName.VARCHAR, written.getPrecision(), position);
    }
    return name == SqlTypeName.TIMESTAMP_TZ
        ? new SqlBasicTypeNameSpec(SqlTypeName.TIMESTAMP, written.getPrecision(), position)
        : type;
  }

  /** Calcite has no FILTER with OVER. An aggregate that skips NULL needs none. */
  static SqlCall withoutFilter(SqlCall call) {
    if (call.getKind() != SqlKind.FILTER
        || !(call.operand(0) instanceof SqlCall function)
        || function.operandCount() == 0
        || function.getOperator().getName().matches("(?i).*_value|lag|lead|.* NULLS")) {
      return call;
    }
    SqlNode value =
        function.operand(0) instanceof SqlIdentifier name && name.isStar()
            ? SqlLiteral.createBoolean(true, name.getParserPosition())
            : function.operand(0);
    function.setOperand(0, fill("CASE WHEN ? THEN ? END", call.operand(1), value));
    return function;
  }

  /** For a call whose last two operands are a time and a zone. */
  private static SqlNode inZone(LocalTimes function, SqlCall call) {
    SqlNode time = call.operand(call.operandCount() - 2);
    SqlNode zone = call.operand(call.operandCount() - 1);
    if (zone instanceof SqlCharStringLiteral name) {
      LocalTimes.zone(name.getValueAs(String.class), SourceLocation.of(name));
    }
    return function.createCall(
        call.getParserPosition(), typed(time, "TIMESTAMP"), typed(zone, "VARCHAR"));
  }

  /** The same value, of a type that allows NULL. */
  static SqlNode nullable(SqlNode value) {
    return fill("CASE WHEN TRUE THEN ? END", value);
  }

  /** Gives a parameter or a NULL a type. */
  static SqlNode typed(SqlNode value, String type) {
    return value instanceof SqlDynamicParam || SqlUtil.isNullLiteral(value, false)
        ? fill("CAST(? AS " + type + ")", value)
        : value;
  }

  /** Calcite's weeks start on Sunday, and those of DATE_TRUNC on Monday. */
  private static SqlNode truncate(SqlNode time, SqlIntervalQualifier unit, SqlParserPos position) {
    return unit.getStartUnit() == TimeUnit.WEEK
        ? fill("FLOOR((? - INTERVAL '1' DAY) TO WEEK) + INTERVAL '1' DAY", time)
        : SqlStdOperatorTable.FLOOR.createCall(position, time, unit);
  }

  /** Calcite's TIMESTAMPDIFF drops milliseconds, and misreads a DATE beside a TIMESTAMP. */
  private static SqlNode difference(SqlCall call) {
    TimeUnit unit = unit(call.operand(0)).getStartUnit();
    SqlNode from = fill("CAST(? AS TIMESTAMP)", call.<SqlNode>operand(1));
    SqlNode to = fill("CAST(? AS TIMESTAMP)", call.<SqlNode>operand(2));
    return unit.yearMonth
        ? SqlStdOperatorTable.TIMESTAMP_DIFF.createCall(
            call.getParserPosition(), unit(call.operand(0)), from, to)
        : fill("(unix_millis(?) - unix_millis(?)) / " + unit.multiplier, to, from);
  }

  private static SqlNode percentile(SqlCall function, SqlNodeList order) {
    if (function.operandCount() != 1
        || !(function.operand(0) instanceof SqlNumericLiteral share)
        || order.size() != 1
        || share.getValueAs(BigDecimal.class).compareTo(BigDecimal.ONE) > 0) {
      throw SourceLocation.of(function)
          .error(
              ErrorCode.INVALID_PARAMETER,
              "This function takes a constant from 0 to 1, and one value to order by.");
    }
    SqlNode value = order.get(0);
    value =
        value.isA(Set.of(SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))
            ? ((SqlCall) value).operand(0)
            : value;
    boolean descending = value.getKind() == SqlKind.DESCENDING;
    return fill(
        "%1$spercentile(%1$s?, %2$s, '%3$s')"
            .formatted(
                descending ? "-" : "",
                share.getValueAs(BigDecimal.class).movePointRight(2),
                function.getOperator().isName("percentile_disc", false) ? "discrete" : "linear"),
        descending ? ((SqlCall) value).<SqlNode>operand(0) : value);
  }

  /** An expression with each ? replaced by the next value. Errors point at the first of them. */
  static SqlNode fill(String template, SqlNode... values) {
    return requireNonNull(
        new SqlReader(template)
            .expression()
            .node()
            .accept(
                new SqlShuttle() {
                  @Override
                  public SqlNode visit(SqlDynamicParam gap) {
                    return values[gap.getIndex()];
                  }

                  @Override
                  public SqlNode visit(SqlCall call) {
                    return requireNonNull(super.visit(call)).clone(values[0].getParserPosition());
                  }
                }));
  }

  private static SqlIntervalQualifier unit(SqlNode written) {
    if (written instanceof SqlIntervalQualifier unit && unit.timeFrameName == null) {
      return unit;
    }
    String name =
        written instanceof SqlCharStringLiteral text
            ? text.getValueAs(String.class)
            : written.toString().replace("`", "").replaceFirst("(?i)^SQL_TSI_", "");
    return Stream.of(
            "MILLISECOND", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR")
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .map(
            unit ->
                new SqlIntervalQualifier(TimeUnit.valueOf(unit), null, written.getParserPosition()))
        .orElseThrow(
            () ->
                SourceLocation.of(written)
                    .error(
                        ErrorCode.INVALID_PARAMETER,
                        "Expected a unit from MILLISECOND to YEAR, not '" + name + "'."));
  }
}
