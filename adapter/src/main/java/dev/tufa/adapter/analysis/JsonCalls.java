package dev.tufa.adapter.analysis;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.JsonPaths;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlJsonValueReturning;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlJsonValueFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Hands the calls that read JSON to {@link JsonPaths}. */
final class JsonCalls {
  private JsonCalls() {}

  /** Null for any other call. */
  static @Nullable SqlNode translate(SqlCall call) {
    return switch (call.getOperator().getName()) {
      case "->" -> arrow(JsonPaths.PART, call);
      case "->>" -> arrow(JsonPaths.TEXT, call);
      case "JSON_VALUE" -> call.getOperator() instanceof SqlJsonValueFunction ? value(call) : null;
      case "JSON_QUERY" -> query(call);
      case "JSON_OBJECT", "JSON_ARRAY" -> nesting(call);
      default -> null;
    };
  }

  /** Calcite nests one constructor in another in a select list only, and elsewhere quotes it. */
  private static SqlNode nesting(SqlCall call) {
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    int step = call.getOperator().getName().equals("JSON_OBJECT") ? 2 : 1;
    // The first operand says what to do with NULL, and an object's values each follow a name.
    for (int i = step; i < operands.size(); i += step) {
      if (operands.get(i) instanceof SqlCall inner
          && inner.getOperator().getName().matches("JSON_OBJECT|JSON_ARRAY|->")) {
        operands.set(
            i,
            SqlStdOperatorTable.JSON_VALUE_EXPRESSION.createCall(inner.getParserPosition(), inner));
      }
    }
    return call.getOperator().createCall(call.getParserPosition(), operands);
  }

  private static SqlNode arrow(SqlOperator arrow, SqlCall call) {
    return arrow.createCall(
        call.getParserPosition(),
        OtherDialects.typed(call.operand(0), "VARCHAR"),
        OtherDialects.typed(call.operand(1), "VARCHAR"));
  }

  private static SqlNode value(SqlCall call) {
    SqlParserPos position = call.getParserPosition();
    List<SqlNode> written = call.getOperandList();
    boolean returns = SqlJsonValueFunction.hasExplicitTypeSpec(written);
    SqlNode type =
        returns
            ? written.get(3)
            : new SqlDataTypeSpec(
                new SqlBasicTypeNameSpec(SqlTypeName.VARCHAR, position), position);
    UnaryOperator<SqlNode> cast =
        value -> SqlStdOperatorTable.CAST.createCall(position, value, type);
    SqlNode[] operands = {
      OtherDialects.fill("CAST(? AS VARCHAR)", written.get(0)),
      OtherDialects.fill("CAST(? AS VARCHAR)", written.get(1)),
      SqlLiteral.createCharString("", position),
      cast.apply(SqlLiteral.createNull(position)),
      SqlLiteral.createCharString("", position),
      cast.apply(SqlLiteral.createNull(position)),
      cast.apply(SqlLiteral.createNull(position))
    };
    // Each clause is a keyword, a value if that is DEFAULT, and then EMPTY or ERROR.
    for (int at = returns ? 4 : 2; at < written.size(); at++) {
      String keyword = symbol(written.get(at++));
      SqlNode fallback =
          keyword.equals("DEFAULT") ? written.get(at++) : SqlLiteral.createNull(position);
      int slot = symbol(written.get(at)).equals("EMPTY") ? 2 : 4;
      operands[slot] = SqlLiteral.createCharString(keyword, position);
      operands[slot + 1] = cast.apply(fallback);
    }
    return JsonPaths.VALUE.createCall(position, operands);
  }

  private static String symbol(SqlNode literal) {
    return ((Enum<?>) requireNonNull(((SqlLiteral) literal).getValue())).name();
  }

  private static SqlNode query(SqlCall call) {
    // Calcite would cut the fractions off an array's numbers.
    if (Util.last(call.getOperandList()) instanceof SqlDataTypeSpec type
        && type.getCollectionsTypeName() != null
        && call.getOperandList().subList(2, 5).stream()
            .allMatch(clause -> clause == null || symbol(clause).matches("NULL|WITHOUT_ARRAY"))) {
      SqlParserPos position = call.getParserPosition();
      return value(
          SqlStdOperatorTable.JSON_VALUE.createCall(
              position,
              call.operand(0),
              call.operand(1),
              SqlJsonValueReturning.RETURNING.symbol(position),
              type));
    }
    // In Calcite's default mode a missing part is an error, and ON EMPTY would never apply.
    if (call.operandCount() > 3
        && call.getOperandList().get(3) instanceof SqlLiteral onEmpty
        && !symbol(onEmpty).equals("NULL")
        && call.operand(1) instanceof SqlCharStringLiteral path
        && JsonPaths.hasNoMode(path.getValueAs(String.class))) {
      call.setOperand(
          1,
          SqlLiteral.createCharString(
              "lax " + path.getValueAs(String.class), path.getParserPosition()));
    }
    return call;
  }
}
