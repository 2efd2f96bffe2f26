package dev.tufa.formats.text;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.function.Supplier;

/**
 * Places one column's local times in a zone. When clocks go back an hour occurs twice, and only a
 * row's place in the file tells which is meant: the second starts where the times start again.
 *
 * <p>The file may run either way, hold one key after another, or mix keys whose clocks differ a
 * little. In a column that has no order, every such time is the first. Not thread-safe.
 */
final class LocalTimes {
  private static final long NONE = Long.MIN_VALUE;
  private static final long HOUR = 3_600_000;

  /** A step back of up to this is taken for disorder, even in a file that has shown none. */
  private static final long LEAST_DISORDER = 60_000;

  private final ZoneId zone;
  private final Supplier<List<String>> keys;

  // The local times between these two are far from a change of the clocks, and have this offset.
  private long quietFrom;
  private long quietTo;
  private long offset;

  private long last = NONE;
  private long drift;
  private long steps;

  // By direction, backwards first: the longest step under half an hour, and the count of others.
  private final long[] shortSteps = {LEAST_DISORDER, LEAST_DISORDER};
  private final long[] longSteps = new long[2];

  // The last time near a change that occurs once, with its rows' keys and those of the rows since.
  private long lastSingle = NONE;
  private boolean hourly;
  private final Multiset<List<String>> keysOfSingle = HashMultiset.create();
  private final Multiset<List<String>> keysSince = HashMultiset.create();

  /** {@code keys} gives the text of the row at hand, which tells apart the rows of one time. */
  LocalTimes(ZoneId zone, Supplier<List<String>> keys) {
    this.zone = zone;
    this.keys = keys;
  }

  /** Milliseconds since 1970 of the next row's time. */
  long instant(long localMillis) {
    boolean quiet = localMillis >= quietFrom && localMillis < quietTo;
    long time = quiet ? localMillis - offset : place(localMillis);
    if (last != NONE && time != last) {
      int way = time > last ? 1 : 0;
      long step = Math.abs(time - last);
      if (step < HOUR / 2) {
        shortSteps[way] = Math.max(shortSteps[way], step);
      } else {
        longSteps[way]++;
      }
      drift += Long.signum(time - last) * Math.min(step, HOUR);
      steps++;
    }
    last = time;
    return time;
  }

  private long place(long localMillis) {
    ZonedDateTime zoned =
        LocalDateTime.ofInstant(Instant.ofEpochMilli(localMillis), ZoneOffset.UTC).atZone(zone);
    long early = zoned.toInstant().toEpochMilli();
    long late = zoned.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
    List<String> key = keys.get();
    if (early != late) {
      keysSince.add(key);
      return choose(early, late, key);
    }
    if (early != lastSingle) {
      keysOfSingle.clear();
    }
    lastSingle = early;
    keysOfSingle.add(key);
    keysSince.clear();
    ZoneOffsetTransition before =
        zone.getRules().previousTransition(Instant.ofEpochMilli(early + 1));
    ZoneOffsetTransition after = zone.getRules().nextTransition(zoned.toInstant());
    offset = zoned.getOffset().getTotalSeconds() * 1000L;
    quietFrom = before == null ? NONE : before.toEpochSecond() * 1000 + offset + 3 * HOUR;
    quietTo = after == null ? Long.MAX_VALUE : after.toEpochSecond() * 1000 + offset - 3 * HOUR;
    return early;
  }

  private long choose(long early, long late, List<String> key) {
    boolean rising = drift > 0 || (drift == 0 && last <= late);
    int against = rising ? 0 : 1;
    if (last == NONE || (longSteps[against] > 2 && longSteps[against] * 3 > steps)) {
      return early;
    }
    long first = rising ? early : late;
    long second = rising ? late : early;
    hourly = (hourly || keysSince.size() == 1) && first - lastSingle == second - first;
    if (hourly) {
      // One reading an hour: the time does not start again, it has more rows than the one before.
      int rows = keysOfSingle.size() == 1 ? keysSince.size() : keysSince.count(key);
      return rows > Math.max(1, keysOfSingle.count(key)) ? second : first;
    }
    long back = rising ? last - first : first - last;
    long length = late - early;
    // In a file that starts within the hour, a step back may be the start of another key.
    boolean newKey = lastSingle == NONE && keysSince.count(key) == 1 && back < length;
    if (back <= shortSteps[against] || newKey) {
      return first;
    } else if (back - length <= shortSteps[against]) {
      return second;
    } else if (keysSince.size() == 1 || keysSince.count(key) == 1) {
      return first;
    }
    throw new TufaException(
        ErrorCode.INVALID_VALUE,
        ("This time occurs twice in %s, and the order of the rows does not tell which is meant. Write"
                + " the times with their offset, or split the file and give each part's, as in time_zone = '+01:00'.")
            .formatted(zone));
  }
}
