package dev.tufa.adapter.expression;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/** Java source for the arithmetic that generated code does on primitives. Overflow is an error. */
final class Arithmetic {
  private Arithmetic() {}

  /** The type to compute a call in, or null if it is not for primitives. */
  static @Nullable DataType operandType(RexCall call, DataType result) {
    List<DataType> operands = SqlTypes.ofOperands(call);
    if ((result.kind() == DataType.Kind.DOUBLE
            || (result.kind() == DataType.Kind.REAL && rounds(call)))
        && operands.stream().allMatch(DataType::isNumeric)) {
      return DataType.DOUBLE;
    }
    boolean shiftsTime =
        result.equals(DataType.TIMESTAMP)
            && operands.size() == 2
            && operands.get(0).kind() == DataType.Kind.TIMESTAMP
            && operands.get(1).kind() == DataType.Kind.INTERVAL_MILLIS;
    boolean subtractsTimes =
        result.kind() == DataType.Kind.INTERVAL_MILLIS
            && operands.stream().allMatch(type -> type.kind() == DataType.Kind.TIMESTAMP);
    return shiftsTime
            || subtractsTimes
            || (result.isInteger() && operands.stream().allMatch(DataType::isInteger))
        ? DataType.BIGINT
        : null;
  }

  /** A format with one {@code %s} for each operand, or null for an unknown operator. */
  static @Nullable String template(RexCall call, DataType result) {
    String operator = call.isA(SqlKind.MINUS_PREFIX) ? "negate" : call.getOperator().getName();
    if (rounds(call)) {
      String rounded =
          Rounding.class.getName()
              + (result.isInteger() ? ".ofWhole" : ".of")
              + (call.operandCount() == 1 ? "(%s, 0, " : "(%s, %s, ")
              + operator.equals("TRUNCATE")
              + ")";
      return result.kind() == DataType.Kind.REAL
          ? "(double) (float) " + rounded
          : fitted(rounded, result);
    }
    if (result.kind() == DataType.Kind.DOUBLE) {
      return switch (operator) {
        case "+", "-", "*", "/" -> call.getOperands().size() == 2 ? "%s " + operator + " %s" : null;
        case "MOD", "%" -> "%s %% %s";
        case "negate" -> "-%s";
        case "ABS" -> "Math.abs(%s)";
        case "SQRT" -> "Math.sqrt(%s)";
        case "FLOOR" -> "Math.floor(%s)";
        case "CEIL" -> "Math.ceil(%s)";
        case "EXP" -> "StrictMath.exp(%s)";
        // Calcite may pick the overloads of these for a DECIMAL, which cannot hold NaN.
        case "SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "SINH", "COSH", "TANH", "CBRT" ->
            "StrictMath." + operator.toLowerCase(Locale.ROOT) + "(%s)";
        case "ATAN2" -> "StrictMath.atan2(%s, %s)";
        case "COT" -> "1 / StrictMath.tan(%s)";
        case "DEGREES" -> "Math.toDegrees(%s)";
        case "RADIANS" -> "Math.toRadians(%s)";
        case "SIGN" -> "Math.signum(%s)";
        case "POWER" ->
            isHalf(call.getOperands().get(1)) ? "Math.sqrt(%s)" : "StrictMath.pow(%s, %s)";
        default -> null;
      };
    }
    String exact =
        switch (operator) {
          case "+" -> call.getOperands().size() == 2 ? "Math.addExact(%s, %s)" : null;
          case "-" -> "Math.subtractExact(%s, %s)";
          case "*" -> "Math.multiplyExact(%s, %s)";
          case "/" -> "divide(%s, %s)";
          case "MOD", "%" -> "%s %% notZero(%s)";
          case "negate" -> "Math.negateExact(%s)";
          case "ABS" -> "Math.absExact(%s)";
          case "BITAND", "&" -> "(%s & %s)";
          case "BITOR" -> "(%s | %s)";
          case "BITXOR", "^" -> "(%s ^ %s)";
          case "BITNOT" -> "~%s";
          default -> null;
        };
    return exact == null ? null : fitted(exact, result);
  }

  private static boolean rounds(RexCall call) {
    return call.getOperator().equals(SqlStdOperatorTable.ROUND)
        || call.getOperator().equals(SqlStdOperatorTable.TRUNCATE);
  }

  /** Calcite writes a square root as a power. */
  private static boolean isHalf(RexNode node) {
    return node instanceof RexLiteral literal
        && Double.valueOf(0.5)
            .equals(SqlTypes.fromRuntime(DataType.DOUBLE, SqlTypes.valueOf(literal)));
  }

  /** Checks that a long fits an integer type. */
  static String fitted(String value, DataType type) {
    String box =
        switch (type.kind()) {
          case TINYINT -> "Byte";
          case SMALLINT -> "Short";
          case INTEGER -> "Integer";
          default -> null;
        };
    return box == null ? value : "fit(" + value + ", " + box + ".MIN_VALUE, " + box + ".MAX_VALUE)";
  }
}
