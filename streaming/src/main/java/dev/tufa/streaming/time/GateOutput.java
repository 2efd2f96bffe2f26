package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.function.IntPredicate;

/**
 * The rows that leave a {@link TimeGate} in one step. They are noted by their places in the pool,
 * and moved at the end of the step, a column at a time. While they are just the input, nothing is.
 */
final class GateOutput {
  // For the loop that writes most rows. It calls makeRoom first.
  int[] places = {};
  int[] causes = {};
  int count;

  IntPredicate isRead = column -> true;

  private final Vector[] columns;
  private final RowPool pool;
  private Batch input;
  private int firstPlace;
  private boolean isInput;

  GateOutput(Schema schema, RowPool pool) {
    this.pool = pool;
    columns = RowPool.blank(schema);
    input = Batch.empty(schema);
  }

  void begin(Batch rows) {
    input = rows;
    firstPlace = pool.size();
    count = 0;
    isInput = true;
  }

  /** The place in the pool that a row of the input has, if it is needed there. */
  int placeOf(int row) {
    return firstPlace + row;
  }

  /** Adds rows of the input, each by its own cause. */
  void pass(int from, int to) {
    if (isInput && count == from) {
      count = to;
      return;
    }
    for (int row = from; row < to; row++) {
      add(firstPlace + row, input.cause(row));
    }
  }

  void add(int place, int cause) {
    if (isInput) {
      if (place == firstPlace + count && cause == input.cause(count)) {
        count++;
        return;
      }
      listInput();
    }
    if (count == places.length) {
      reserve(count + 1);
    }
    places[count] = place;
    causes[count++] = cause;
  }

  /** Readies the arrays for every row of the pool and the input. */
  void makeRoom() {
    if (isInput) {
      listInput();
    }
    reserve(count + firstPlace + input.size());
  }

  private void listInput() {
    isInput = false;
    reserve(input.size());
    for (int row = 0; row < count; row++) {
      places[row] = firstPlace + row;
      causes[row] = input.cause(row);
    }
  }

  private void reserve(int size) {
    places = IntArrays.grow(places, size);
    causes = IntArrays.grow(causes, size);
  }

  /** {@code keepsInput} says whether some key still holds the place of a row of the input. */
  Batch finish(boolean keepsInput) {
    if (keepsInput || !isInput) {
      pool.add(input);
    }
    if (isInput) {
      return count == input.size() ? input : input.head(count);
    }
    return new Batch(pool.gather(places, count, columns, isRead), count, causes);
  }
}
