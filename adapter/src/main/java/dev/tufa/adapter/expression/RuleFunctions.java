package dev.tufa.adapter.expression;

import dev.tufa.streaming.batch.DataType;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;

/** The functions in which a rule's SQL spells out how its arithmetic differs from a query's. */
public final class RuleFunctions {
  /** {@code nan_to_null(x)}: NULL for NaN, and any other number as it is. */
  public static final SqlFunction NAN_TO_NULL =
      function("nan_to_null", ReturnTypes.ARG0_FORCE_NULLABLE, OperandTypes.NUMERIC);

  /** {@code nonzero(x)}: the number, or for 0 the error of a division by zero. */
  public static final SqlFunction NONZERO =
      function("nonzero", ReturnTypes.ARG0, OperandTypes.NUMERIC);

  private RuleFunctions() {}

  private static SqlFunction function(
      String name, SqlReturnTypeInference result, SqlOperandTypeChecker operand) {
    return new SqlFunction(
        name, SqlKind.OTHER_FUNCTION, result, null, operand, SqlFunctionCategory.NUMERIC);
  }

  public static boolean has(SqlOperator function) {
    return function.equals(NAN_TO_NULL) || function.equals(NONZERO);
  }

  static Operand apply(SqlOperator function, Operand number, KernelSource source) {
    if (function.equals(NONZERO)) {
      source.line("if (!%s && %s == 0) notZero(0L);", number.isNull(), number.asDouble());
      return number;
    }
    return number.type().storage() != DataType.Storage.DOUBLE
        ? number
        : new Operand(
            number.type(),
            number.value(),
            "(%s || %2$s != %2$s)".formatted(number.isNull(), number.value()));
  }
}
