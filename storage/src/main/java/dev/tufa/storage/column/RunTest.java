package dev.tufa.storage.column;

import dev.tufa.streaming.batch.DoubleVector;
import dev.tufa.streaming.batch.TextVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.function.Sortable;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A condition on one column of one stripe.
 *
 * @param codes of a text column, those between {@code low} and {@code high} that pass; null for all
 */
record RunTest(StoredColumn column, long low, long high, @Nullable BitSet codes) {
  /** Whether a value in this range may pass. */
  boolean mayPass(long min, long max) {
    return max >= low && min <= high && (codes == null || codes.nextSetBit((int) min) <= max);
  }

  boolean passesAll(int nulls, long min, long max) {
    return nulls == 0
        && min >= low
        && max <= high
        && (codes == null || codes.nextClearBit((int) min) > max);
  }

  boolean passesAll(RunIndex index, int run) {
    return passesAll(index.nulls[run], index.minima[run], index.maxima[run]);
  }

  /** Lists the rows of a decoded column that pass, and returns their number. */
  int select(Vector values, int size, int[] rows) {
    int count = 0;
    if (values instanceof DoubleVector doubles) {
      // Whatever this cheap look cannot judge, as with NaN or a zero, is left to the exact one.
      double least = Sortable.decode(low);
      double most = Sortable.decode(high);
      double[] numbers = doubles.values;
      for (int row = 0; row < size; row++) {
        if (!(numbers[row] < least || numbers[row] > most)) {
          rows[count++] = row;
        }
      }
    } else {
      for (; count < size; count++) {
        rows[count] = count;
      }
    }
    return narrow(values, count, rows);
  }

  /** Keeps those of the listed rows that pass, and returns their number. */
  int narrow(Vector values, int count, int[] rows) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      long value = values instanceof TextVector text ? text.codes[row] : Sortable.get(values, row);
      if (value >= low
          && value <= high
          && !values.isNull(row)
          && (codes == null || codes.get((int) value))) {
        rows[kept++] = row;
      }
    }
    return kept;
  }

  /** Clears the marks, from {@code at} on, of the rows just read that fail. */
  void strikeOut(RunReader reader, int count, boolean[] marks, int at) {
    long[] values = reader.ordinals(count);
    for (int i = 0; i < count; i++) {
      marks[at + i] &= values[i] >= low && values[i] <= high;
    }
    for (int i = 0; codes != null && i < count; i++) {
      marks[at + i] &= codes.get((int) values[i]);
    }
    for (int i = 0; reader.hasNulls && i < count; i++) {
      marks[at + i] &= reader.nulls[i] == 0;
    }
  }
}
