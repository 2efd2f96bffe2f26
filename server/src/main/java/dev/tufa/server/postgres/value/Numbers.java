package dev.tufa.server.postgres.value;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.tufa.server.postgres.wire.Bytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** PostgreSQL's text for floating-point numbers, and its binary form of decimals. */
final class Numbers {
  private static final int NEGATIVE = 0x4000;
  private static final BigInteger BASE = BigInteger.valueOf(10_000);
  private static final int MAX_GROUPS = 250;

  private Numbers() {}

  /** The shortest text that reads back as the same number. */
  static void writeDouble(Bytes out, double value) {
    // No two decimals of up to 15 digits give one double, so one that gives it is the shortest.
    long scaled = (long) Math.rint(value * 1e4);
    if (scaled != 0 && Math.abs(value) < 1e11 && scaled / 1e4 == value) {
      out.text(scaled < 0 ? "-" : "");
      out.decimal(Math.abs(scaled) / 10_000);
      int fraction = (int) (Math.abs(scaled) % 10_000);
      if (fraction != 0) {
        int count = 4;
        for (; fraction % 10 == 0; fraction /= 10) {
          count--;
        }
        out.int8('.');
        out.digits(fraction, count);
      }
    } else {
      respell(out, NumberOutput.toString(value, true), 15);
    }
  }

  static void writeFloat(Bytes out, float value) {
    respell(out, NumberOutput.toString(value, true), 6);
  }

  /** From Java's spelling. PostgreSQL has no exponent from -4 up to {@code plainDigits}. */
  private static void respell(Bytes out, String java, int plainDigits) {
    int mark = java.indexOf('E');
    String digits = mark < 0 ? java : java.substring(0, mark);
    if (mark < 0 && (java.length() <= plainDigits + 2 || plainDigits > 7)) {
      out.text(digits.endsWith(".0") ? digits.substring(0, digits.length() - 2) : digits);
      return;
    } else if (java.endsWith("Infinity")) {
      out.text(java);
      return;
    }
    BigDecimal number = new BigDecimal(java).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    if (exponent >= -4 && exponent < plainDigits) {
      out.text(number.toPlainString());
    } else {
      out.text(number.scaleByPowerOfTen(-exponent).toPlainString());
      out.text((exponent < 0 ? "e-" : "e+") + (Math.abs(exponent) < 10 ? "0" : ""));
      out.decimal(Math.abs(exponent));
    }
  }

  /** Groups of four digits, after their count, the first one's power, the sign and the scale. */
  static void writeNumeric(Bytes out, BigDecimal value) {
    int scale = Math.max(0, value.scale());
    int fractionGroups = (scale + 3) / 4;
    Deque<Integer> groups = new ArrayDeque<>();
    BigInteger left = value.abs().setScale(fractionGroups * 4).unscaledValue();
    for (; left.signum() != 0; left = left.divide(BASE)) {
      groups.addFirst(left.mod(BASE).intValue());
    }
    int weight = groups.isEmpty() ? 0 : groups.size() - fractionGroups - 1;
    while (!groups.isEmpty() && groups.getLast() == 0) {
      groups.removeLast();
    }
    out.int16(groups.size());
    out.int16(weight);
    out.int16(value.signum() < 0 ? NEGATIVE : 0);
    out.int16(scale);
    groups.forEach(out::int16);
  }

  static BigDecimal readNumeric(ByteBuffer bytes) {
    int count = bytes.getShort();
    int weight = bytes.getShort();
    int sign = bytes.getShort();
    bytes.getShort();
    if (count > MAX_GROUPS || Math.abs(weight) > MAX_GROUPS || (sign != 0 && sign != NEGATIVE)) {
      throw new IllegalArgumentException();
    }
    BigInteger digits = BigInteger.ZERO;
    for (int i = 0; i < count; i++) {
      digits = digits.multiply(BASE).add(BigInteger.valueOf(bytes.getShort()));
    }
    return new BigDecimal(sign == 0 ? digits : digits.negate(), 4 * (count - weight - 1));
  }
}
