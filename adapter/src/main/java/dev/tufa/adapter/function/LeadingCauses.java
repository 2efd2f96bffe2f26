package dev.tufa.adapter.function;

import dev.tufa.adapter.expression.BoxedCall;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.Causes;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * {@code leading_causes(shares [, names])}: the largest of {@code anomaly_causes} in words, such as
 * {@code cpu 62%, load 30%}. Without names, columns go by their places, from 1.
 */
public final class LeadingCauses extends SqlFunction implements BoxedCall.Provider {
  public static final LeadingCauses INSTANCE = new LeadingCauses();

  private LeadingCauses() {
    super(
        "leading_causes",
        SqlKind.OTHER_FUNCTION,
        binding -> SqlTypes.toCalcite(binding.getTypeFactory(), DataType.VARCHAR, true),
        null,
        OperandTypes.family(List.of(SqlTypeFamily.ARRAY, SqlTypeFamily.ARRAY), i -> i == 1),
        SqlFunctionCategory.STRING);
  }

  @Override
  public BoxedCall bind(RexCall call) {
    DataType shares = SqlTypes.of(call.getOperands().get(0).getType());
    if (shares.kind() == DataType.Kind.ARRAY && !shares.element().isNumeric()) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER, "Argument 1 of leading_causes must be an array of numbers.");
    }
    return new BoxedCall(call.getOperands(), (stored, bindings) -> describe(stored));
  }

  private static @Nullable String describe(@Nullable Object[] stored) {
    if (!(stored[0] instanceof List<?> shares)) {
      return null;
    }
    List<?> names = stored.length > 1 && stored[1] instanceof List<?> given ? given : null;
    if (names != null && names.size() != shares.size()) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "leading_causes has %d shares and %d names.".formatted(shares.size(), names.size()));
    }
    return Causes.describe(
        shares.stream()
            .mapToDouble(share -> share instanceof Number n ? n.doubleValue() : 0)
            .toArray(),
        i -> names == null ? "[" + (i + 1) + "]" : String.valueOf(names.get(i)).stripTrailing());
  }
}
