package dev.tufa.streaming.batch;

import static java.util.stream.Collectors.joining;

import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Converts single values between their stored form (see {@link DataType.Kind}) and users' forms.
 */
public final class Values {
  /** The longest string, in UTF-8, or binary value. */
  public static final int MAX_VALUE_BYTES = 48 << 20;

  public static final long MILLIS_PER_DAY = 86_400_000L;

  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final DateTimeFormatter TIMESTAMP_TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);
  private static final DateTimeFormatter TIME_TEXT =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);
  private static final DateTimeFormatter ISO_WITH_OPTIONAL_PARTS =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendPattern("['T'][ ]")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Values() {}

  /**
   * The stored form of a Java value: a number, text, a Boolean, a {@code java.time} value, bytes or
   * a List. A whole number given for a date or time is taken to be its stored form.
   *
   * @throws TufaException if the type cannot hold the value
   */
  public static @Nullable Object store(DataType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    try {
      return switch (type.kind()) {
        case BOOLEAN -> Long.valueOf(toBoolean(value) ? 1 : 0);
        case TINYINT -> Long.valueOf(toDecimal(value, 0).byteValueExact());
        case SMALLINT -> Long.valueOf(toDecimal(value, 0).shortValueExact());
        case INTEGER -> Long.valueOf(toInt(value));
        case BIGINT, INTERVAL_MILLIS, INTERVAL_MONTHS -> Long.valueOf(toLong(value));
        case REAL -> Double.valueOf((float) toDouble(value));
        case DOUBLE -> Double.valueOf(toDouble(value));
        case DECIMAL -> fitDecimal(type, value);
        case VARCHAR -> fitText(type, value);
        case VARBINARY -> (byte[]) value;
        case DATE ->
            Long.valueOf(
                value instanceof Number
                    ? toLong(value)
                    : Math.floorDiv(toMillis(value), MILLIS_PER_DAY));
        case TIME -> Long.valueOf(toMillisOfDay(value));
        case TIMESTAMP -> Long.valueOf(truncate(type, toMillis(value)));
        case ARRAY, ROW ->
            mapItems(
                type,
                value instanceof Object[] array ? Arrays.asList(array) : (List<?>) value,
                Values::store);
        case ANY -> value;
      };
    } catch (ArithmeticException
        | IllegalArgumentException
        | ClassCastException
        | DateTimeException e) {
      String text = value.toString();
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "'%s' is not a valid %s."
              .formatted(text.length() > 80 ? text.substring(0, 80) + "..." : text, type),
          e);
    }
  }

  /** Drops the digits of a second that a TIMESTAMP type does not hold. */
  public static long truncate(DataType type, long millis) {
    return switch (type.precision()) {
      case 0 -> millis - Math.floorMod(millis, 1000L);
      case 1 -> millis - Math.floorMod(millis, 100L);
      case 2 -> millis - Math.floorMod(millis, 10L);
      default -> millis;
    };
  }

  /** The natural Java form: Boolean, Integer, Long, Double, String, LocalDateTime and so on. */
  public static @Nullable Object toJava(DataType type, @Nullable Object stored) {
    if (stored == null) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf((Long) stored != 0);
      case TINYINT -> Byte.valueOf(((Long) stored).byteValue());
      case SMALLINT -> Short.valueOf(((Long) stored).shortValue());
      case INTEGER -> Integer.valueOf(((Long) stored).intValue());
      case REAL -> Float.valueOf(((Double) stored).floatValue());
      case DATE -> LocalDate.ofEpochDay((Long) stored);
      case TIME ->
          LocalTime.ofNanoOfDay(Math.floorMod((Long) stored, MILLIS_PER_DAY) * NANOS_PER_MILLI);
      case TIMESTAMP ->
          LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) stored), ZoneOffset.UTC);
      case ARRAY, ROW -> mapItems(type, (List<?>) stored, Values::toJava);
      default -> stored;
    };
  }

  /** The text that users see. Doubles round-trip, and times always have three decimals. */
  public static String format(DataType type, Object stored) {
    if (stored instanceof List<?> items && type.kind() != DataType.Kind.ANY) {
      String brackets = type.kind() == DataType.Kind.ROW ? "{}" : "[]";
      return mapItems(type, items, (t, item) -> item == null ? "null" : format(t, item)).stream()
          .map(String::valueOf)
          .collect(joining(", ", brackets.substring(0, 1), brackets.substring(1)));
    }
    Object value = toJava(type, stored);
    if (value instanceof LocalDateTime time) {
      return timestampText(time);
    } else if (value instanceof LocalTime time) {
      return TIME_TEXT.format(time);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  /** Writes the usual years itself, since a formatter takes several times as long. */
  private static String timestampText(LocalDateTime time) {
    if (time.getYear() < 0 || time.getYear() > 9999) {
      return TIMESTAMP_TEXT.format(time);
    }
    char[] text = "0000-00-00 00:00:00.000".toCharArray();
    putDigits(text, 4, time.getYear());
    putDigits(text, 7, time.getMonthValue());
    putDigits(text, 10, time.getDayOfMonth());
    putDigits(text, 13, time.getHour());
    putDigits(text, 16, time.getMinute());
    putDigits(text, 19, time.getSecond());
    putDigits(text, 23, time.getNano() / NANOS_PER_MILLI);
    return new String(text);
  }

  private static void putDigits(char[] text, int end, int number) {
    for (int left = number, at = end - 1; left > 0; left /= 10, at--) {
      text[at] = (char) ('0' + left % 10);
    }
  }

  /** Orders stored values of one type, NULL first. */
  @SuppressWarnings("unchecked")
  public static int compare(@Nullable Object first, @Nullable Object second) {
    if (first == null || second == null) {
      return Boolean.compare(first != null, second != null);
    }
    if (first instanceof List<?> left && second instanceof List<?> right) {
      return Arrays.compare(left.toArray(), right.toArray(), Values::compare);
    }
    return first instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) second)
        : ((Comparable<Object>) first).compareTo(second);
  }

  /** Applies a conversion to each item of an ARRAY or ROW value. */
  public static List<@Nullable Object> mapItems(
      DataType type, List<?> items, ItemConversion conversion) {
    List<@Nullable Object> converted = new ArrayList<>(items.size());
    for (Object item : items) {
      converted.add(conversion.apply(ValueCodec.itemType(type, converted.size()), item));
    }
    return converted;
  }

  /** Converts one item of an ARRAY or ROW value. */
  public interface ItemConversion {
    @Nullable Object apply(DataType type, @Nullable Object item);
  }

  private static boolean toBoolean(Object value) {
    return switch (value.toString().strip().toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static long toLong(Object value) {
    return value instanceof Long || value instanceof Integer
        ? ((Number) value).longValue()
        : toDecimal(value, 0).longValueExact();
  }

  private static int toInt(Object value) {
    return Math.toIntExact(toLong(value));
  }

  private static double toDouble(Object value) {
    if (value instanceof Number number) {
      return number.doubleValue();
    }
    String text = ((String) value).strip();
    if (text.isEmpty() || !Character.isLetter(text.charAt(text.length() - 1))) {
      return Double.parseDouble(text);
    }
    // Java would read 30d and 70F as numbers.
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      case "nan", "+nan", "-nan" -> Double.NaN;
      default -> throw new IllegalArgumentException();
    };
  }

  private static BigDecimal toDecimal(Object value, int scale) {
    BigDecimal decimal =
        value instanceof BigDecimal exact ? exact : new BigDecimal(value.toString().strip());
    // Rescaling 1e999999999 would take minutes.
    if (Math.abs(decimal.scale()) > 1000) {
      throw new ArithmeticException();
    }
    return decimal.setScale(scale, RoundingMode.HALF_UP);
  }

  private static BigDecimal fitDecimal(DataType type, Object value) {
    BigDecimal decimal = toDecimal(value, type.scale());
    if (decimal.precision() > type.precision()) {
      throw new ArithmeticException();
    }
    return decimal;
  }

  private static String fitText(DataType type, Object value) {
    String text = value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
    int limit = type.precision() < 0 ? MAX_VALUE_BYTES / 3 : type.precision();
    if (text.length() > limit && text.codePointCount(0, text.length()) > limit) {
      throw new IllegalArgumentException();
    }
    return text;
  }

  private static long toMillisOfDay(Object value) {
    if (value instanceof Number) {
      return toLong(value);
    }
    LocalTime time =
        value instanceof String text
            ? LocalTime.parse(text.strip())
            : LocalTime.from((TemporalAccessor) value);
    return time.toNanoOfDay() / NANOS_PER_MILLI;
  }

  private static long toMillis(Object value) {
    if (value instanceof Number) {
      return toLong(value);
    }
    TemporalAccessor time =
        value instanceof String text
            ? ISO_WITH_OPTIONAL_PARTS.parse(text.strip())
            : (TemporalAccessor) value;
    if (time.isSupported(ChronoField.INSTANT_SECONDS)) {
      return Instant.from(time).toEpochMilli();
    }
    LocalTime ofDay =
        Objects.requireNonNullElse(time.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
    return LocalDate.from(time).atTime(ofDay).toInstant(ZoneOffset.UTC).toEpochMilli();
  }
}
