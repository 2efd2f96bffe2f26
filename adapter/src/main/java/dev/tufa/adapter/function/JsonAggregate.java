package dev.tufa.adapter.function;

import dev.tufa.adapter.expression.JsonObject;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Argument;
import dev.tufa.streaming.function.Binding;
import dev.tufa.streaming.function.FunctionDefinition;
import dev.tufa.streaming.function.Gathering;
import dev.tufa.streaming.function.Over;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlJsonConstructorNullClause;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlJsonArrayAggAggFunction;
import org.apache.calcite.sql.fun.SqlJsonObjectAggAggFunction;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * {@code json_arrayagg(value)} and {@code json_objectagg(name, value)}.
 *
 * @param isJson whether the values are JSON already, and not text to be quoted
 */
public record JsonAggregate(boolean isObject, boolean keepsNulls, boolean isJson)
    implements FunctionDefinition {

  public static Optional<FunctionDefinition> of(SqlOperator operator, List<RexNode> operands) {
    SqlJsonConstructorNullClause nulls =
        operator instanceof SqlJsonArrayAggAggFunction array
            ? array.getNullClause()
            : operator instanceof SqlJsonObjectAggAggFunction object
                ? object.getNullClause()
                : null;
    return nulls == null
        ? Optional.empty()
        : Optional.of(
            new JsonAggregate(
                operands.size() == 2,
                nulls == SqlJsonConstructorNullClause.NULL_ON_NULL,
                Util.last(operands).isA(SqlKind.JSON_TYPE)));
  }

  /** The operands, without the call by which Calcite says that one is JSON. */
  public static List<RexNode> withoutMarks(List<RexNode> operands) {
    return operands.stream()
        .map(node -> node.isA(SqlKind.JSON_TYPE) ? ((RexCall) node).getOperands().get(0) : node)
        .toList();
  }

  @Override
  public String name() {
    return isObject ? "json_objectagg" : "json_arrayagg";
  }

  @Override
  public int minArguments() {
    return isObject ? 2 : 1;
  }

  @Override
  public int maxArguments() {
    return minArguments();
  }

  @Override
  public boolean isSequential() {
    return false;
  }

  @Override
  public DataType resultType(List<Argument> arguments) {
    return DataType.VARCHAR;
  }

  @Override
  public Binding<?> bind(List<Argument> arguments, Over over) {
    return new Gathering(arguments, new Writer(this, Util.last(arguments).type())).binding();
  }

  private record Writer(JsonAggregate call, DataType type) implements Gathering.Finisher {
    @Override
    public Object of(List<@Nullable Object[]> rows) {
      StringJoiner members =
          new StringJoiner(",", call.isObject ? "{" : "[", call.isObject ? "}" : "]");
      for (@Nullable Object[] row : rows) {
        Object value = row[row.length - 1];
        if (call.isObject && row[0] == null) {
          throw new TufaException(
              ErrorCode.INVALID_VALUE, "A name in json_objectagg is NULL. Filter such rows out.");
        }
        if (value != null || call.keepsNulls) {
          members.add(
              (call.isObject ? JsonObject.textOf(DataType.VARCHAR, row[0]) + ":" : "")
                  + (call.isJson ? value : JsonObject.textOf(type, value)));
        }
      }
      return members.toString();
    }
  }
}
