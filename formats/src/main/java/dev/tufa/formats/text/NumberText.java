package dev.tufa.formats.text;

import com.fasterxml.jackson.core.io.NumberInput;
import java.text.Normalizer;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads numbers as people write them: with either decimal mark, and with thousands set apart. */
final class NumberText {
  /** What {@link #plainInteger} gives for anything else. */
  static final long NOT_PLAIN = Long.MIN_VALUE;

  private static final int MAX_CHARS = 400;
  private static final int EXACT_DIGITS = 15;
  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };
  private static final Pattern WITH_POINT = spelling("\\.", ",");
  private static final Pattern WITH_COMMA = spelling(",", ".");
  private static final Pattern MISSING =
      Pattern.compile("(?i)null|none|#?n/a|na|\\\\N|#(div/0|value|num|ref|null)!");

  /** As ledgers write it. Without a fraction, (1) or 12- is more likely a note or a code. */
  private static final Pattern LEDGER_NEGATIVE =
      Pattern.compile("\\((\\d.*[.,]\\d+)\\)|(\\d.*[.,]\\d+)-");

  private static final Pattern INFINITY = Pattern.compile("(?i)[-+]?inf(inity)?");

  private NumberText() {}

  private static Pattern spelling(String mark, String thousands) {
    String whole = "\\d+|[1-9]\\d{0,2}(?:[" + thousands + " '\u2019\u00a0\u202f]\\d{3})+";
    return Pattern.compile(
        "(?:([-+\u2212]) {0,8})?(?="
            + mark
            + "?\\d)("
            + whole
            + ")?(?:"
            + mark
            + "(\\d*))?([eE][-+]?\\d{1,4})?");
  }

  /** The value of up to 18 digits with an optional minus sign, else {@link #NOT_PLAIN}. */
  static long plainInteger(char[] text, int from, int to) {
    boolean negative = text[from] == '-';
    int at = negative ? from + 1 : from;
    if (at == to || to - at > 18) {
      return NOT_PLAIN;
    }
    long value = 0;
    for (; at < to; at++) {
      int digit = text[at] - '0';
      if (digit < 0 || digit > 9) {
        return NOT_PLAIN;
      }
      value = value * 10 + digit;
    }
    return negative ? -value : value;
  }

  /** The value of digits with an optional minus sign and decimal mark, else NaN. */
  static double plainDecimal(char[] text, int from, int to, char mark) {
    boolean negative = text[from] == '-';
    int first = negative ? from + 1 : from;
    int markAt = -1;
    long mantissa = 0;
    for (int at = first; at < to; at++) {
      int digit = text[at] - '0';
      if (digit >= 0 && digit <= 9) {
        mantissa = mantissa * 10 + digit;
      } else if (text[at] == mark && markAt < 0) {
        markAt = at;
      } else {
        return Double.NaN;
      }
    }
    int digits = to - first - (markAt < 0 ? 0 : 1);
    if (digits == 0 || digits > MAX_CHARS) {
      return Double.NaN;
    }
    if (digits > EXACT_DIGITS) {
      return mark == '.'
          ? NumberInput.parseDouble(text, from, to - from, true)
          : NumberInput.parseDouble(new String(text, from, to - from).replace(mark, '.'), true);
    }
    // Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
    double value = mantissa / POWERS_OF_TEN[markAt < 0 ? 0 : to - markAt - 1];
    return negative ? -value : value;
  }

  /**
   * The number as Java spells it, or null if it is none under this decimal mark.
   *
   * @param mark null if unknown: then a point is taken, and a comma never stands for thousands
   */
  static @Nullable String normalise(String written, @Nullable Character mark) {
    if (written.isEmpty() || written.length() > MAX_CHARS) {
      return null;
    }
    String text = withLeadingSign(narrowed(written));
    if (mark == null && text.indexOf(',') >= 0) {
      return null;
    }
    Matcher parts = (mark != null && mark == ',' ? WITH_COMMA : WITH_POINT).matcher(text);
    if (!parts.matches()) {
      if (INFINITY.matcher(text).matches()) {
        return text.startsWith("-") ? "-Infinity" : "Infinity";
      }
      return text.equalsIgnoreCase("nan") ? "NaN" : null;
    }
    StringBuilder number = new StringBuilder();
    if (parts.group(1) != null && !parts.group(1).equals("+")) {
      number.append('-');
    }
    String whole = Objects.requireNonNullElse(parts.group(2), "0");
    for (int i = 0; i < whole.length(); i++) {
      if (Character.isDigit(whole.charAt(i))) {
        number.append(whole.charAt(i));
      }
    }
    if (parts.group(3) != null) {
      number.append('.').append(parts.group(3));
    }
    return number.append(Objects.requireNonNullElse(parts.group(4), "")).toString();
  }

  /** Whether this is a number under either decimal mark. */
  static boolean isNumber(String text) {
    return normalise(text, '.') != null || normalise(text, ',') != null;
  }

  /** East Asian keyboards type digits and signs at full width. */
  private static String narrowed(String text) {
    return text.charAt(0) >= '\uff01' ? Normalizer.normalize(text, Normalizer.Form.NFKC) : text;
  }

  private static String withLeadingSign(String text) {
    if (!text.endsWith(")") && !text.endsWith("-")) {
      return text;
    }
    Matcher negative = LEDGER_NEGATIVE.matcher(text);
    return negative.matches() ? negative.replaceFirst("-$1$2") : text;
  }

  /** Whether this is a usual word for "no value", outside a text column. */
  static boolean isMissing(String text) {
    return text.length() <= 7 && MISSING.matcher(text).matches();
  }
}
