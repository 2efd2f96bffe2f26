package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.LongRing;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;

/** Finds out whether each key's rows ascend in a column of longs. It returns no rows. */
public final class OrderCheck implements Operator {
  private final KeyedState<KeyState> keys;
  private final boolean keyless;
  private final int column;
  private final Batch nothing;
  private int[] slots = {};
  private long[] newest = {};
  private boolean ascending = true;
  private boolean tied;

  public OrderCheck(Schema input, List<Integer> keyColumns, int column) {
    this.keys = new KeyedState<>(input, keyColumns, LongRing::new);
    this.keyless = keyColumns.isEmpty();
    this.column = column;
    this.nothing = Batch.empty(input);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (keyless && rows.size() > 0 && rises(rows.longs(column), rows.size())) {
      newest = new long[] {rows.longs(column).values[rows.size() - 1]};
      return nothing;
    }
    slots = IntArrays.grow(slots, rows.size(), 0);
    keys.slotsOf(rows, slots);
    int known = newest.length;
    newest = LongArrays.grow(newest, keys.keyCount());
    Arrays.fill(newest, known, newest.length, Long.MIN_VALUE);
    LongVector values = rows.longs(column);
    for (int row = 0; row < rows.size(); row++) {
      long value = values.values[row];
      long previous = newest[slots[row]];
      if (value < previous || values.isNull(row)) {
        ascending = false;
      } else if (value == previous) {
        tied = true;
      }
      newest[slots[row]] = value;
    }
    return nothing;
  }

  private boolean rises(LongVector vector, int size) {
    long[] values = vector.values;
    int row = 1;
    while (row < size && values[row] > values[row - 1]) {
      row++;
    }
    return row == size && vector.nulls == null && (newest.length == 0 || values[0] > newest[0]);
  }

  @Override
  public long memoryBytes() {
    return keys.keyBytes() + 8L * newest.length;
  }

  /** Whether no row so far was NULL, or below an earlier one of its key. */
  public boolean isAscending() {
    return ascending;
  }

  public boolean isStrictlyAscending() {
    return ascending && !tied;
  }

  @Override
  public boolean isDone() {
    return !ascending;
  }
}
