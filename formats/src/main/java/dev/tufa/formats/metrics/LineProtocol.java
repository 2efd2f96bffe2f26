package dev.tufa.formats.metrics;

import com.fasterxml.jackson.core.io.NumberInput;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;

/**
 * Reads InfluxDB's line protocol, a line at a time, and makes no object for a valid one. After a
 * bad line it goes on with the next. Not thread-safe.
 *
 * <pre>
 * line = measurement (,tag=value)* field=value (,field=value)* [time]
 * </pre>
 */
public final class LineProtocol {
  /** The most tags and fields of one line. */
  public static final int MAX_PAIRS = 1000;

  /** What a pair holds. */
  public enum Type {
    TAG,
    FLOAT,
    INTEGER,
    BOOLEAN,
    STRING;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final int MAX_NUMBER_BYTES = 400;
  private static final int EXACT_DIGITS = 15;
  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15
  };
  private static final boolean[] ENDS_MEASUREMENT = stops(", \n\\");
  private static final boolean[] ENDS_KEY = stops(",= \n\\");
  private static final boolean[] ENDS_VALUE = stops(", \r\n");

  private byte[] input = ByteArrays.EMPTY_ARRAY;
  private int at;
  private int end;
  private int lineStart;
  private long lineNumber;

  /** The input, or for a line with escapes a copy of its texts without them. */
  byte[] text = input;

  private byte[] unescaped = ByteArrays.EMPTY_ARRAY;
  private boolean hasEscapes;

  // The measurement is text 0. Pair i has the texts 2i + 1 and 2i + 2.
  int[] starts = new int[33];
  int[] ends = new int[33];
  private Type[] types = new Type[16];
  private long[] numbers = new long[16];
  private int pairs;
  private boolean hasTime;
  private long time;

  private static boolean[] stops(String characters) {
    boolean[] stops = new boolean[256];
    characters.chars().forEach(character -> stops[character] = true);
    return stops;
  }

  public void start(byte[] bytes, int from, int to) {
    input = bytes;
    at = from;
    end = to;
    lineNumber = 0;
  }

  /** Moves to the next line that is neither empty nor a comment. */
  public boolean hasNext() {
    for (; at < end; at++) {
      if (input[at] == '#') {
        skipLine();
      }
      if (at == end || !isBlank(input[at])) {
        break;
      }
      lineNumber += input[at] == '\n' ? 1 : 0;
    }
    return at < end;
  }

  private static boolean isBlank(byte next) {
    return next == ' ' || next == '\n' || next == '\r' || next == '\t';
  }

  private void skipLine() {
    while (at < end && input[at] != '\n') {
      at++;
    }
  }

  /** Reads the line that {@link #hasNext} has found. */
  public void next() throws Malformed {
    lineStart = at;
    pairs = 0;
    hasEscapes = false;
    text = input;
    try {
      readName(0, ENDS_MEASUREMENT, "The line has no measurement.");
      while (accept(',')) {
        readKey();
        readName(2 * pairs + 2, ENDS_MEASUREMENT, "A tag has no value.");
        types[pairs++] = Type.TAG;
      }
      skipSpaces();
      if (at == end || isBlank(input[at])) {
        throw new Malformed("The line has no field.");
      }
      do {
        readKey();
        types[pairs] = readValue();
        pairs++;
      } while (accept(','));
      readTime();
    } catch (Malformed e) {
      skipLine();
      throw e;
    }
    if (hasEscapes) {
      unescape();
    }
  }

  private boolean accept(char expected) {
    boolean isThere = at < end && input[at] == expected;
    at += isThere ? 1 : 0;
    return isThere;
  }

  private void skipSpaces() {
    while (at < end && (input[at] == ' ' || input[at] == '\r' || input[at] == '\t')) {
      at++;
    }
  }

  private int scan(boolean[] stops, int from) {
    byte[] bytes = input;
    int limit = end;
    int next = from;
    while (next < limit && !stops[bytes[next] & 0xFF]) {
      next++;
    }
    return next;
  }

