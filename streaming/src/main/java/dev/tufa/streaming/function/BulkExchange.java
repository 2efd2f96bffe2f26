package dev.tufa.streaming.function;

import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * Replaces several values of a sorted array in one pass over it, as when a frame moves on by a
 * whole step. The searches do not wait for each other, as they would one replacement after another.
 * It holds only working room, so all keys can share one.
 */
final class BulkExchange {
  /** Equal values cost the square of their number. */
  static final int MAX_VALUES = 64;

  /** By place in the array: 1 if that value goes, and 2 for each that comes before it. */
  private int[] marks = {};

  /** By place: where the next value that comes before it is written. */
  private int[] openings = {};

  private long[] merged = {};

  // The values that come, and then those that go.
  private final long[] sought = new long[2 * MAX_VALUES];
  private final int[] places = new int[2 * MAX_VALUES];

  /** The numbers from {@code leaving} on must all be among the {@link Sortable} values. */
  void exchange(long[] sorted, int size, double[] numbers, int leaving, int entering, int count) {
    marks = IntArrays.grow(marks, size + 1);
    openings = IntArrays.grow(openings, size + 1, 0);
    merged = LongArrays.grow(merged, size + 1, 0);
    for (int i = 0; i < count; i++) {
      sought[i] = Sortable.encode(numbers[entering + i]);
      sought[count + i] = Sortable.encode(numbers[leaving + i]);
    }
    search(sorted, size, 2 * count);
    mark(count);
    // An opening that is not filled yet must not look higher than the values after it.
    Arrays.fill(merged, 0, size, Long.MIN_VALUE);
    spread(sorted, size);
    for (int i = 0; i < count; i++) {
      long value = sought[i];
      int at = openings[places[i]]++;
      for (; at > 0 && merged[at - 1] > value; at--) {
        merged[at] = merged[at - 1];
      }
      merged[at] = value;
    }
    System.arraycopy(merged, 0, sorted, 0, size);
  }

  /** Finds the places of all that are sought, a level of every binary search at a time. */
  private void search(long[] sorted, int size, int count) {
    int[] lows = places;
    long[] values = sought;
    Arrays.fill(lows, 0, count, 0);
    for (int span = size + 1, half; span > 1; span -= half) {
      half = span >>> 1;
      for (int i = 0; i < count; i++) {
        lows[i] += half & -Sortable.isBelow(sorted[lows[i] + half - 1], values[i]);
      }
    }
  }

  private void mark(int count) {
    for (int i = 0; i < count; i++) {
      int gap = places[count + i];
      while ((marks[gap] & 1) != 0) {
        gap++;
      }
      marks[gap]++;
      marks[places[i]] += 2;
    }
  }

  /** Copies the values that stay, with room between them for those that come. */
  private void spread(long[] sorted, int size) {
    int[] all = marks;
    int[] starts = openings;
    long[] target = merged;
    int at = 0;
    for (int place = 0; place < size; place++) {
      int mark = all[place];
      all[place] = 0;
      starts[place] = at;
      at += mark >> 1;
      target[at] = sorted[place];
      at += ~mark & 1;
    }
    all[size] = 0;
    starts[size] = at;
  }
}
