package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.HeldIndex.NONE;

import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * Finds the held rows whose range holds a value of the other side. It walks back from the last
 * range that starts in time, and leaps over those that end too early, so beside the matches a
 * search takes as many steps as the ranges are nested deep. Not thread-safe.
 */
final class RangeIndex {
  private final BandIndex byStart;
  private final long[] ends;

  /** By row, the one of its key that starts before it. */
  private final int[] previous;

  /** By row, the nearest before it that ends later. */
  private final int[] longer;

  private long[] sought = LongArrays.EMPTY_ARRAY;

  RangeIndex(BandIndex byStart, Vector highs, long shift, int size) {
    this.byStart = byStart;
    ends = new long[size];
    previous = new int[size];
    longer = new int[size];
    long[] values = byStart.longsOf(highs, size);
    byStart.forEachInOrder(
        (row, before, after) -> {
          long end = values[row] + shift;
          // The join's condition has the last word, so an end that overflows may be too late.
          boolean overflows = shift > 0 && end < values[row];
          ends[row] =
              BandIndex.liesNowhere(highs, row) ? Long.MIN_VALUE : overflows ? Long.MAX_VALUE : end;
          previous[row] = before;
          int other = before;
          while (other != NONE && ends[other] <= ends[row]) {
            other = longer[other];
          }
          longer[row] = other;
        });
  }

  /** Replaces the last range that starts in time for each value by the last that holds it. */
  void findFirst(Vector values, int size, int[] found) {
    sought = byStart.longsOf(values, size);
    for (int row = 0; row < size; row++) {
      found[row] = reaching(found[row], sought[row]);
    }
  }

  /** After a range that holds the value in this row of {@link #findFirst}, the next; or NONE. */
  int following(int range, int row) {
    return reaching(previous[range], sought[row]);
  }

  private int reaching(int from, long value) {
    int range = from;
    while (range != NONE && ends[range] < value) {
      range = longer[range];
    }
    return range;
  }

  long memoryBytes() {
    return 16L * ends.length;
  }
}
