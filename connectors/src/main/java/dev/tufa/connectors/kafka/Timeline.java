package dev.tufa.connectors.kafka;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.concurrent.TimeUnit;

/**
 * Says when each waiting message of one partition has its turn in a merge by time.
 *
 * <p>It trusts the times of a rising run of messages. Any other message goes straight after the one
 * before it. So a date that is too old harms nothing, and one that is too new holds the partition
 * back only until later messages contradict it. A message costs O(log n) at most.
 */
final class Timeline {
  /** The time of a message that has none, and the turn of one whose time is not trusted. */
  static final long AT_ONCE = Long.MIN_VALUE;

  private static final long YEAR_MILLIS = TimeUnit.DAYS.toMillis(365);
  private static final long FAR_BACK_MILLIS = 20_000 * YEAR_MILLIS;
  private static final long CLOCK_TOLERANCE_MILLIS = TimeUnit.MINUTES.toMillis(1);

  /** How many messages vote on whether those before them were dated too late. */
  private static final int WITNESSES = 32;

  /** A run stands apart if it is at most this many times as long as the jump that began it. */
  private static final int RUN_PER_JUMP = 4;

  private final LongArrayList offsets = new LongArrayList();
  private final LongArrayList times = new LongArrayList();
  private int first;
  private long passedTime = AT_ONCE;

  /** Moves a date that is years away to before all others, where it holds nothing back. */
  static long sortable(long time, long nowMillis) {
    return time > nowMillis + YEAR_MILLIS ? time - FAR_BACK_MILLIS : time;
  }

  /** Takes the next messages: their offsets, {@link #sortable} times and Kafka timestamps. */
  void add(long[] newOffsets, long[] newTimes, long[] sentMillis) {
    if (first > times.size() / 2) {
      offsets.removeElements(0, first);
      times.removeElements(0, first);
      first = 0;
    }
    for (int i = 0; i < newTimes.length; i++) {
      long time = newTimes[i];
      if (time != AT_ONCE && (time >= newest() || overrules(newTimes, i, sentMillis[i]))) {
        offsets.add(newOffsets[i]);
        times.add(time);
      }
    }
  }

  private long newest() {
    return first < times.size() ? times.getLong(times.size() - 1) : AT_ONCE;
  }

  /** Drops the trusted times that are later than this message's, if it is they that look wrong. */
  private boolean overrules(long[] newTimes, int message, long sentMillis) {
    long time = newTimes[message];
    int from = firstLaterThan(time);
    long runStart = times.getLong(from);
    boolean wrong;
    if (isAbsurd(time) && !isAbsurd(newest())) {
      wrong = false;
    } else if (time <= sentMillis + CLOCK_TOLERANCE_MILLIS
        && runStart > sentMillis + 2 * CLOCK_TOLERANCE_MILLIS) {
      wrong = true;
    } else {
      wrong = standsApart(from) && mostAreBefore(runStart, newTimes, message);
    }
    if (wrong) {
      offsets.size(from);
      times.size(from);
    }
    return wrong;
  }

  /** A clock that was never set counts from 1970. */
  private static boolean isAbsurd(long time) {
    return time < YEAR_MILLIS;
  }

  private int firstLaterThan(long time) {
    int low = first;
    int high = times.size() - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (times.getLong(middle) > time) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private boolean standsApart(int from) {
    long before = from > first ? times.getLong(from - 1) : passedTime;
    long start = times.getLong(from);
    return before == AT_ONCE || RUN_PER_JUMP * (start - before) >= newest() - start;
  }

  private static boolean mostAreBefore(long limit, long[] newTimes, int from) {
    int votes = 0;
    for (int i = from; i < Math.min(newTimes.length, from + WITNESSES); i++) {
      if (newTimes[i] != AT_ONCE) {
        votes += newTimes[i] < limit ? 1 : -1;
      }
    }
    return votes >= 0;
  }

  /** The turn of the oldest waiting message, which has this offset. */
  long turnOf(long offset) {
    return first < times.size() && offsets.getLong(first) == offset
        ? times.getLong(first)
        : AT_ONCE;
  }

  /** The oldest waiting message has left. */
  void pass(long offset) {
    if (turnOf(offset) != AT_ONCE) {
      passedTime = times.getLong(first++);
    }
  }
}
