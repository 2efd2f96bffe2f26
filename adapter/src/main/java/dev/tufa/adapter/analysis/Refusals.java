package dev.tufa.adapter.analysis;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** What the grammar takes, but Calcite would answer wrongly or fail on. */
final class Refusals {
  private static final Set<SqlKind> OF_ROW_PATTERNS =
      Set.of(
          SqlKind.PREV,
          SqlKind.NEXT,
          SqlKind.CLASSIFIER,
          SqlKind.MATCH_NUMBER,
          SqlKind.RUNNING,
          SqlKind.FINAL);

  private Refusals() {}

  static void check(SqlCall call) {
    String reason = reason(call);
    if (reason != null) {
      throw SourceLocation.of(call).error(ErrorCode.UNSUPPORTED, reason);
    }
  }

  private static @Nullable String reason(SqlCall call) {
    if (call.isA(OF_ROW_PATTERNS)) {
      return call.getOperator().getName()
          + " belongs in the DEFINE or MEASURES of MATCH_RECOGNIZE. Elsewhere, use lag or lead with OVER.";
    } else if (call instanceof SqlWithItem item && item.recursive.booleanValue()) {
      return "WITH RECURSIVE is not supported. Remove RECURSIVE, and name each step.";
    } else if (call.getKind() == SqlKind.DESCRIPTOR && call.operandCount() != 1) {
      return "DESCRIPTOR takes one column: the time.";
    } else if (call.getKind() == SqlKind.EXISTS && !call.operand(0).isA(SqlKind.QUERY)) {
      return "EXISTS takes a query in brackets.";
    } else if (call.getKind() == SqlKind.SEPARATOR) {
      return "There is no SEPARATOR. Write string_agg(x, ', ').";
    } else if (call.getOperandList().stream().anyMatch(Refusals::isNamedArgument)
        && !call.getOperator().getName().matches("(?i)TUMBLE|HOP|SILENCES")) {
      return call.getOperator().getName() + " takes its arguments in order, without names.";
    } else if (call.getKind() == SqlKind.EXTRACT
        && call.operand(0) instanceof SqlIntervalQualifier unit
        && unit.timeFrameName != null
        && unit.timeFrameName.startsWith("WEEK_")) {
      return "EXTRACT counts ISO weeks, which start on Monday. Write WEEK.";
    } else if (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL))
        && Util.last(call.getOperandList()) instanceof SqlIntervalQualifier unit
        && unit.timeFrameName == null
        && unit.getStartUnit().multiplier == null) {
      return unit.getStartUnit() + " is no length of time. Round to a unit such as DAY or WEEK.";
    } else if (call instanceof SqlOrderBy sort
        && sort.orderList.stream().anyMatch(SqlDynamicParam.class::isInstance)) {
      return "ORDER BY cannot take a parameter. Name a column.";
    }
    return null;
  }

  private static boolean isNamedArgument(@Nullable SqlNode operand) {
    return operand != null && operand.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
  }
}
