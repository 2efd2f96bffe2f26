package dev.tufa.adapter.expression;

import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;

/** {@code locf(x)} and {@code interpolate(x)}, which the planner turns into windows. */
public final class Fill extends Scalar {
  public static final Fill LOCF =
      new Fill("locf", ReturnTypes.ARG0_FORCE_NULLABLE, OperandTypes.ANY);
  public static final Fill INTERPOLATE =
      new Fill("interpolate", nullable(DataType.DOUBLE), OperandTypes.NUMERIC);

  private Fill(String name, SqlReturnTypeInference result, SqlOperandTypeChecker operand) {
    super(name, result, operand);
  }

  @Override
  public BoxedCall bind(RexCall call) {
    throw SourceLocation.of(call.getParserPosition())
        .error(
            ErrorCode.INVALID_QUERY,
            getName()
                + " goes around an aggregate, in the select list of a GROUP BY time_bucket_gapfill(...). Elsewhere, use last_value(x) IGNORE NULLS.");
  }
}
