package dev.tufa.streaming.window;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.LongRing;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.longs.LongComparators;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Of bounded input, keeps the rows that fewer than so many of their key come strictly before. They
 * come out at its end, in order of arrival. Memory follows their number, not the input's.
 */
public final class Contenders implements Operator {
  private final KeyedState<KeyState> keys;
  private final SortKey order;
  private final int places;
  private final BatchBuilder kept;
  private final RowSelector selector = new RowSelector();

  /** By slot, the best values so far, with the worst of them in front. */
  private final List<LongHeapPriorityQueue> best = new ArrayList<>();

  /** By slot, the value that a row must not be above. */
  private long[] bounds = {};

  private int[] slots = {};
  private int[] chosen = {};
  private int siftAt = Batch.PREFERRED_ROWS;

  /** The order's column is of longs or doubles. */
  public Contenders(Schema input, List<Integer> keyColumns, SortKey order, int places) {
    this.keys = new KeyedState<>(input, keyColumns, LongRing::new);
    this.order = order;
    this.places = places;
    kept = new BatchBuilder(input);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    findSlots(rows);
    tighten(rows);
    keepWithinBounds(rows);
    boolean ends = step.kind() == Step.Kind.END;
    if (ends || kept.size() >= siftAt) {
      Batch earlier = kept.build();
      findSlots(earlier);
      keepWithinBounds(earlier);
      siftAt = (int) Math.min(Integer.MAX_VALUE, Batch.PREFERRED_ROWS + 2L * kept.size());
    }
    return ends ? kept.build() : rows.head(0);
  }

  @Override
  public long memoryBytes() {
    return keys.keyBytes() + 2 * kept.memoryBytes() + 8L * bounds.length + 64L * best.size();
  }

  private void findSlots(Batch rows) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    keys.slotsOf(rows, slots);
    int known = bounds.length;
    bounds = LongArrays.grow(bounds, keys.slotLimit());
    Arrays.fill(bounds, known, bounds.length, Long.MAX_VALUE);
    while (places > 1 && best.size() < keys.slotLimit()) {
      best.add(new LongHeapPriorityQueue(LongComparators.OPPOSITE_COMPARATOR));
    }
  }

  /** Goes backwards, because the newest rows are the ones most often wanted. */
  private void tighten(Batch rows) {
    Vector column = rows.column(order.column());
    for (int row = rows.size() - 1; row >= 0; row--) {
      long value = RowSort.coarsely(order, column, row);
      if (value < bounds[slots[row]]) {
        bounds[slots[row]] = places == 1 ? value : admit(best.get(slots[row]), value);
      }
    }
  }

  private long admit(LongHeapPriorityQueue values, long value) {
    if (values.size() == places) {
      values.dequeueLong();
    }
    values.enqueue(value);
    return values.size() == places ? values.firstLong() : Long.MAX_VALUE;
  }

  private void keepWithinBounds(Batch rows) {
    Vector column = rows.column(order.column());
    chosen = IntArrays.grow(chosen, rows.size(), 0);
    int count = 0;
    for (int row = 0, size = rows.size(); row < size; row++) {
      if (RowSort.coarsely(order, column, row) <= bounds[slots[row]]) {
        chosen[count++] = row;
      }
    }
    kept.addRows(selector.select(rows, chosen, count), 0, count);
  }
}
