package dev.tufa.streaming.join;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Gives each row once for every row of some labels, with those, and with the row's values that they
 * name. The columns that were stacked are NULL unless they are read too, so the cost grows with the
 * number of values and not with its square.
 */
public final class Unpivot implements Operator {
  private final Batch labels;
  private final List<List<Integer>> stacks;
  private final ColumnSubset repeated;
  private final RowSelector rowSelector = new RowSelector();
  private final RowSelector labelSelector = new RowSelector();
  private final Vector[] values;
  private int[] rowNumbers = {};
  private int[] labelNumbers = {};
  private int[] places = {};

  /** Each of the {@code stacks} has a column of the input for every label, all of one type. */
  public Unpivot(Schema input, Batch labels, List<List<Integer>> stacks, IntPredicate isRead) {
    this.labels = labels;
    this.stacks = stacks;
    repeated = new ColumnSubset(input, isRead);
    values =
        stacks.stream().map(each -> Vector.of(input.type(each.get(0)), 0)).toArray(Vector[]::new);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    int count = labels.size();
    int size = Math.multiplyExact(rows.size(), count);
    rowNumbers = IntArrays.grow(rowNumbers, size, 0);
    labelNumbers = IntArrays.grow(labelNumbers, size, 0);
    for (int row = 0, at = 0; row < rows.size(); row++) {
      for (int label = 0; label < count; label++, at++) {
        rowNumbers[at] = row;
        labelNumbers[at] = label;
      }
    }
    places = IntArrays.grow(places, rows.size(), 0);
    for (Vector stacked : values) {
      stacked.reset(size);
    }
    for (int label = 0; label < count; label++) {
      for (int row = 0; row < rows.size(); row++) {
        places[row] = row * count + label;
      }
      for (int i = 0; i < values.length; i++) {
        values[i].scatter(rows.column(stacks.get(i).get(label)), places, rows.size());
      }
    }
    return repeated
        .widen(rowSelector.select(repeated.narrow(rows), rowNumbers, size))
        .plus(labelSelector.select(labels, labelNumbers, size).columns())
        .plus(values);
  }
}
