package dev.tufa.adapter.function;

import dev.tufa.adapter.expression.BoxedCall;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** A user's scalar function. */
final class UserScalar extends SqlFunction implements BoxedCall.Provider {
  private final UserMethod method;

  UserScalar(String name, UserMethod method) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        binding -> SqlTypes.toCalcite(binding.getTypeFactory(), method.resultType(), true),
        null,
        new AnyOperands(method.method().getParameterCount(), method.method().getParameterCount()),
        SqlFunctionCategory.USER_DEFINED_FUNCTION);
    this.method = method;
  }

  @Override
  public BoxedCall bind(RexCall call) {
    List<DataType> types = SqlTypes.ofOperands(call);
    DataType result = method.resultType();
    return new BoxedCall(
        call.getOperands(),
        (stored, bindings) -> {
          @Nullable Object[] arguments = method.arguments(0, types, stored);
          return arguments == null ? null : SqlTypes.fromRuntime(result, method.call(arguments));
        });
  }
}
