package dev.tufa.adapter.expression;

import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** An interval times a number with a fraction, for which Calcite has no code. */
final class Intervals {
  private Intervals() {}

  static Optional<BoxedCall> of(RexCall call) {
    if (!call.isA(Set.of(SqlKind.TIMES, SqlKind.CHECKED_TIMES))
        || !SqlTypeUtil.isInterval(call.getType())) {
      return Optional.empty();
    }
    boolean inMonths = call.getType().getSqlTypeName().isYearMonth();
    return Optional.of(Scalar.strict(call, values -> times(values[0], values[1], inMonths)));
  }

  private static @Nullable Object times(Object first, Object second, boolean inMonths) {
    if (first instanceof Long left && second instanceof Long right) {
      return Math.multiplyExact(left, right);
    }
    BigDecimal product =
        new BigDecimal(first.toString()).multiply(new BigDecimal(second.toString()));
    if (inMonths && product.stripTrailingZeros().scale() > 0) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE, product + " months is no whole number. Use days.");
    }
    return Values.store(DataType.BIGINT, product);
  }
}
