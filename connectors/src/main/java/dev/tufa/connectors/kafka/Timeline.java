package dev.tufa.connectors.kafka;

import java.util.Arrays;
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

  /** By message. Those that wait are from {@code head} up to {@code end}. */
  private long[] turns = {};

  private int head;
  private int end;

  /** The places in {@code turns} that are trusted, from {@code first} up to {@code top}. */
  private int[] trusted = {};

  private int first;
  private int top;
  private long passedTime = AT_ONCE;

  /** Moves a date that is years away to before all others, where it holds nothing back. */
  static long sortable(long time, long nowMillis) {
    return time > nowMillis + YEAR_MILLIS ? time - FAR_BACK_MILLIS : time;
  }

  /** Takes the next messages: their {@link #sortable} times and their Kafka timestamps. */
  void add(long[] newTimes, long[] sentMillis) {
    makeRoom(newTimes.length);
    for (int i = 0; i < newTimes.length; i++, end++) {
      long time = newTimes[i];
      turns[end] = AT_ONCE;
      if (time != AT_ONCE && time >= newest()) {
        turns[end] = time;
        trusted[top++] = end;
      } else if (time != AT_ONCE) {
        weigh(newTimes, i, sentMillis[i]);
      }
    }
  }

  private void makeRoom(int more) {
    if (end + more > turns.length) {
      int capacity = 2 * (end - head + more);
      turns = Arrays.copyOfRange(turns, head, head + capacity);
      trusted = Arrays.copyOfRange(trusted, first, first + capacity);
      top -= first;
      for (int i = 0; i < top; i++) {
        trusted[i] -= head;
      }
      end -= head;
      head = 0;
      first = 0;
    }
  }

  private long trustedTime(int index) {
    return turns[trusted[index]];
  }

  private long newest() {
    return first < top ? trustedTime(top - 1) : AT_ONCE;
  }

  /** A message goes back in time. If those that it contradicts look wrong, they go at its time. */
  private void weigh(long[] newTimes, int message, long sentMillis) {
    long time = newTimes[message];
    int from = firstLaterThan(time);
    long runStart = trustedTime(from);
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
      while (top > from + 1) {
        turns[trusted[--top]] = AT_ONCE;
      }
      turns[trusted[from]] = time;
    }
  }

  /** A clock that was never set counts from 1970. */
  private static boolean isAbsurd(long time) {
    return time < YEAR_MILLIS;
  }

  private int firstLaterThan(long time) {
    int low = first;
    int high = top - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (trustedTime(middle) > time) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private boolean standsApart(int from) {
    long before = from > first ? trustedTime(from - 1) : passedTime;
    long start = trustedTime(from);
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

  /** The turn of the waiting message that has so many before it. */
  long turn(int before) {
    return turns[head + before];
  }

  /** The oldest waiting messages have left. */
  void pass(int count) {
    head += count;
    while (first < top && trusted[first] < head) {
      passedTime = trustedTime(first++);
    }
  }
}
