package dev.tufa.server.postgres.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.tufa.adapter.postgres.PgType;
import dev.tufa.server.postgres.wire.Message;
import dev.tufa.server.postgres.wire.PgError;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads values that a client sends as one type, and stores them as another. Not thread-safe. */
public final class ValueReader {
  private static final int LONGEST_NUMBER = 1000;
  private static final int LONGEST_RECENT_TEXT = 64;
  private static final int RECENT_TEXTS = 8192;
  private static final Pattern ARRAY_ITEM =
      Pattern.compile(
          "(?s)\\G\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*+|([^{},\"\\\\]++))(?:,(?!$)|$)");

  private final PgType sent;
  private final DataType target;
  private final @Nullable ValueReader items;
  private final TimeValues times = new TimeValues(ZoneOffset.UTC);
  private char[] digits = {};
  private @Nullable String[] recentTexts = {};

  /** For an array, {@code sent} is the type of its items. */
  public ValueReader(PgType sent, DataType target) {
    this.sent = sent;
    this.target = target;
    items = PgType.isArray(target) ? new ValueReader(sent, target.element()) : null;
  }

  public ValueReader(DataType target) {
    this(PgType.of(target), target);
  }

  /**
   * Sets a column of the row that is being built, for a reader of the column's own type. The usual
   * types are read with no allocation.
   */
  public void readInto(
      BatchBuilder rows, int column, byte[] bytes, int from, int to, boolean binary) {
    try {
      switch (binary && sent != PgType.TEXT ? DataType.Kind.ANY : target.kind()) {
        case TIMESTAMP ->
            rows.setLong(
                column, Values.truncate(target, times.readTimestamp(bytes, from, to, true)));
        case DOUBLE -> rows.setDouble(column, readDouble(bytes, from, to));
        case VARCHAR -> rows.set(column, Values.store(target, recentText(bytes, from, to)));
        default -> rows.set(column, read(ByteBuffer.wrap(bytes, from, to - from), binary));
      }
    } catch (DateTimeException | IllegalArgumentException e) {
      throw invalid(bytes, from, to);
    }
  }

  /** The stored form of a value. */
  public Object read(ByteBuffer value, boolean binary) {
    int from = value.arrayOffset() + value.position();
    int to = from + value.remaining();
    try {
      if (items != null) {
        return binary ? items.readBinaryArray(value) : items.readTextArray(Message.utf8(value));
      }
      Object read = binary ? readBinary(value) : readText(value.array(), from, to);
      if (binary && value.hasRemaining()) {
        throw new IllegalArgumentException();
      }
      return requireNonNull(
          Values.store(target, read instanceof Interval span ? span.storedAs(target) : read));
    } catch (DateTimeException
        | IllegalArgumentException
        | ArithmeticException
        | BufferUnderflowException e) {
      throw binary
          ? new PgError("22P03", "The bytes are not a valid %s.".formatted(target))
          : invalid(value.array(), from, to);
    }
  }

  public Object read(String text) {
    return read(ByteBuffer.wrap(text.getBytes(UTF_8)), false);
  }

  private PgError invalid(byte[] bytes, int from, int to) {
    return new PgError(
        target.isTime() ? "22007" : PgError.INVALID_TEXT,
        "'%s' is not a valid %s."
            .formatted(new String(bytes, from, Math.min(to - from, 80), UTF_8), target));
  }

  private Object readText(byte[] bytes, int from, int to) {
    if (sent.dataType().isNumeric() && to - from > LONGEST_NUMBER) {
      throw new IllegalArgumentException();
    }
    return switch (sent) {
      case BOOL -> readBoolean(Message.utf8(bytes, from, to));
      case INT2, INT4, INT8, OID -> Long.valueOf(Message.utf8(bytes, from, to).strip());
      case FLOAT4 -> Float.valueOf((float) readDouble(bytes, from, to));
      case FLOAT8 -> Double.valueOf(readDouble(bytes, from, to));
      case BYTEA -> readBytes(bytes, from, to);
      case DATE ->
          LocalDate.ofEpochDay(
              Math.floorDiv(times.readTimestamp(bytes, from, to, false), Values.MILLIS_PER_DAY));
      case TIME -> LocalTime.ofNanoOfDay(times.readTime(bytes, from, to) * 1_000_000);
      case TIMESTAMP, TIMESTAMPTZ ->
          utc(times.readTimestamp(bytes, from, to, sent == PgType.TIMESTAMPTZ));
      case INTERVAL -> Interval.parse(Message.utf8(bytes, from, to));
      default -> Message.utf8(bytes, from, to);
    };
  }

