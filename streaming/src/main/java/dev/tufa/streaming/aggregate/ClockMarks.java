package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells hopping windows where their keys' clocks stand, which the rows alone do not show when the
 * newest of them wait at a {@link TimeGate}. Each piece of news becomes a row with a key and no
 * time, placed among the real rows by its cause, so that batching changes nothing.
 */
final class ClockMarks implements TimeGate.Listener {
  /** See {@link TimeGate.Listener#moved}. */
  record Mark(int cause, List<@Nullable Object> key, long newest, long passed, long arrival) {}

  private final Grid grid;
  private final List<Integer> keyColumns;
  private final List<Integer> gateKeys;
  private final IntPredicate isRead;
  private final Vector[] columns;
  private final List<Mark> pending = new ArrayList<>();
  private final Int2ObjectMap<Mark> byRow = new Int2ObjectOpenHashMap<>();
  private int endCause = Integer.MAX_VALUE;

  /** The bounds of the step that was last asked about. */
  private long stepStart;

  private long stepEnd;
  private int[] places = {};
  private int[] causes = {};

  /** {@code gateKeys} has, for each of {@code keyColumns}, its place among the gate's keys. */
  ClockMarks(
      Schema input,
      List<Integer> keyColumns,
      List<Integer> gateKeys,
      IntPredicate isRead,
      Grid grid) {
    this.keyColumns = keyColumns;
    this.gateKeys = gateKeys;
    this.isRead = isRead;
    this.grid = grid;
    columns = input.columns().stream().map(c -> Vector.of(c.type(), 0)).toArray(Vector[]::new);
  }

  @Override
  public boolean minds(long oldPassed, long passed) {
    if (passed < stepStart || passed >= stepEnd) {
      long step = grid.stepOf(passed);
      stepStart = grid.startOf(step);
      stepEnd = grid.startOf(step + 1);
    }
    return oldPassed < stepStart;
  }

  @Override
  public void moved(int cause, List<@Nullable Object> key, long newest, long passed, long arrival) {
    pending.add(new Mark(cause, key, newest, passed, arrival));
  }

  /** Leaves the marks from this cause on for a later batch of the step. */
  void endBefore(int cause) {
    endCause = cause;
  }

  /** The rows, with this step's marks after the rows of the same cause. */
  Batch mergeInto(Batch rows) {
    byRow.clear();
    int count = 0;
    while (count < pending.size() && pending.get(count).cause < endCause) {
      count++;
    }
    if (count == 0) {
      return rows;
    }
    int total = rows.size() + count;
    places = IntArrays.grow(places, rows.size(), 0);
    causes = IntArrays.grow(causes, total, 0);
    for (int at = 0, row = 0; at < total; at++) {
      Mark mark = at - row < count ? pending.get(at - row) : null;
      if (mark != null && (row == rows.size() || mark.cause < rows.cause(row))) {
        causes[at] = mark.cause;
        byRow.put(at, mark);
      } else {
        causes[at] = rows.cause(row);
        places[row++] = at;
      }
    }
    pending.subList(0, count).clear();
    for (int i = 0; i < columns.length; i++) {
      if (isRead.test(i)) {
        fill(i, rows, total);
      }
    }
    return new Batch(columns, total, causes);
  }

  private void fill(int index, Batch rows, int total) {
    Vector column = columns[index];
    column.reset(total);
    column.scatter(rows.column(index), places, rows.size());
    int key = keyColumns.indexOf(index);
    for (Int2ObjectMap.Entry<Mark> mark : byRow.int2ObjectEntrySet()) {
      column.set(mark.getIntKey(), key < 0 ? null : mark.getValue().key.get(gateKeys.get(key)));
    }
  }

  /** Null for a real row. */
  @Nullable Mark at(int row) {
    return byRow.get(row);
  }
}
