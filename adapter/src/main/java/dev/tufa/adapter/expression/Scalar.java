package dev.tufa.adapter.expression;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** A scalar function of ours. No table need list one that the analysis puts into a query itself. */
abstract class Scalar extends SqlFunction implements BoxedCall.Provider {
  Scalar(String name, SqlReturnTypeInference result, SqlOperandTypeChecker operands) {
    super(name, SqlKind.OTHER_FUNCTION, result, null, operands, SqlFunctionCategory.SYSTEM);
  }

  /** Calcite's would look for the function by its name. */
  @Override
  public final RelDataType deriveType(
      SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
    return validateOperands(validator, scope, call);
  }

  static SqlReturnTypeInference nullable(DataType type) {
    return binding -> SqlTypes.toCalcite(binding.getTypeFactory(), type, true);
  }

  /** A call that is NULL if any operand is. */
  static BoxedCall strict(RexCall call, Function<Object[], @Nullable Object> body) {
    return new BoxedCall(
        call.getOperands(),
        (values, bindings) -> Arrays.asList(values).contains(null) ? null : body.apply(values));
  }
}
