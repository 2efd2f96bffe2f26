package dev.tufa.streaming.join;

import it.unimi.dsi.fastutil.HashCommon;
import java.util.Arrays;

/**
 * Finds the first row that has each of some longs, a column at a time. Values that lie close
 * together, as ids do, are looked up by position, and others by open addressing.
 */
final class LongIndex {
  static final int NONE = -1;

  private static final int LARGE = 1 << 16;
  private static final int LOOKAHEAD = 128;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping the early reads.
  private long fetched;

  private final long lowest;
  private final int[] rows;

  /** Beside each of {@link #rows}, its value; empty where the position says it. */
  private final long[] values;

  /** Indexes the rows whose {@code firsts} are not NONE, and sets each to its value's first row. */
  LongIndex(long[] column, int size, int[] firsts) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    for (int row = 0; row < size; row++) {
      if (firsts[row] != NONE) {
        least = Math.min(least, column[row]);
        most = Math.max(most, column[row]);
      }
    }
    lowest = least;
    boolean isDense = most >= least && Long.compareUnsigned(most - least, 4L * size + 4096) < 0;
    rows = new int[isDense ? (int) (most - least + 1) : HashCommon.arraySize(size + 1, 0.6f)];
    values = new long[isDense ? 0 : rows.length];
    Arrays.fill(rows, NONE);
    for (int row = 0; row < size; row++) {
      fetchAhead(column, row, size);
      if (firsts[row] != NONE) {
        int place = isDense ? (int) (column[row] - least) : placeOf(column[row]);
        if (rows[place] == NONE) {
          rows[place] = row;
          if (!isDense) {
            values[place] = column[row];
          }
        }
        firsts[row] = rows[place];
      }
    }
  }

  /** Reads with no branch between them wait for memory together, not one after another. */
  private void fetchAhead(long[] column, int from, int size) {
    if (values.length >= LARGE && from % LOOKAHEAD == 0) {
      long sum = 0;
      for (int row = from, to = Math.min(size, from + LOOKAHEAD); row < to; row++) {
        int place = (int) HashCommon.mix(column[row]) & (rows.length - 1);
        sum += rows[place] + values[place];
      }
      fetched = sum;
    }
  }

  private int placeOf(long value) {
    int place = (int) HashCommon.mix(value) & (rows.length - 1);
    while (rows[place] != NONE && values[place] != value) {
      place = (place + 1) & (rows.length - 1);
    }
    return place;
  }

  void find(long[] column, int size, int[] firsts) {
    if (values.length > 0) {
      for (int row = 0; row < size; row++) {
        fetchAhead(column, row, size);
        firsts[row] = rows[placeOf(column[row])];
      }
      return;
    }
    for (int row = 0; row < size; row++) {
      long place = column[row] - lowest;
      firsts[row] = place >= 0 && place < rows.length ? rows[(int) place] : NONE;
    }
  }

  long memoryBytes() {
    return 4L * rows.length + 8L * values.length;
  }
}
