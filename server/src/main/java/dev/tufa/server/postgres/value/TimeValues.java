package dev.tufa.server.postgres.value;

import dev.tufa.server.postgres.wire.Bytes;
import dev.tufa.streaming.batch.Values;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneRules;
import java.util.Arrays;

/** Dates and times in PostgreSQL's ISO style. It remembers the last day, so it has one thread. */
final class TimeValues {
  /** Binary times count from the year 2000. */
  static final long EPOCH_DAY = 10_957;

  static final long EPOCH_MILLIS = EPOCH_DAY * Values.MILLIS_PER_DAY;

  private final ZoneRules zone;
  private long writtenDay = Long.MIN_VALUE;
  private byte[] writtenDate = {};
  private boolean isBeforeChrist;

  private byte[] text = {};
  private int at;
  private int end;
  private int readDate = -1;
  private long readDay;

  TimeValues(ZoneId zone) {
    this.zone = zone.getRules();
  }

  void writeDate(Bytes out, long day) {
    writeDay(out, day);
    writeEra(out);
  }

  void writeTimestamp(Bytes out, long millis) {
    int offset =
        zone.getOffset(zone.isFixedOffset() ? Instant.EPOCH : Instant.ofEpochMilli(millis))
            .getTotalSeconds();
    long local = millis + offset * 1000L;
    writeDay(out, Math.floorDiv(local, Values.MILLIS_PER_DAY));
    out.int8(' ');
    writeClock(out, Math.floorMod(local, Values.MILLIS_PER_DAY));
    out.int8(offset < 0 ? '-' : '+');
    int seconds = Math.abs(offset);
    out.digits(seconds / 3600, 2);
    for (int unit = 3600; seconds % unit != 0; unit /= 60) {
      out.int8(':');
      out.digits(seconds % unit / (unit / 60), 2);
    }
    writeEra(out);
  }

  private void writeDay(Bytes out, long day) {
    if (day != writtenDay) {
      LocalDate date = LocalDate.ofEpochDay(day);
      isBeforeChrist = date.getYear() < 1;
      String year = Integer.toString(isBeforeChrist ? 1 - date.getYear() : date.getYear());
      int start = out.size();
      out.text("0".repeat(Math.max(0, 4 - year.length())) + year + '-');
      out.digits(date.getMonthValue(), 2);
      out.int8('-');
      out.digits(date.getDayOfMonth(), 2);
      writtenDate = Arrays.copyOfRange(out.array(), start, out.size());
      writtenDay = day;
    } else {
      out.add(writtenDate);
    }
  }

  private void writeEra(Bytes out) {
    if (isBeforeChrist) {
      out.text(" BC");
    }
  }

  /** For less than a day. */
  static void writeClock(Bytes out, long millis) {
    int seconds = (int) millis / 1000;
    out.digits(seconds / 3600, 2);
    out.int8(':');
    out.digits(seconds / 60 % 60, 2);
    out.int8(':');
    out.digits(seconds % 60, 2);
    int fraction = (int) millis % 1000;
    if (fraction != 0) {
      out.int8('.');
      out.digits(fraction, 3);
      out.cutTo(out.size() - (fraction % 100 == 0 ? 2 : fraction % 10 == 0 ? 1 : 0));
    }
  }

  /**
   * Reads a date with an optional time, offset and era, as milliseconds since 1970.
   *
   * @param zoned whether an offset counts, or is passed over as for a date
   */
  long readTimestamp(byte[] bytes, int from, int to, boolean zoned) {
    open(bytes, from, to);
    boolean beforeChrist = end - at > 3 && text[end - 2] == 'B' && text[end - 1] == 'C';
    end -= beforeChrist ? 2 : 0;
    int year = number(4, 5);
    int month = after('-');
    int day = after('-');
    int date = ((year * 100 + month) * 100 + day) * 2 + (beforeChrist ? 1 : 0);
    if (date != readDate) {
      readDay = LocalDate.of(beforeChrist ? 1 - year : year, month, day).toEpochDay();
      readDate = date;
    }
    skipSpaces();
    long millis = readDay * Values.MILLIS_PER_DAY + (accept('T') || isAtDigit() ? clock() : 0);
    long offset = offset();
    return zoned ? millis - offset : millis;
  }

  long readTime(byte[] bytes, int from, int to) {
    open(bytes, from, to);
    long millis = clock();
    offset();
    return millis;
  }

  private void open(byte[] bytes, int from, int to) {
    text = bytes;
    at = from;
    end = to;
    skipSpaces();
  }

  private long clock() {
    int hour = number(1, 2);
    int minute = after(':');
    int second = accept(':') ? number(1, 2) : 0;
    require(hour < 24 && minute < 60 && second < 60);
    long millis = ((hour * 60L + minute) * 60 + second) * 1000;
    if (accept('.')) {
      for (long weight = 100; isAtDigit(); weight /= 10) {
        millis += (text[at++] - '0') * weight;
      }
    }
    return millis;
  }

  /** Reads all the rest. */
  private long offset() {
    skipSpaces();
    long seconds = 0;
    int sign = accept('+') ? 1 : accept('-') ? -1 : 0;
    if (sign != 0) {
      seconds = number(1, 2) * 3600L;
      for (int unit = 60; unit > 0 && (accept(':') || isAtDigit()); unit /= 60) {
        seconds += (long) number(2, 2) * unit;
      }
    } else if (!accept('Z') && accept('U')) {
      require(accept('T') && accept('C'));
    }
    skipSpaces();
    require(at == end && seconds <= 18 * 3600);
    return sign * seconds * 1000;
  }

  private int after(char sign) {
    require(accept(sign));
    return number(1, 2);
  }

  private int number(int fewestDigits, int mostDigits) {
    int start = at;
    int value = 0;
    while (at - start < mostDigits && isAtDigit()) {
      value = value * 10 + text[at++] - '0';
    }
    require(at - start >= fewestDigits);
    return value;
  }

  private boolean isAtDigit() {
    return at < end && text[at] >= '0' && text[at] <= '9';
  }

  private boolean accept(char sign) {
    boolean found = at < end && text[at] == sign;
    at += found ? 1 : 0;
    return found;
  }

  private void skipSpaces() {
    while (accept(' ')) {}
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new DateTimeException("Not a time");
    }
  }
}
