package dev.tufa.storage.column;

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
