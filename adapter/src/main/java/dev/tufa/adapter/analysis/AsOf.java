package dev.tufa.adapter.analysis;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.error.ErrorCode;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/**
 * The term that marks a join as ASOF. Calcite sees a plain join, because its own ASOF takes only
 * bare columns, in two clauses.
 */
public final class AsOf extends SqlFunction {
  private static final AsOf MARK = new AsOf();

  private AsOf() {
    super(
        "ASOF",
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.BOOLEAN,
        null,
        OperandTypes.NILADIC,
        SqlFunctionCategory.SYSTEM);
  }

  /** Calcite's would look for it by name. */
  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    return validator.getTypeFactory().createSqlType(SqlTypeName.BOOLEAN);
  }

  public static boolean isMark(RexNode term) {
    return term instanceof RexCall call && call.getOperator() instanceof AsOf;
  }

  public static boolean marks(Join join) {
    return RelOptUtil.conjunctions(join.getCondition()).stream().anyMatch(AsOf::isMark);
  }

  /** An ASOF join as a plain one with the mark. Any other call is returned as it is. */
  static SqlCall asPlainJoin(SqlCall call) {
    if (!(call instanceof SqlJoin join)
        || (join.getJoinType() != JoinType.ASOF && join.getJoinType() != JoinType.LEFT_ASOF)) {
      return call;
    }
    if (!(join instanceof SqlAsofJoin asOf) || join.isNatural()) {
      throw SourceLocation.of(join.getJoinTypeNode())
          .error(
              ErrorCode.UNSUPPORTED,
              "An ASOF JOIN needs ON, as in ON a.device = b.device AND a.time >= b.time.");
    }
    SqlParserPos at = join.getParserPosition();
    SqlNode written =
        SqlStdOperatorTable.AND.createCall(at, join.getCondition(), asOf.getMatchCondition());
    return new SqlJoin(
        at,
        join.getLeft(),
        join.isNaturalNode(),
        (join.getJoinType() == JoinType.ASOF ? JoinType.INNER : JoinType.LEFT).symbol(at),
        join.getRight(),
        join.getConditionTypeNode(),
        SqlStdOperatorTable.AND.createCall(at, written, MARK.createCall(at)));
  }
}
