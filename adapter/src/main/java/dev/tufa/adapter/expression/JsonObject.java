package dev.tufa.adapter.expression;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlJsonConstructorNullClause;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * JSON_OBJECT with fixed names, as a rule's {@code details} use it. Unlike Calcite's, it keeps the
 * order of the members and writes times as text.
 */
public final class JsonObject {
  private final DataType[] types;

  /** For each member, what stands before its value. */
  private final String[] openings;

  public JsonObject(List<Column> members) {
    types = members.stream().map(Column::type).toArray(DataType[]::new);
    openings = new String[types.length];
    Arrays.setAll(
        openings, i -> quote(new StringBuilder(i > 0 ? "," : ""), members.get(i).name()) + ":");
  }

  static Optional<BoxedCall> of(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (!call.getOperator().equals(SqlStdOperatorTable.JSON_OBJECT)
        || ((RexLiteral) operands.get(0)).getValue() != SqlJsonConstructorNullClause.NULL_ON_NULL) {
      return Optional.empty();
    }
    List<Column> members = new ArrayList<>();
    List<RexNode> values = new ArrayList<>();
    for (int i = 1; i < operands.size(); i += 2) {
      DataType type = SqlTypes.of(operands.get(i + 1).getType());
      if (!(operands.get(i) instanceof RexLiteral name) || type.kind() == DataType.Kind.ANY) {
        return Optional.empty();
      }
      members.add(new Column(String.valueOf(SqlTypes.valueOf(name)), type));
      values.add(operands.get(i + 1));
    }
    JsonObject json = new JsonObject(members);
    return Optional.of(new BoxedCall(values, (stored, bindings) -> json.format(stored)));
  }

  /** Stored values as an object. Those beyond the members are left out. */
  public String format(@Nullable Object[] values) {
    StringBuilder json = new StringBuilder(32 * types.length).append('{');
    for (int i = 0; i < types.length; i++) {
      write(json.append(openings[i]), types[i], values[i]);
    }
    return json.append('}').toString();
  }

  /** One stored value as JSON. */
  public static String textOf(DataType type, @Nullable Object value) {
    StringBuilder json = new StringBuilder();
    write(json, type, value);
    return json.toString();
  }

  private static void write(StringBuilder json, DataType type, @Nullable Object value) {
    if (value == null) {
      json.append("null");
    } else if (type.kind() == DataType.Kind.ROW) {
      json.append(new JsonObject(type.fields()).format(((List<?>) value).toArray()));
    } else if (value instanceof List<?> items) {
      json.append('[');
      for (int i = 0; i < items.size(); i++) {
        write(json.append(i > 0 ? "," : ""), type.fields().get(0).type(), items.get(i));
      }
      json.append(']');
    } else if (type.kind() == DataType.Kind.DOUBLE && Double.isFinite((Double) value)) {
      json.append(NumberOutput.toString((Double) value, /* useFastWriter= */ true));
    } else if (type.kind() == DataType.Kind.TIMESTAMP) {
      json.append('"').append(Values.format(type, value)).append('"');
    } else if (value instanceof Double number
        ? Double.isFinite(number)
        : type.isNumeric() || type.kind() == DataType.Kind.BOOLEAN) {
      json.append(Values.format(type, value));
    } else {
      quote(json, Values.format(type, value));
    }
  }

  private static StringBuilder quote(StringBuilder json, String text) {
    JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
    return json.append('"');
  }
}
