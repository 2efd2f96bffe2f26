package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import dev.tufa.streaming.batch.NullColumns;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Numbers of rows that are looked up and of rows that are held, and the joined rows they make. */
final class Pairs {
  int[] probing = {};

  /** NONE stands for a row of NULLs. */
  int[] held = {};

  int size;

  private final IntPredicate isRead;
  private final ColumnSubset heldColumns;
  private final int firstHeld;
  private final int heldWidth;
  private final int firstProbing;
  private final RowSelector probingRows;
  private final NullColumns nulls = new NullColumns();
  private final Schema joined;
  private final Vector[] gathered;
  private int[] present = {};

  /** Of the joined columns, those that are not read are NULL. */
  Pairs(JoinShape shape, boolean holdsLeft, IntPredicate isRead) {
    joined = shape.left().plus(shape.right().columns());
    this.isRead = isRead;
    heldColumns = shape.needed(holdsLeft);
    firstHeld = holdsLeft ? 0 : shape.left().size();
    heldWidth = (holdsLeft ? shape.left() : shape.right()).size();
    firstProbing = holdsLeft ? heldWidth : 0;
    probingRows = new RowSelector(column -> isRead.test(firstProbing + column));
    gathered = Batch.empty(joined).columns();
  }

  void reserve(int pairs) {
    probing = IntArrays.grow(probing, pairs);
    held = IntArrays.grow(held, pairs);
  }

  void add(int probingRow, int heldRow) {
    if (size == probing.length || size == held.length) {
      reserve(size + 1);
    }
    probing[size] = probingRow;
    held[size++] = heldRow;
  }

  Batch join(Batch rows, Batch table) {
    return beside(probingRows.select(rows, probing, size), table, held, size);
  }

  /** Each of {@code rows}, or else NULLs, with the table's row that {@code numbers} gives it. */
  Batch beside(@Nullable Batch rows, Batch table, int[] numbers, int count) {
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= numbers[i];
    }
    present = IntArrays.grow(present, signs < 0 ? count : 0, 0);
    for (int i = 0; signs < 0 && i < count; i++) {
      present[i] = Math.max(numbers[i], 0);
    }
    Vector[] columns = new Vector[gathered.length];
    for (int i = 0; i < columns.length; i++) {
      boolean isHeld = i >= firstHeld && i < firstHeld + heldWidth;
      if (isHeld && isRead.test(i) && table.size() > 0) {
        columns[i] = gathered[i];
        Vector source = table.column(heldColumns.placeOf(i - firstHeld));
        columns[i].gather(source, signs < 0 ? present : numbers, count);
        if (signs < 0) {
          boolean[] flags = columns[i].writableNulls();
          for (int row = 0; row < count; row++) {
            flags[row] |= numbers[row] == NONE;
          }
        }
      } else if (!isHeld && isRead.test(i) && rows != null) {
        columns[i] = rows.column(i - firstProbing);
      } else {
        columns[i] = nulls.of(joined.type(i), count);
      }
    }
    return rows == null ? new Batch(columns, count) : rows.withColumns(columns);
  }
}
