package dev.tufa.streaming.time;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * The sorted lists of all keys' waiting rows, by the rows' places in the {@link RowPool}. The rows
 * that wait came at about the same time, so this is a short stretch of each array.
 */
final class Links {
  static final int NONE = -1;

  /** The most rows that a new one may have to pass to find its place. */
  private static final int MAX_STEPS = 32;

  long[] times = {};
  int[] next = {};

  /** Meaningless for the first row of a list. */
  int[] previous = {};

  void reserve(int places) {
    if (places > times.length) {
      times = LongArrays.grow(times, places);
      next = Arrays.copyOf(next, times.length);
      previous = Arrays.copyOf(previous, times.length);
    }
  }

  /**
   * The row of a list before which one that is earlier than its last belongs; {@link #NONE} if that
   * is far from its end.
   */
  int successor(int head, int tail, long time) {
    int at = tail;
    for (int steps = 0; at != head && times[previous[at]] > time; at = previous[at]) {
      if (++steps == MAX_STEPS) {
        return NONE;
      }
    }
    return at;
  }

  /** Returns the list's first row. */
  int insertBefore(int head, int successor, int place, long time) {
    times[place] = time;
    next[place] = successor;
    int before = previous[successor];
    previous[successor] = place;
    if (successor == head) {
      return place;
    }
    previous[place] = before;
    next[before] = place;
    return head;
  }
}
