package dev.tufa.adapter.expression;

import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.type.SqlTypes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.jspecify.annotations.Nullable;

/**
 * {@code format(pattern, value, ...)}. A pattern with a field in braces is DuckDB's, and is NULL if
 * any value is. Any other is PostgreSQL's, which here also takes printf's {@code %d} and {@code
 * %f}.
 */
public final class FormatText extends Scalar {
  public static final FormatText INSTANCE = new FormatText();

  private static final String SIZE = "(?<width>\\d{1,3})?(?:\\.(?<digits>\\d{1,2}))?";
  private static final Pattern BRACES =
      Pattern.compile(
          "\\{\\{|}}|\\{(?<place>\\d{1,4})?(?::(?<flags>[<>]?\\+?0?)(?=[\\d.,a-z}])"
              + SIZE
              + "(?<kind>[dfesx])?)?}|[{}]");
  private static final Pattern PERCENT =
      Pattern.compile(
          "%%|%(?:(?<place>\\d{1,4})\\$)?(?<flags>[-+0,]{0,3})" + SIZE + "(?<kind>[dfesxIL])|%");
  private static final Pattern A_FIELD = Pattern.compile("\\{\\d*(:[^{}\"' ]*)?}");

  private FormatText() {
    super(
        "format", nullable(DataType.VARCHAR), OperandTypes.variadic(SqlOperandCountRanges.from(1)));
  }

  @Override
  public BoxedCall bind(RexCall call) {
    List<DataType> types = SqlTypes.ofOperands(call);
    return new BoxedCall(
        call.getOperands(),
        (values, bindings) ->
            values[0] == null
                ? null
                : format(Values.format(types.get(0), values[0]), values, types));
  }

  private static @Nullable String format(
      String pattern, @Nullable Object[] values, List<DataType> types) {
    boolean inBraces = A_FIELD.matcher(pattern).find();
    if (inBraces && Arrays.asList(values).contains(null)) {
      return null;
    }
    Matcher field = (inBraces ? BRACES : PERCENT).matcher(pattern);
    StringBuilder text = new StringBuilder();
    int place = 0;
    while (field.find()) {
      String written = field.group();
      field.appendReplacement(text, "");
      if (written.equals("%%") || written.equals("{{") || written.equals("}}")) {
        text.append(written.charAt(0));
        continue;
      }
      String named = field.group("place");
      place = named == null ? place + 1 : Integer.parseInt(named) + (inBraces ? 1 : 0);
      if (written.length() == 1 || place == 0 || place >= values.length) {
        throw invalid(
            pattern, written.length() == 1 ? "a stray " + written : "no value for " + written);
      }
      try {
        text.append(formatField(field, inBraces, types.get(place), values[place]));
      } catch (IllegalFormatException e) {
        throw invalid(pattern, written + ", which does not go with a " + types.get(place));
      }
    }
    return field.appendTail(text).toString();
  }

  private static String formatField(
      Matcher field, boolean inBraces, DataType type, @Nullable Object value) {
    String kind = Objects.requireNonNullElse(field.group("kind"), "s");
    String flags = Objects.requireNonNullElse(field.group("flags"), "");
    String width = Objects.requireNonNullElse(field.group("width"), "");
    String digits = field.group("digits") == null ? "" : "." + field.group("digits");
    boolean toLeft = flags.contains("<") || (inBraces && !flags.contains(">") && !type.isNumeric());
    flags = (toLeft && !width.isEmpty() ? "-" : "") + flags.replaceAll("[<>]", "");
    if (value == null) {
      return kind.equals("L") ? "NULL" : "";
    }
    String plain = Values.format(type, value);
    if (inBraces && field.group("kind") == null && type.isNumeric()) {
      kind = type.isInteger() ? "d" : digits.isEmpty() ? "s" : "g";
    }
    Object shown =
        switch (kind) {
          case "s" -> plain;
          case "I" -> SqlText.name(plain);
          case "L" -> SqlText.string(plain);
          case "f", "e", "g" -> type.isNumeric() ? exactly((Number) value) : plain;
          default -> type.isNumeric() ? value : plain;
        };
    if (kind.equals("f") && shown instanceof BigDecimal number && value instanceof Double) {
      // As C does, where Java would round the shortest decimal form up.
      shown =
          number.setScale(
              digits.isEmpty() ? 6 : Integer.parseInt(field.group("digits")),
              RoundingMode.HALF_EVEN);
    }
    return String.format(
        Locale.ROOT, "%" + flags + width + digits + kind.replaceAll("[IL]", "s"), shown);
  }

  private static Number exactly(Number number) {
    if (number instanceof Double real) {
      return Double.isFinite(real) ? new BigDecimal(real) : real;
    }
    return new BigDecimal(number.toString());
  }

  private static TufaException invalid(String pattern, String fault) {
    return new TufaException(
        ErrorCode.INVALID_VALUE, "The format '%.80s' has %s.".formatted(pattern, fault));
  }
}
