package dev.tufa.streaming.join;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives each row once for every place in its arrays, with their items at that place and its number,
 * from 1. Several arrays go side by side, the shorter ones padded with NULL.
 */
public final class UnnestOperator implements Operator {
  private final List<Integer> arrays;
  private final boolean keepsEmpty;
  private final BatchBuilder items;
  private final RowSelector selector = new RowSelector();
  private final IntArrayList repeated = new IntArrayList();

  /** If it {@code keepsEmpty}, a row with no items comes once, with NULLs. */
  public UnnestOperator(Schema input, List<Integer> arrays, boolean keepsEmpty) {
    this.keepsEmpty = keepsEmpty;
    this.arrays = arrays;
    items = new BatchBuilder(new Schema(added(input, arrays)));
  }

  /** The columns that come after the input's. */
  public static List<Column> added(Schema input, List<Integer> arrays) {
    List<Column> columns = new ArrayList<>();
    arrays.forEach(array -> columns.add(new Column("item", input.type(array).element())));
    columns.add(new Column("ordinality", DataType.INTEGER));
    return columns;
  }

  @Override
  public Batch process(Batch rows, Step step) {
    repeated.clear();
    List<?>[] lists = new List<?>[arrays.size()];
    for (int row = 0; row < rows.size(); row++) {
      int length = 0;
      for (int i = 0; i < lists.length; i++) {
        lists[i] = rows.column(arrays.get(i)).get(row) instanceof List<?> list ? list : List.of();
        length = Math.max(length, lists[i].size());
      }
      for (int place = 0; place < (keepsEmpty ? Math.max(1, length) : length); place++) {
        for (int i = 0; i < lists.length; i++) {
          items.set(i, place < lists[i].size() ? lists[i].get(place) : null);
        }
        items.set(lists.length, length == 0 ? null : (Object) (place + 1L));
        items.endRow();
        repeated.add(row);
      }
    }
    return selector
        .select(rows, repeated.elements(), repeated.size())
        .plus(items.build().columns());
  }
}
