package dev.tufa.streaming.function;

import dev.tufa.streaming.batch.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One argument of a call: a column of the operator's input, or a constant.
 *
 * @param column the input column, or -1 for a constant
 * @param value a constant's stored value
 * @param nanIsNull whether a NaN in the column is delivered as NULL
 */
public record Argument(DataType type, int column, @Nullable Object value, boolean nanIsNull) {
  public static Argument ofColumn(DataType type, int column) {
    return new Argument(type, column, null, false);
  }

  public static Argument ofConstant(DataType type, @Nullable Object value) {
    return new Argument(type, -1, value, false);
  }

  /** A numeric argument, to be delivered as doubles. */
  public Argument asDouble() {
    return new Argument(
        DataType.DOUBLE,
        column,
        value == null ? null : (Object) ((Number) value).doubleValue(),
        nanIsNull);
  }

  public Argument withNanAsNull() {
    return new Argument(type, column, value, type.storage() == DataType.Storage.DOUBLE);
  }

  public boolean isConstant() {
    return column < 0;
  }
}
