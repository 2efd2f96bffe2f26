package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;
import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Sortable;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/**
 * The held rows of each key in the order of a {@link JoinBand}'s column, ties in their own order. A
 * search gallops from where that key's last one ended, so it takes O(1) for rows that come in
 * order, and O(log n) for others. Not thread-safe.
 */
final class BandIndex {
  private final JoinBand band;

  /** By a key's first row, the key's number. */
  private final int[] keyOf;

  /** By key, its first position. One more ends the last key. */
  private final int[] starts;

  private final int[] rows;
  private final long[] values;
  private final int[] lowCursors;
  private final int[] highCursors;
  private long[] sortable = {};

  /** Takes over {@code firsts}, which has for each row the first with its key, or NONE. */
  BandIndex(JoinBand band, Vector column, int[] firsts) {
    this.band = band;
    keyOf = firsts;
    int size = firsts.length;
    int keys = 0;
    for (int row = 0; row < size; row++) {
      int first = firsts[row];
      keyOf[row] = first == row ? keys++ : first == NONE ? NONE : keyOf[first];
    }
    starts = new int[keys + 1];
    for (int row = 0; row < size; row++) {
      if (keyOf[row] != NONE && !liesNowhere(column, row)) {
        starts[keyOf[row] + 1]++;
      }
    }
    for (int key = 0; key < keys; key++) {
      starts[key + 1] += starts[key];
    }
    rows = new int[starts[keys]];
    values = new long[rows.length];
    highCursors = Arrays.copyOf(starts, keys);
    long[] all = longsOf(column, size);
    for (int row = 0; row < size; row++) {
      if (keyOf[row] != NONE && !liesNowhere(column, row)) {
        int position = highCursors[keyOf[row]]++;
        rows[position] = row;
        values[position] = all[row];
      }
    }
    for (int key = 0; key < keys; key++) {
      sort(starts[key], starts[key + 1], all);
    }
    lowCursors = Arrays.copyOf(starts, keys);
    sortable = LongArrays.EMPTY_ARRAY;
  }

  private void sort(int from, int to, long[] byRow) {
    int unsorted = from + 1;
    while (unsorted < to && values[unsorted - 1] <= values[unsorted]) {
      unsorted++;
    }
    if (unsorted < to) {
      int[] own = Arrays.copyOfRange(rows, from, to);
      IntArrays.mergeSort(own, (first, second) -> Long.compare(byRow[first], byRow[second]));
      for (int i = 0; i < own.length; i++) {
        rows[from + i] = own[i];
        values[from + i] = byRow[own[i]];
      }
    }
  }

  static boolean liesNowhere(Vector column, int row) {
    return column.isNull(row)
        || (column instanceof DoubleVector doubles && Double.isNaN(doubles.values[row]));
  }

  /** The values in a form that sorts as they do. It is lent until the next search. */
  long[] longsOf(Vector column, int size) {
    if (column instanceof LongVector longs) {
      return longs.values;
    }
    double[] doubles = ((DoubleVector) column).values;
    sortable = LongArrays.grow(sortable, size, 0);
    for (int row = 0; row < size; row++) {
      sortable[row] = Sortable.encode(doubles[row] + 0.0);
    }
    return sortable;
  }

  /** By row, the next with its key in this order. */
  int[] chain() {
    int[] following = new int[keyOf.length];
    forEachInOrder((row, before, after) -> following[row] = after);
    return following;
  }

  /** Takes a row, and those of its key on each side of it, or NONE. */
  interface Visitor {
    void visit(int row, int before, int after);
  }

  void forEachInOrder(Visitor visitor) {
    for (int key = 0; key + 1 < starts.length; key++) {
      for (int at = starts[key]; at < starts[key + 1]; at++) {
        visitor.visit(rows[at], rowAt(at - 1, key), rowAt(at + 1, key));
      }
    }
  }

  private int rowAt(int position, int key) {
    return position >= starts[key] && position < starts[key + 1] ? rows[position] : NONE;
  }

  /** For an ASOF join: replaces the first row of each row's key by the one to join, or NONE. */
  void findNearest(Batch probing, int[] found) {
    boolean looksBack = band.high() != null;
    JoinBand.Edge edge = requireNonNull(looksBack ? band.high() : band.low());
    Vector column = probing.column(edge.column());
    long[] sought = longsOf(column, probing.size());
    for (int row = 0, size = probing.size(); row < size; row++) {
      if (found[row] == NONE || liesNowhere(column, row)) {
        found[row] = NONE;
      } else {
        int key = keyOf[found[row]];
        int past = seek(key, sought[row], edge.shift(), looksBack, lowCursors);
        found[row] = rowAt(looksBack ? past - 1 : past, key);
      }
    }
  }

  /**
   * Replaces the first row of each row's key by the first in its band, or NONE, and sets {@code
   * stops} to the row of the {@link #chain} that follows the band.
   */
  void findBetween(Batch probing, int[] found, int[] stops) {
    JoinBand.Edge low = requireNonNull(band.low());
    JoinBand.Edge high = requireNonNull(band.high());
    Vector lows = probing.column(low.column());
    Vector highs = probing.column(high.column());
    int size = probing.size();
    long[] sought = longsOf(highs, size);
    for (int row = 0; row < size; row++) {
      if (found[row] == NONE || liesNowhere(lows, row) || liesNowhere(highs, row)) {
        found[row] = NONE;
      } else {
        stops[row] = seek(keyOf[found[row]], sought[row], high.shift(), true, highCursors);
      }
    }
    sought = longsOf(lows, size);
    for (int row = 0; row < size; row++) {
      if (found[row] != NONE) {
        int key = keyOf[found[row]];
        int from = seek(key, sought[row], low.shift(), false, lowCursors);
        found[row] = from < stops[row] ? rows[from] : NONE;
        stops[row] = rowAt(stops[row], key);
      }
    }
  }

  /** The key's first position whose value is above the moved one; or at it, unless {@code past}. */
  private int seek(int key, long value, long shift, boolean past, int[] cursors) {
    long step = past ? shift : shift - 1;
    long limit = value + step;
    if (((value ^ limit) & (step ^ limit)) < 0) {
      return starts[step < 0 ? key : key + 1];
    }
    int at = Gallop.firstAbove(values, limit, starts[key], cursors[key], starts[key + 1]);
    cursors[key] = at;
    return at;
  }

  long memoryBytes() {
    return 4L * keyOf.length + 12L * rows.length + 12L * starts.length;
  }
}
