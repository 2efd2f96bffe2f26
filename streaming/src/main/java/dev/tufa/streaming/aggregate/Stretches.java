package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;

/**
 * Cuts a batch where its key changes, if that is seldom: as in rows that are stored series by
 * series, or grouped by their time. Two stretches may have the same key.
 */
final class Stretches {
  /** Shorter ones, on average, cost more than their rows do. */
  private static final int LEAST_ROWS = 4;

  private static final int TRIED = 16;

  int count;

  /** Each one's first row, and the end of the last. */
  int[] starts = new int[2];

  private final int[] keys;

  /** By key column, the first row that differs from the present stretch. */
  private final int[] changes;

  Stretches(List<Integer> keys) {
    this.keys = keys.stream().mapToInt(Integer::intValue).toArray();
    changes = new int[this.keys.length];
  }

  /** Says whether they are long enough, and gives up as soon as they are not. */
  boolean find(Batch rows) {
    int size = rows.size();
    count = 0;
    for (int from = 0; from < size; from = starts[count]) {
      if (count > TRIED + from / LEAST_ROWS) {
        return false;
      }
      int end = size;
      for (int i = 0; i < keys.length; i++) {
        if (from == 0 || changes[i] == from) {
          changes[i] = change(rows.column(keys[i]), from, size);
        }
        end = Math.min(end, changes[i]);
      }
      starts = IntArrays.grow(starts, count + 2);
      starts[++count] = end;
    }
    return true;
  }

  private static int change(Vector column, int from, int size) {
    int row = from + 1;
    boolean[] nulls = column.nulls;
    if (nulls != null && nulls[from]) {
      while (row < size && nulls[row]) {
        row++;
      }
    } else if (column instanceof LongVector longs) {
      long[] values = longs.values;
      while (row < size && values[row] == values[from] && (nulls == null || !nulls[row])) {
        row++;
      }
    } else if (column instanceof TextVector text) {
      int[] codes = text.codes;
      while (row < size && codes[row] == codes[from] && (nulls == null || !nulls[row])) {
        row++;
      }
    } else if (column instanceof DoubleVector doubles) {
      double[] values = doubles.values;
      while (row < size && values[row] == values[from] && (nulls == null || !nulls[row])) {
        row++;
      }
    }
    return row;
  }
}
