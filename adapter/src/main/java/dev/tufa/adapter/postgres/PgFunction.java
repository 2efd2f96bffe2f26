package dev.tufa.adapter.postgres;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.expression.BoxedCall;
import dev.tufa.adapter.function.AnyOperands;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.jspecify.annotations.Nullable;

/** One of PostgreSQL's functions. Its arguments may have any type, and its body checks them. */
final class PgFunction extends SqlFunction implements BoxedCall.Provider {
  /** Gives a Java value that the result's type can hold. */
  interface Body {
    @Nullable Object apply(Call call);
  }

  /** The arguments of one call, in their stored form. */
  record Call(String name, List<DataType> types, List<@Nullable Object> values) {
    Object value(int index) {
      return requireNonNull(values.get(index));
    }

    String text(int index) {
      return Values.format(types.get(index), value(index));
    }

    long number(int index) {
      return (Long) requireNonNull(Values.store(DataType.BIGINT, value(index)));
    }

    List<?> array(int index) {
      if (!(values.get(index) instanceof List<?> items)) {
        throw wrong(index, "an array");
      }
      return items;
    }

    boolean has(int index) {
      return index < values.size() && values.get(index) != null;
    }

    TufaException wrong(int index, String wanted) {
      return new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "Argument %d of %s must be %s.".formatted(index + 1, name, wanted));
    }
  }

  private final int required;
  private final Body body;

  /** It gives NULL if one of the first {@code required} arguments is NULL. */
  PgFunction(String name, int required, int most, DataType result, Body body) {
    this(
        name,
        required,
        most,
        binding -> SqlTypes.toCalcite(binding.getTypeFactory(), result, true),
        body);
  }

  PgFunction(String name, int required, int most, SqlReturnTypeInference result, Body body) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        result,
        null,
        new AnyOperands(required, most),
        SqlFunctionCategory.SYSTEM);
    this.required = required;
    this.body = body;
  }

  @Override
  public BoxedCall bind(RexCall call) {
    List<DataType> types = SqlTypes.ofOperands(call);
    DataType result = SqlTypes.of(call.getType());
    return new BoxedCall(
        call.getOperands(),
        (stored, bindings) -> {
          for (int i = 0; i < required; i++) {
            if (stored[i] == null) {
              return null;
            }
          }
          return Values.store(
              result, body.apply(new Call(getName(), types, Arrays.asList(stored))));
        });
  }
}
