package dev.tufa.server.postgres.value;

import static java.util.Objects.requireNonNullElse;

import dev.tufa.server.postgres.wire.Bytes;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's interval. One of Tufa's has months or milliseconds, and never both. */
public record Interval(long months, long millis) {
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*+(?:([-+]?)(\\d{1,9}):(\\d\\d?)(?::(\\d\\d?(?:\\.\\d{1,9})?))?"
              + "|([-+]?\\d{1,15}(?:\\.\\d{1,9})?)\\s*+([a-z]*+))\\s*+");

  /** Reads such as {@code 1 day 02:00:00} and {@code 5m}. */
  public static Interval parse(String text) {
    Matcher part = PART.matcher(text.toLowerCase(Locale.ROOT));
    long months = 0;
    BigDecimal millis = BigDecimal.ZERO;
    int end = -1;
    for (; part.find(); end = part.end()) {
      if (part.group(2) != null) {
        long minutes = Long.parseLong(part.group(2)) * 60 + Long.parseLong(part.group(3));
        BigDecimal clock =
            new BigDecimal(requireNonNullElse(part.group(4), "0"))
                .add(BigDecimal.valueOf(minutes * 60))
                .movePointRight(3);
        millis = part.group(1).equals("-") ? millis.subtract(clock) : millis.add(clock);
      } else {
        BigDecimal amount = new BigDecimal(part.group(5));
        Interval unit = unit(part.group(6));
        months += amount.multiply(BigDecimal.valueOf(unit.months)).longValueExact();
        millis = millis.add(amount.multiply(BigDecimal.valueOf(unit.millis)));
      }
    }
    if (end != text.length()) {
      throw new IllegalArgumentException();
    }
    return new Interval(months, millis.setScale(0, RoundingMode.DOWN).longValueExact());
  }

  private static Interval unit(String name) {
    return switch (name) {
      case "ms", "msec", "msecs", "millisecond", "milliseconds" -> new Interval(0, 1);
      case "", "s", "sec", "secs", "second", "seconds" -> new Interval(0, 1000);
      case "m", "min", "mins", "minute", "minutes" -> new Interval(0, 60_000);
      case "h", "hr", "hrs", "hour", "hours" -> new Interval(0, 3_600_000);
      case "d", "day", "days" -> new Interval(0, Values.MILLIS_PER_DAY);
      case "w", "week", "weeks" -> new Interval(0, 7 * Values.MILLIS_PER_DAY);
      case "mon", "mons", "month", "months" -> new Interval(1, 0);
      case "y", "yr", "yrs", "year", "years" -> new Interval(12, 0);
      default -> throw new IllegalArgumentException();
    };
  }

  static Interval of(DataType type, long stored) {
    return type.kind() == DataType.Kind.INTERVAL_MONTHS
        ? new Interval(stored, 0)
        : new Interval(0, stored);
  }

  long storedAs(DataType type) {
    boolean inMonths = type.kind() == DataType.Kind.INTERVAL_MONTHS;
    if ((inMonths ? millis : months) != 0) {
      throw new IllegalArgumentException();
    }
    return inMonths ? months : millis;
  }

  static Interval read(ByteBuffer bytes) {
    long millis = bytes.getLong() / 1000 + bytes.getInt() * Values.MILLIS_PER_DAY;
    return new Interval(bytes.getInt(), millis);
  }

  void writeBinary(Bytes out) {
    out.int64(millis % Values.MILLIS_PER_DAY * 1000);
    out.int32(Math.toIntExact(millis / Values.MILLIS_PER_DAY));
    out.int32(Math.toIntExact(months));
  }

  void writeText(Bytes out) {
    int start = out.size();
    writePart(out, months / 12, " year");
    writePart(out, months % 12, " mon");
    writePart(out, millis / Values.MILLIS_PER_DAY, " day");
    long clock = millis % Values.MILLIS_PER_DAY;
    if (clock != 0 || out.size() == start) {
      out.text(clock < 0 ? "-" : "");
      TimeValues.writeClock(out, Math.abs(clock));
    } else {
      out.cutTo(out.size() - 1);
    }
  }

  private static void writePart(Bytes out, long count, String unit) {
    if (count != 0) {
      out.text(count + unit + (count == 1 ? " " : "s "));
    }
  }
}
