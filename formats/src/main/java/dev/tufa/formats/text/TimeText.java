package dev.tufa.formats.text;

import dev.tufa.formats.text.Dialect.DateOrder;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.chrono.IsoChronology;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads dates and times as people write them, for one column. Not thread-safe. */
final class TimeText {
  /** What is returned for text that is no date. */
  static final long NONE = Long.MIN_VALUE;

  private static final String CLOCK =
      "(?:(?:[T_]|,? +)(?<hour>\\d{1,2}):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
          + "(?: ?(?<half>[AP])M)?(?: ?(?<zone>Z|(?:UTC|GMT)?[-+]\\d\\d(?::?\\d\\d)?|UTC|GMT)(?:\\[[\\w/+-]+])?)?)?";
  private static final Pattern YEAR_FIRST =
      date("(?<year>\\d{4})([-/.])(?<month>\\d{1,2})\\2(?<day>\\d{1,2})");
  private static final Pattern EAST_ASIAN =
      date("(?<year>\\d{4})年(?<month>\\d{1,2})月(?<day>\\d{1,2})日");
  private static final Pattern ISO_BASIC =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)(.*)");
  private static final Pattern YEAR_LAST =
      date("(?<day>\\d{1,2})([-/.])(?<month>\\d{1,2})\\2(?<year>\\d{4}|\\d\\d(?=,? +\\d))");
  private static final List<Pattern> NAMED_MONTH =
      List.of(
          date(
              "(?:[a-z]{3}, )?(?<day>\\d{1,2})[- ](?<month>[a-z]{3,9})\\.?[- ](?<year>\\d{4}|\\d\\d(?= +\\d))"),
          date("(?<month>[a-z]{3,9})\\.? (?<day>\\d{1,2}),? (?<year>\\d{4})"));
  private static final Pattern START_OF_TIME =
      Pattern.compile("\\d+([-/]\\d+[-/]\\d|:\\d\\d)[^,;|\t]*");
  private static final int MAX_CHARS = 64;

  private final Dialect dialect;
  private final LongUnaryOperator fromLocal;
  private int lastDate = -1;
  private long lastEpochDay;

  /** Takes times that name no zone for UTC. */
  TimeText() {
    this(Dialect.PLAIN, LongUnaryOperator.identity());
  }

  /** {@code fromLocal} places a time that names no zone. */
  TimeText(Dialect dialect, LongUnaryOperator fromLocal) {
    this.dialect = dialect;
    this.fromLocal = fromLocal;
  }

  /** Whether this is a date or a time of day, though perhaps a wrong one or in unknown spelling. */
  static boolean resemblesTime(String text) {
    return START_OF_TIME.matcher(text).matches()
        || (text.chars().anyMatch(Character::isDigit)
            && new TimeText().spelled(text, DateOrder.DMY) != NONE);
  }

  private static Pattern date(String date) {
    return Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE);
  }

  /** Milliseconds since 1970 of {@code 2024-01-02 03:04:05[.678][Z|+08:00]}, else {@link #NONE}. */
  long iso(char[] text, int from, int to) {
    if (to - from < 19
        || text[from + 4] != '-'
        || text[from + 7] != '-'
        || (text[from + 10] != ' ' && text[from + 10] != 'T')
        || text[from + 13] != ':'
        || text[from + 16] != ':') {
      return NONE;
    }
    int century = twoDigits(text, from);
    int year = twoDigits(text, from + 2);
    int month = twoDigits(text, from + 5);
    int day = twoDigits(text, from + 8);
    int hour = twoDigits(text, from + 11);
    int minute = twoDigits(text, from + 14);
    int second = twoDigits(text, from + 17);
    if ((century | year | month | day | hour | minute | second) < 0
        || hour > 23
        || minute > 59
        || second > 59
        || !moveToDay(century * 100 + year, month, day)) {
      return NONE;
    }
    long millis =
        lastEpochDay * Values.MILLIS_PER_DAY + ((hour * 60L + minute) * 60 + second) * 1000;
    int at = from + 19;
    if (at + 1 < to && text[at] == '.' && isDigit(text[at + 1])) {
      long weight = 100;
      for (at++; at < to && isDigit(text[at]); at++) {
        millis += (text[at] - '0') * weight;
        weight /= 10;
      }
    }
    if (at == to) {
      return fromLocal.applyAsLong(millis);
    }
    if (at + 1 == to && text[at] == 'Z') {
      return millis;
    }
    if (at + 6 != to || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':') {
      return NONE;
    }
    int offsetHours = twoDigits(text, at + 1);
    int offsetMinutes = twoDigits(text, at + 4);
    if ((offsetHours | offsetMinutes) < 0 || offsetHours > 17 || offsetMinutes > 59) {
      return NONE;
    }
    return millis - (text[at] == '+' ? 1 : -1) * (offsetHours * 60L + offsetMinutes) * 60_000;
  }

  private boolean moveToDay(int year, int month, int day) {
    int date = (year * 100 + month) * 100 + day;
    if (date != lastDate) {
      if (month < 1
          || month > 12
          || day < 1
          || day > Month.of(month).length(IsoChronology.INSTANCE.isLeapYear(year))) {
        return false;
      }
      lastEpochDay = LocalDate.of(year, month, day).toEpochDay();
      lastDate = date;
    }
    return true;
  }

  private static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  private static int twoDigits(char[] text, int at) {
    return isDigit(text[at]) && isDigit(text[at + 1])
        ? (text[at] - '0') * 10 + (text[at + 1] - '0')
        : -1;
  }

  /** Milliseconds since 1970 of a date in any spelling, with or without a time, else NONE. */
  long spelled(String text) {
    DateOrder order = dialect.dateOrder();
    if (order != null) {
      return spelled(text, order);
    }
    long dayFirst = spelled(text, DateOrder.DMY);
    if (dependsOnOrder(text) && (dayFirst != NONE || spelled(text, DateOrder.MDY) != NONE)) {
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "'%s' may be written %s. Add the option date_order = 'dmy' or 'mdy'."
              .formatted(
                  text,
                  hasShortYear(text)
                      ? "in several orders, as its year has two digits"
                      : "day first or month first"));
    }
    return dayFirst;
  }

  /** Whether the date's spelling is one of those that some write month first: not with points. */
  static boolean dependsOnOrder(String text) {
    Matcher parts = YEAR_LAST.matcher(text);
    return parts.matches() && (!parts.group(2).equals(".") || parts.group("year").length() == 2);
  }

  /** Whether a date that can be read has a time of day. */
  static boolean hasClock(String text) {
    return text.indexOf(':') >= 0 || ISO_BASIC.matcher(text).matches();
  }

  /** Such a date proves no order, since its first number may be the year. */
  static boolean hasShortYear(String text) {
    Matcher parts = YEAR_LAST.matcher(text);
    return parts.matches() && parts.group("year").length() == 2;
  }

  long spelled(String text, DateOrder order) {
    if (text.length() > MAX_CHARS) {
      return NONE;
    }
    Matcher parts = YEAR_FIRST.matcher(text);
    if (parts.matches() || parts.usePattern(EAST_ASIAN).matches()) {
      return resolve(parts, number(parts, "month"), number(parts, "day"));
    }
    if (parts.usePattern(YEAR_LAST).matches()) {
      return order == DateOrder.DMY
          ? resolve(parts, number(parts, "month"), number(parts, "day"))
          : resolve(parts, number(parts, "day"), number(parts, "month"));
    }
    for (Pattern pattern : NAMED_MONTH) {
      if (parts.usePattern(pattern).matches()) {
        return resolve(parts, monthNamed(parts.group("month")), number(parts, "day"));
      }
    }
    return parts.usePattern(ISO_BASIC).matches()
        ? spelled(parts.replaceFirst("$1-$2-$3T$4:$5:$6$7"), order)
        : NONE;
  }

  private static int monthNamed(String name) {
    for (Month month : Month.values()) {
      if (month.name().regionMatches(true, 0, name, 0, name.length())) {
        return month.getValue();
      }
    }
    return 0;
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  private static int year(Matcher parts) {
    int year = number(parts, "year");
    return parts.group("year").length() > 2 ? year : year + (year < 70 ? 2000 : 1900);
  }

  private long resolve(Matcher parts, int month, int day) {
    if (month > 12) {
      // Usual while both orders are tried, and an exception for each row would be slow.
      return NONE;
    }
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      if (hour > 12) {
        return NONE;
      }
      hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
    }
    String fraction = Objects.requireNonNullElse(parts.group("fraction"), "") + "000";
    String zone = parts.group("zone");
    try {
      // Loggers and meters end a day with 24:00.
      boolean endOfDay = hour == 24 && number(parts, "minute") + number(parts, "second") == 0;
      LocalDateTime local =
          LocalDateTime.of(
                  year(parts),
                  month,
                  day,
                  endOfDay ? 0 : hour,
                  number(parts, "minute"),
                  number(parts, "second"))
              .plusDays(endOfDay ? 1 : 0);
      long millis =
          local
                  .atZone(zone == null ? ZoneOffset.UTC : ZoneId.of(zone.toUpperCase(Locale.ROOT)))
                  .toInstant()
                  .toEpochMilli()
              + Integer.parseInt(fraction, 0, 3, 10);
      return zone == null ? fromLocal.applyAsLong(millis) : millis;
    } catch (DateTimeException e) {
      return NONE;
    }
  }
}
