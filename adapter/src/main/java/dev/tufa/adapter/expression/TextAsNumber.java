package dev.tufa.adapter.expression;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.OperandTypes;
import org.jspecify.annotations.Nullable;

/** Reads text that stands where a number is wanted, and never changes an answer by rounding. */
public final class TextAsNumber extends Scalar {
  /**
   * What text is compared as, beside an exact number with fewer digits on both sides of the point.
   * Text that does not fit becomes a value between the same two neighbours.
   */
  public static final DataType COMPARED = DataType.of(DataType.Kind.DECIMAL, 38, 18);

  private static final BigDecimal LEAST = BigDecimal.valueOf(1, COMPARED.scale());
  private static final BigDecimal GREATEST =
      BigDecimal.TEN.pow(COMPARED.precision() - COMPARED.scale()).subtract(LEAST);

  private final DataType type;

  /** Operators are equal if their names are, so the name holds the type. */
  public TextAsNumber(DataType type) {
    super(
        "text_as_" + type,
        binding ->
            SqlTypes.toCalcite(
                binding.getTypeFactory(), type, binding.getOperandType(0).isNullable()),
        OperandTypes.ANY);
    this.type = type;
  }

  /** Whether an expression computes with text as a DOUBLE. */
  public static boolean isComputedWith(RexNode node) {
    return node instanceof RexCall call
        && ((call.getOperator() instanceof TextAsNumber read && read.type.equals(DataType.DOUBLE))
            || call.getOperands().stream().anyMatch(TextAsNumber::isComputedWith));
  }

  @Override
  public BoxedCall bind(RexCall call) {
    return strict(
        call,
        values -> type.equals(COMPARED) ? compared((String) values[0]) : exact((String) values[0]));
  }

  private @Nullable Object exact(String text) {
    Object stored = requireNonNull(Values.store(type, text));
    if (!(stored instanceof Double)
        && new BigDecimal(stored.toString()).compareTo(new BigDecimal(text.strip())) != 0) {
      throw needsCast(text);
    }
    return stored;
  }

  private static BigDecimal compared(String text) {
    double rough = (Double) requireNonNull(Values.store(DataType.DOUBLE, text));
    if (Double.isNaN(rough)) {
      throw needsCast(text);
    } else if (Math.abs(rough) >= GREATEST.doubleValue()) {
      return rough > 0 ? GREATEST : GREATEST.negate();
    }
    BigDecimal number = new BigDecimal(text.strip());
    if (number.abs().compareTo(LEAST) < 0) {
      return LEAST.multiply(BigDecimal.valueOf(number.signum()));
    }
    // An odd last digit stands for those that were cut off.
    BigDecimal cut = number.setScale(COMPARED.scale(), RoundingMode.FLOOR);
    return cut.compareTo(number) == 0 || cut.unscaledValue().testBit(0) ? cut : cut.add(LEAST);
  }

  private static TufaException needsCast(String text) {
    return new TufaException(
        ErrorCode.INVALID_VALUE,
        "The text '%.80s' does not fit the type of the number beside it. CAST it AS DOUBLE."
            .formatted(text));
  }
}