  private void readName(int index, boolean[] stops, String ifEmpty) throws Malformed {
    starts[index] = at;
    at = scan(stops, at);
    while (at < end && input[at] == '\\') {
      hasEscapes = true;
      at = scan(stops, at + (at + 1 < end && isEscapable(input[at + 1], false) ? 2 : 1));
    }
    ends[index] = at;
    if (at == starts[index]) {
      throw new Malformed(ifEmpty);
    }
  }

  /** Before any other character a backslash stands for itself, as in a path of Windows. */
  private static boolean isEscapable(byte next, boolean inString) {
    return inString ? next == '"' || next == '\\' : next == ',' || next == '=' || next == ' ';
  }

  private void readKey() throws Malformed {
    if (pairs == MAX_PAIRS) {
      throw new Malformed("The line has over " + MAX_PAIRS + " tags and fields.");
    } else if (pairs == types.length) {
      types = Arrays.copyOf(types, 2 * pairs);
      numbers = Arrays.copyOf(numbers, 2 * pairs);
      starts = Arrays.copyOf(starts, 4 * pairs + 1);
      ends = Arrays.copyOf(ends, 4 * pairs + 1);
    }
    readName(2 * pairs + 1, ENDS_KEY, "A tag or a field has no name.");
    if (!accept('=')) {
      throw new Malformed("'" + shown(2 * pairs + 1) + "' is not followed by = and a value.");
    }
  }

  private Type readValue() throws Malformed {
    int index = 2 * pairs + 2;
    if (accept('"')) {
      return readString(index);
    }
    int from = at;
    at = scan(ENDS_VALUE, at);
    starts[index] = from;
    ends[index] = at;
    try {
      if (at == from || at - from > MAX_NUMBER_BYTES) {
        throw new NumberFormatException();
      } else if (input[from] > '9') {
        numbers[pairs] = bool(shown(index));
        return Type.BOOLEAN;
      } else if (input[at - 1] == 'i' || (input[at - 1] == 'u' && input[from] != '-')) {
        numbers[pairs] = integer(from, at - 1);
        return Type.INTEGER;
      }
      numbers[pairs] = Double.doubleToRawLongBits(real(from, at));
      return Type.FLOAT;
    } catch (NumberFormatException | ArithmeticException e) {
      throw new Malformed(
          "The field '%s' is '%s', which is no finite float, 64-bit signed integer, boolean or quoted string."
              .formatted(shown(index - 1), shown(index)));
    }
  }

  /** A string may hold line breaks. One that never ends spoils only its first line. */
  private Type readString(int index) throws Malformed {
    int next = at;
    int lineBreaks = 0;
    for (; next < end && input[next] != '"'; next++) {
      lineBreaks += input[next] == '\n' ? 1 : 0;
      if (input[next] == '\\' && next + 1 < end && isEscapable(input[next + 1], true)) {
        hasEscapes = true;
        next++;
      }
    }
    if (next == end || (next + 1 < end && !ENDS_VALUE[input[next + 1] & 0xFF])) {
      throw new Malformed("The string of the field '" + shown(index - 1) + "' does not end well.");
    }
    starts[index] = at;
    ends[index] = next;
    at = next + 1;
    lineNumber += lineBreaks;
    return Type.STRING;
  }

  private static long bool(String word) {
    return switch (word) {
      case "t", "T", "true", "True", "TRUE" -> 1;
      case "f", "F", "false", "False", "FALSE" -> 0;
      default -> throw new NumberFormatException();
    };
  }

  private long integer(int from, int to) {
    boolean isNegative = from < to && input[from] == '-';
    int first = isNegative ? from + 1 : from;
    if (first == to) {
      throw new NumberFormatException();
    }
    long negated = 0; // The negative range is the larger.
    for (int i = first; i < to; i++) {
      int digit = input[i] - '0';
      if (digit < 0 || digit > 9) {
        throw new NumberFormatException();
      }
      negated =
          i - first < 18
              ? negated * 10 - digit
              : Math.subtractExact(Math.multiplyExact(negated, 10), digit);
    }
    return isNegative ? negated : Math.negateExact(negated);
  }

