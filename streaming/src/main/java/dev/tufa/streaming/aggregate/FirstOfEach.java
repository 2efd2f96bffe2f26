package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.LongRing;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;

/** Of bounded input, keeps the first row of each key. */
public final class FirstOfEach implements Operator {
  private final KeyedState<KeyState> keys;
  private final RowSelector selector = new RowSelector();
  private int[] rowSlots = {};

  public FirstOfEach(Schema input, List<Integer> keyColumns) {
    keys = new KeyedState<>(input, keyColumns, LongRing::new);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    int known = keys.keyCount();
    rowSlots = IntArrays.grow(rowSlots, rows.size(), 0);
    keys.slotsOf(rows, rowSlots);
    int count = 0;
    // New keys get their slots in the order of the rows.
    for (int row = 0; row < rows.size(); row++) {
      if (rowSlots[row] == known + count) {
        rowSlots[count++] = row;
      }
    }
    return selector.select(rows, rowSlots, count);
  }

  @Override
  public long memoryBytes() {
    return keys.keyBytes();
  }
}
