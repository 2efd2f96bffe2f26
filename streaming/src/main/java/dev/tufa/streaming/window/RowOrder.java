package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Values;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.List;

/** An ORDER BY over the rows of one batch. */
final class RowOrder implements IntComparator {
  private final SortKey[] keys;
  private final Batch rows;

  RowOrder(List<SortKey> keys, Batch rows) {
    this.keys = keys.toArray(SortKey[]::new);
    this.rows = rows;
  }

  @Override
  public int compare(int first, int second) {
    return compare(keys, rows, first, rows, second);
  }

  static int compare(SortKey[] keys, Batch rows, int first, Batch others, int second) {
    for (SortKey key : keys) {
      Vector one = rows.column(key.column());
      Vector other = others.column(key.column());
      int comparison;
      if (one.isNull(first) || other.isNull(second)) {
        comparison = Boolean.compare(one.isNull(first), other.isNull(second));
        comparison = key.nullsFirst() ? -comparison : comparison;
      } else {
        comparison =
            key.descending()
                ? compare(other, second, one, first)
                : compare(one, first, other, second);
      }
      if (comparison != 0) {
        return comparison;
      }
    }
    return 0;
  }

  private static int compare(Vector one, int first, Vector other, int second) {
    if (one instanceof LongVector longs) {
      return Long.compare(longs.values[first], ((LongVector) other).values[second]);
    }
    if (one instanceof DoubleVector doubles) {
      // Adding zero makes its two signs peers.
      return Double.compare(
          doubles.values[first] + 0.0, ((DoubleVector) other).values[second] + 0.0);
    }
    return Values.compare(one.get(first), other.get(second));
  }

  /**
   * For rows in sorted order, numbers that never fall and are equal among peers. Those of a single
   * column of longs keep its distances, with NULL at an extreme.
   */
  void number(int[] sorted, int from, int to, long[] target) {
    if (keys.length == 1 && rows.column(keys[0].column()) instanceof LongVector longs) {
      long ofNull = keys[0].nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
      long mask = keys[0].descending() ? -1 : 0;
      for (int position = from; position < to; position++) {
        int row = sorted[position];
        target[position] = longs.isNull(row) ? ofNull : longs.values[row] ^ mask;
      }
      return;
    }
    target[from] = 0;
    for (int position = from + 1; position < to; position++) {
      boolean peers = compare(sorted[position - 1], sorted[position]) == 0;
      target[position] = target[position - 1] + (peers ? 0 : 1);
    }
  }
}