  private double real(int from, int to) {
    int first = input[from] == '-' ? from + 1 : from;
    int point = -1;
    long mantissa = 0;
    for (int i = first; i < to; i++) {
      int digit = input[i] - '0';
      if (digit >= 0 && digit <= 9) {
        mantissa = mantissa * 10 + digit;
      } else if (input[i] == '.' && point < 0) {
        point = i;
      } else {
        return unusualReal(from, to);
      }
    }
    int digits = to - first - (point < 0 ? 0 : 1);
    if (digits == 0 || digits > EXACT_DIGITS) {
      return unusualReal(from, to);
    }
    // Both operands are exact, so the quotient is correctly rounded.
    double value = mantissa / POWERS_OF_TEN[point < 0 ? 0 : to - point - 1];
    return first > from ? -value : value;
  }

  private double unusualReal(int from, int to) {
    for (int i = from; i < to; i++) {
      if ((input[i] < '0' || input[i] > '9') && "+-.eE".indexOf(input[i]) < 0) {
        throw new NumberFormatException();
      }
    }
    double value =
        NumberInput.parseDouble(
            new String(input, from, to - from, StandardCharsets.ISO_8859_1), true);
    if (Double.isInfinite(value)) {
      throw new NumberFormatException();
    }
    return value;
  }

  private void readTime() throws Malformed {
    skipSpaces();
    hasTime = at < end && input[at] != '\n';
    if (hasTime) {
      int from = at;
      at = scan(ENDS_VALUE, at);
      try {
        time = integer(from, at);
      } catch (NumberFormatException | ArithmeticException e) {
        throw new Malformed(
            "The time '" + Malformed.excerpt(input, from, at) + "' is no 64-bit integer.");
      }
      skipSpaces();
      if (at < end && input[at] != '\n') {
        throw new Malformed("The line goes on after its time.");
      }
    }
  }

  private void unescape() {
    unescaped = ByteArrays.grow(unescaped, at - lineStart);
    int length = 0;
    for (int index = 0; index <= 2 * pairs; index++) {
      boolean inString = index > 0 && index % 2 == 0 && types[index / 2 - 1] == Type.STRING;
      int from = starts[index];
      starts[index] = length;
      for (int i = from; i < ends[index]; i++) {
        boolean escapes =
            input[i] == '\\' && i + 1 < ends[index] && isEscapable(input[i + 1], inString);
        i += escapes ? 1 : 0;
        unescaped[length++] = input[i];
      }
      ends[index] = length;
    }
    text = unescaped;
  }

  private String shown(int index) {
    return Malformed.excerpt(text, starts[index], ends[index]);
  }

  /** The start of the line that was read last, whether it was valid or not. */
  public String excerpt() {
    return Malformed.excerpt(input, lineStart, at).strip();
  }

  long lineNumber() {
    return lineNumber + 1;
  }

  public String measurement() throws Malformed {
    return Utf8Texts.decode(text, starts[0], ends[0]);
  }

  /** How many tags and fields there are. The tags come first. */
  public int pairs() {
    return pairs;
  }

  public Type type(int pair) {
    return types[pair];
  }

  public String key(int pair) throws Malformed {
    return Utf8Texts.decode(text, starts[2 * pair + 1], ends[2 * pair + 1]);
  }

  /** Any value as text. A number is as it was written, without its suffix. */
  public String value(int pair) throws Malformed {
    if (types[pair] == Type.BOOLEAN) {
      return numbers[pair] == 0 ? "false" : "true";
    }
    int suffix = types[pair] == Type.INTEGER ? 1 : 0;
    return Utf8Texts.decode(text, starts[2 * pair + 2], ends[2 * pair + 2] - suffix);
  }

  /** An integer, 0 or 1 for a boolean, or the bits of a float. */
  long number(int pair) {
    return numbers[pair];
  }

  public boolean hasTime() {
    return hasTime;
  }

  /** In a unit that the line does not name. */
  public long time() {
    return time;
  }
}
