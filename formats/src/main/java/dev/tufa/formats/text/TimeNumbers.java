package dev.tufa.formats.text;

import com.google.common.base.Strings;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.Locale;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads times that are written as numbers, as milliseconds since 1970. */
final class TimeNumbers {
  private static final BigDecimal SPREADSHEET_DAYS_TO_1970 = BigDecimal.valueOf(25_569);
  private static final Pattern DIGITS = Pattern.compile("(19|20)\\d{6}((\\d\\d){0,3}|\\d{9})");
  private static final DateTimeFormatter ALL_DIGITS =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssSSS", Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  /** What a number counts. */
  enum Unit {
    SECONDS,
    MILLISECONDS,
    MICROSECONDS,
    NANOSECONDS,
    /** Local days from 30 December 1899. */
    SPREADSHEET,
    /** Nothing: its digits spell a local time, as in 20240131 or 202401311305. */
    DIGITS
  }

  private TimeNumbers() {}

  static long millis(long count, Dialect dialect, LongUnaryOperator fromLocal) {
    return switch (unitOf(count, dialect)) {
      case SECONDS -> Math.multiplyExact(count, 1000);
      case MILLISECONDS -> count;
      case MICROSECONDS -> Math.floorDiv(count, 1000);
      case NANOSECONDS -> Math.floorDiv(count, 1_000_000);
      case SPREADSHEET -> fromLocal.applyAsLong(serialDate(BigDecimal.valueOf(count)));
      case DIGITS -> {
        LocalDateTime time = spelledBy(count);
        if (time == null) {
          throw new ArithmeticException();
        }
        yield fromLocal.applyAsLong(time.toInstant(ZoneOffset.UTC).toEpochMilli());
      }
    };
  }

  static long millis(BigDecimal count, Dialect dialect, LongUnaryOperator fromLocal) {
    if (count.precision() - count.scale() > 19) {
      throw new ArithmeticException();
    }
    return switch (unitOf(count.longValue(), dialect)) {
      case SECONDS -> count.movePointRight(3).setScale(0, RoundingMode.FLOOR).longValueExact();
      case SPREADSHEET -> fromLocal.applyAsLong(serialDate(count));
      default -> millis(count.setScale(0, RoundingMode.FLOOR).longValueExact(), dialect, fromLocal);
    };
  }

  /** A fraction of a day is seldom exact, so it is rounded: to the second, if it has few digits. */
  private static long serialDate(BigDecimal days) {
    return days.subtract(SPREADSHEET_DAYS_TO_1970)
        .multiply(BigDecimal.valueOf(Values.MILLIS_PER_DAY))
        .setScale(days.scale() < 8 ? -3 : 0, RoundingMode.HALF_UP)
        .longValueExact();
  }

  /** The time from 1900 to 2099 that a number's digits spell, down to the day or further. */
  static @Nullable LocalDateTime spelledBy(long number) {
    String digits = Long.toString(number);
    if (!DIGITS.matcher(digits).matches()) {
      return null;
    }
    try {
      return LocalDateTime.parse(Strings.padEnd(digits, 17, '0'), ALL_DIGITS);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static Unit unitOf(long count, Dialect dialect) {
    Unit unit = dialect.epochUnit();
    if (unit != null) {
      return unit;
    }
    unit = plausibleUnit(count);
    // As milliseconds, 202401311305 would fall in 1976.
    boolean doubtful = unit == null || (unit == Unit.MILLISECONDS && count < 210_000_000_000L);
    if (doubtful && spelledBy(count) != null) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "%d may count from 1970 or spell a date. Add the option epoch_unit = 'digits', 'seconds' or 'milliseconds'."
              .formatted(count));
    } else if (unit == null) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          ("%d is not a time from 1973 to 2286 in seconds, milliseconds or a finer unit. If it counts from 1970, add the option"
                  + " epoch_unit = 'seconds' or 'milliseconds'; if it is a spreadsheet's serial date, epoch_unit = 'spreadsheet'.")
              .formatted(count));
    }
    return unit;
  }

  /** The one unit in which this count lies between 1973 and 2286. */
  static @Nullable Unit plausibleUnit(long count) {
    if (count >= 100_000_000_000L && count < 10_000_000_000_000L) {
      return Unit.MILLISECONDS;
    } else if (count >= 100_000_000L && count < 10_000_000_000L) {
      return Unit.SECONDS;
    } else if (count >= 100_000_000_000_000L && count < 10_000_000_000_000_000L) {
      return Unit.MICROSECONDS;
    }
    return count >= 100_000_000_000_000_000L ? Unit.NANOSECONDS : null;
  }
}
