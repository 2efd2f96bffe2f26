package dev.tufa.adapter.analysis;

import dev.tufa.adapter.expression.ValueList;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql2rel.SqlRexContext;

/**
 * Turns a long IN list, as the filters of BI tools are, into one {@link ValueList}. Calcite would
 * make it a chain of ORs, which takes quadratic time.
 */
final class InLists {
  private static final int LONG_LIST = 20;
  private static final int MAX_COMPARED = 1000;
  private static final SqlOperator IN = marker(SqlStdOperatorTable.IN);
  private static final SqlOperator NOT_IN = marker(SqlStdOperatorTable.NOT_IN);

  private InLists() {}

  private static SqlOperator marker(SqlOperator like) {
    return new SqlBinaryOperator(
        like.getName(), SqlKind.OTHER, like.getLeftPrec(), true, null, null, null);
  }

  /** Hides the long lists of a validated query from Calcite's own conversion. */
  static void mark(SqlNode validated) {
    validated.accept(
        new SqlBasicVisitor<Boolean>() {
          @Override
          public Boolean visit(SqlCall call) {
            if (call instanceof SqlBasicCall test
                && (test.getKind() == SqlKind.IN || test.getKind() == SqlKind.NOT_IN)
                && test.operand(0).getKind() != SqlKind.ROW
                && test.operand(1) instanceof SqlNodeList items
                && items.size() > LONG_LIST) {
              test.setOperator(test.getKind() == SqlKind.IN ? IN : NOT_IN);
            }
            super.visit(call);
            return true;
          }
        });
  }

  static boolean isMarked(SqlCall call) {
    return call.getOperator().equals(IN) || call.getOperator().equals(NOT_IN);
  }

  static RexNode convert(SqlRexContext context, SqlCall call) {
    RexBuilder builder = context.getRexBuilder();
    RexNode sought = context.convertExpression(call.operand(0));
    List<RexNode> points = new ArrayList<>();
    List<RexNode> tests = new ArrayList<>();
    for (SqlNode item : call.<SqlNodeList>operand(1)) {
      RexNode value = context.convertExpression(item);
      if (ValueList.canHold(sought, value)) {
        points.add(value);
      } else {
        tests.add(builder.makeCall(SqlStdOperatorTable.EQUALS, sought, value));
      }
    }
    if (tests.size() > MAX_COMPARED) {
      throw SourceLocation.of(call)
          .error(
              ErrorCode.LIMIT_EXCEEDED,
              "An IN list may have more than %d items only if they are literals or parameters. Put these in a table."
                  .formatted(MAX_COMPARED));
    }
    if (!points.isEmpty()) {
      tests.add(0, ValueList.test(builder, sought, points));
    }
    RexNode found = RexUtil.composeDisjunction(builder, tests);
    return call.getOperator().equals(IN) ? found : builder.makeCall(SqlStdOperatorTable.NOT, found);
  }
}