  private static LocalDateTime utc(long millis) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC);
  }

  private static Boolean readBoolean(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "t", "true", "y", "yes", "on", "1" -> true;
      case "f", "false", "n", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private double readDouble(byte[] bytes, int from, int to) {
    int length = to - from;
    if (length == 0 || length > LONGEST_NUMBER) {
      throw new IllegalArgumentException();
    } else if (bytes[to - 1] < '0' || bytes[to - 1] > '9') {
      return (Double) requireNonNull(Values.store(DataType.DOUBLE, Message.utf8(bytes, from, to)));
    }
    digits = digits.length < length ? new char[length] : digits;
    for (int i = 0; i < length; i++) {
      digits[i] = (char) bytes[from + i];
    }
    return NumberInput.parseDouble(digits, 0, length, true);
  }

  /** In hex after {@code \x}, or else as they are, with escapes in octal. */
  private static byte[] readBytes(byte[] text, int from, int to) {
    if (to - from >= 2 && text[from] == '\\' && text[from + 1] == 'x') {
      return HexFormat.of().parseHex(Message.utf8(text, from + 2, to));
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int at = from; at < to; at++) {
      if (text[at] != '\\' || (++at < to && text[at] == '\\')) {
        bytes.write(text[at]);
      } else if (at + 3 <= to) {
        bytes.write(Integer.parseUnsignedInt(Message.utf8(text, at, at + 3), 8));
        at += 2;
      } else {
        throw new IllegalArgumentException();
      }
    }
    return bytes.toByteArray();
  }

  /** The same String as last time for a key that recurs, which spares making and hashing it. */
  private String recentText(byte[] bytes, int from, int to) {
    if (to - from > LONGEST_RECENT_TEXT) {
      return Message.utf8(bytes, from, to);
    }
    recentTexts = recentTexts.length == 0 ? new String[RECENT_TEXTS] : recentTexts;
    int hash = 0;
    for (int at = from; at < to; at++) {
      hash = hash * 31 + bytes[at];
    }
    int slot = (hash ^ (hash >>> 16)) & (RECENT_TEXTS - 1);
    String text = recentTexts[slot];
    boolean same = text != null && text.length() == to - from;
    for (int i = 0; text != null && same && i < to - from; i++) {
      same = text.charAt(i) == bytes[from + i];
    }
    if (text == null || !same) {
      text = Message.utf8(bytes, from, to);
      recentTexts[slot] = text;
    }
    return text;
  }

  private Object readBinary(ByteBuffer bytes) {
    return switch (sent) {
      case BOOL -> Boolean.valueOf(bytes.get() != 0);
      case INT2 -> Long.valueOf(bytes.getShort());
      case INT4 -> Long.valueOf(bytes.getInt());
      case OID -> Long.valueOf(Integer.toUnsignedLong(bytes.getInt()));
      case INT8 -> Long.valueOf(bytes.getLong());
      case FLOAT4 -> Float.valueOf(bytes.getFloat());
      case FLOAT8 -> Double.valueOf(bytes.getDouble());
      case NUMERIC -> Numbers.readNumeric(bytes);
      case DATE -> LocalDate.ofEpochDay(bytes.getInt() + TimeValues.EPOCH_DAY);
      case TIME -> LocalTime.ofNanoOfDay(Math.multiplyExact(bytes.getLong(), 1000));
      case TIMESTAMP, TIMESTAMPTZ -> {
        long micros = bytes.getLong();
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
          throw new DateTimeException("Infinity");
        }
        yield utc(Math.floorDiv(micros, 1000) + TimeValues.EPOCH_MILLIS);
      }
      case INTERVAL -> Interval.read(bytes);
      case UUID -> new UUID(bytes.getLong(), bytes.getLong()).toString();
      case BYTEA -> {
        byte[] copy = new byte[bytes.remaining()];
        bytes.get(copy);
        yield copy;
      }
      case JSONB -> Message.utf8(bytes.position(bytes.position() + 1)); // After its version.
      default -> Message.utf8(bytes);
    };
  }

  private List<@Nullable Object> readBinaryArray(ByteBuffer bytes) {
    int dimensions = bytes.getInt();
    bytes.getLong(); // Whether any is NULL, and the type.
    int count = dimensions == 0 ? 0 : (int) (bytes.getLong() >> 32);
    List<@Nullable Object> values = new ArrayList<>();
    while (dimensions == 1 && values.size() < count) {
      ByteBuffer item = Message.value(bytes);
      values.add(item == null ? null : read(item, true));
    }
    if (bytes.hasRemaining()) {
      throw new IllegalArgumentException();
    }
    return values;
  }

  private List<@Nullable Object> readTextArray(String written) {
    String text = written.strip();
    if (!text.startsWith("{") || !text.endsWith("}")) {
      throw new IllegalArgumentException();
    }
    text = text.substring(1, text.length() - 1).strip();
    List<@Nullable Object> values = new ArrayList<>();
    Matcher item = ARRAY_ITEM.matcher(text);
    int end = 0;
    for (; item.find(); end = item.end()) {
      String bare = item.group(2) == null ? null : item.group(2).strip();
      values.add(
          "null".equalsIgnoreCase(bare)
              ? null
              : read(bare != null ? bare : item.group(1).replaceAll("(?s)\\\\(.)", "$1")));
    }
    if (end != text.length()) {
      throw new IllegalArgumentException();
    }
    return values;
  }
}
