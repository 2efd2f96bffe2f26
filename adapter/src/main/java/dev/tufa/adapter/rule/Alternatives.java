package dev.tufa.adapter.rule;

import static org.apache.calcite.sql.parser.SqlParserPos.ZERO;

import dev.tufa.adapter.expression.RuleFunctions;
import dev.tufa.streaming.breach.AlertClause;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Takes an alert's condition apart into the ways in which it can be true, so that one which is NULL
 * does not hide that another has ceased to hold. Their OR is the condition.
 */
final class Alternatives {
  private static final Set<SqlKind> HARMLESS =
      EnumSet.of(
          SqlKind.AND,
          SqlKind.OR,
          SqlKind.NOT,
          SqlKind.BETWEEN,
          SqlKind.PLUS,
          SqlKind.MINUS,
          SqlKind.TIMES,
          SqlKind.MINUS_PREFIX);

  private Alternatives() {}

  static List<SqlNode> of(SqlNode condition) {
    List<SqlNode> parts = split(condition);
    // A NULL has no type on its own.
    return parts.stream().anyMatch(SqlLiteral.class::isInstance) ? List.of(condition) : parts;
  }

  private static List<SqlNode> split(SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return List.of(node);
    }
    if (call.getOperator() instanceof SqlBetweenOperator range
        && range.isNegated()
        && range.flag == SqlBetweenOperator.Flag.ASYMMETRIC) {
      return List.of(
          call(SqlStdOperatorTable.LESS_THAN, call.operand(0), call.operand(1)),
          call(SqlStdOperatorTable.GREATER_THAN, call.operand(0), call.operand(2)));
    } else if (call.getKind() != SqlKind.OR && call.getKind() != SqlKind.AND) {
      return List.of(node);
    }
    List<SqlNode> left = split(call.operand(0));
    List<SqlNode> right = split(call.operand(1));
    Stream<SqlNode> parts =
        call.getKind() == SqlKind.OR
            ? Stream.concat(
                left.stream(), right.stream().map(b -> mayFail(b) ? unless(call.operand(0), b) : b))
            : left.stream()
                .flatMap(a -> right.stream().map(b -> call(SqlStdOperatorTable.AND, a, b)));
    List<SqlNode> all = parts.toList();
    return all.size() == 1 || all.size() > AlertClause.MAX_ALTERNATIVES ? List.of(node) : all;
  }

  /** As the second part of {@code n = 0 OR total / n > 5} would, without the first. */
  private static boolean mayFail(SqlNode node) {
    return node instanceof SqlCall call
        && (!(call.isA(HARMLESS)
                || call.isA(SqlKind.COMPARISON)
                || call.getOperator().getName().equals(RuleFunctions.NAN_TO_NULL.getName()))
            || call.getOperandList().stream().anyMatch(Alternatives::mayFail));
  }

  private static SqlNode unless(SqlNode guard, SqlNode part) {
    return new SqlCase(
        ZERO, null, SqlNodeList.of(guard), SqlNodeList.of(SqlLiteral.createNull(ZERO)), part);
  }

  private static SqlNode call(SqlOperator operator, SqlNode first, SqlNode second) {
    return operator.createCall(ZERO, first, second);
  }
}
