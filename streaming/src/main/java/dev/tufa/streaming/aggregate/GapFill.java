package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Gives the rows of a GROUP BY of buckets key by key and in order of time, with a row for each
 * bucket that a key lacks. Such a row has the key, the bucket, 0 for a count and else NULL.
 *
 * <p>A row with no bucket only makes its key known.
 */
public final class GapFill implements Operator {
  private static final long MAX_ROWS = 1 << 30;

  /**
   * Which columns hold what.
   *
   * @param starts columns with the same value in all rows, from the latest of which buckets are
   *     filled; if none has a value, from each key's first
   * @param finishes likewise, up to the earliest, which is left out
   */
  public record Layout(
      int bucket, Grid grid, List<Integer> counts, List<Integer> starts, List<Integer> finishes) {}

  private final Schema schema;
  private final List<Integer> keyColumns;
  private final Layout layout;
  private final long millisPerUnit;
  private final KeyedState<?> keys;
  private final BatchBuilder held;
  private final List<IntArrayList> rowsByKey = new ArrayList<>();
  private final LongArrayList firstSteps = new LongArrayList();
  private final LongArrayList lastSteps = new LongArrayList();
  private int[] slots = {};
  private long rowsToGive;

  public GapFill(Schema input, List<Integer> keyColumns, Layout layout) {
    this.schema = input;
    this.keyColumns = keyColumns;
    this.layout = layout;
    millisPerUnit = KeyClock.millisPerUnit(input.type(layout.bucket));
    keys = new KeyedState<>(input, keyColumns, KeyClock::new);
    held = new BatchBuilder(input);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    keys.slotsOf(rows, slots);
    LongVector buckets = rows.longs(layout.bucket);
    for (int row = 0; row < rows.size(); row++) {
      int slot = slots[row];
      if (slot == rowsByKey.size()) {
        rowsByKey.add(new IntArrayList());
        firstSteps.add(Long.MAX_VALUE);
        lastSteps.add(Long.MIN_VALUE);
        ends(rows, row, layout.starts)
            .max()
            .ifPresent(start -> firstSteps.set(slot, layout.grid.stepOf(start)));
        ends(rows, row, layout.finishes)
            .min()
            .ifPresent(finish -> lastSteps.set(slot, layout.grid.stepOf(finish - 1)));
        rowsToGive += span(slot);
      }
      rowsByKey.get(slot).add(held.size() + row);
      if (!buckets.isNull(row)) {
        widen(slot, rows, row, layout.grid.stepOf(buckets.values[row] * millisPerUnit));
      }
    }
    held.addRows(rows, 0, rows.size());
    if (rowsToGive > MAX_ROWS) {
      throw new TufaException(
          ErrorCode.LIMIT_EXCEEDED,
          "The gaps would take over " + MAX_ROWS + " rows. Use wider buckets, or a shorter range.");
    }
    return step.kind() == Step.Kind.END ? fill(held.build()) : Batch.empty(schema);
  }

  private static LongStream ends(Batch rows, int row, List<Integer> columns) {
    return columns.stream()
        .filter(column -> !rows.column(column).isNull(row))
        .mapToLong(column -> rows.longs(column).values[row]);
  }

  private static boolean isOpen(Batch rows, int row, List<Integer> ends) {
    for (int i = 0; i < ends.size(); i++) {
      if (!rows.column(ends.get(i)).isNull(row)) {
        return false;
      }
    }
    return true;
  }

  private void widen(int slot, Batch rows, int row, long step) {
    rowsToGive -= span(slot);
    if (step < firstSteps.getLong(slot) && isOpen(rows, row, layout.starts)) {
      firstSteps.set(slot, step);
    }
    if (step > lastSteps.getLong(slot) && isOpen(rows, row, layout.finishes)) {
      lastSteps.set(slot, step);
    }
    rowsToGive += span(slot);
  }

  private long span(int slot) {
    long first = firstSteps.getLong(slot);
    long last = lastSteps.getLong(slot);
    return last < first ? 0 : last - first + 1;
  }

  private Batch fill(Batch rows) {
    LongVector buckets = rows.longs(layout.bucket);
    int capacity = (int) rowsToGive + rows.size();
    int[] sources = new int[capacity];
    long[] starts = new long[capacity];
    boolean[] isGap = new boolean[capacity];
    int count = 0;
    for (int slot = 0; slot < rowsByKey.size(); slot++) {
      int[] own = rowsByKey.get(slot).intStream().filter(row -> !buckets.isNull(row)).toArray();
      IntArrays.mergeSort(own, (a, b) -> Long.compare(buckets.values[a], buckets.values[b]));
      long step = firstSteps.getLong(slot);
      long last = lastSteps.getLong(slot);
      for (int next = 0; next < own.length || step <= last; count++) {
        long start =
            step > last ? Long.MAX_VALUE : Math.floorDiv(layout.grid.startOf(step), millisPerUnit);
        isGap[count] = next == own.length || start < buckets.values[own[next]];
        sources[count] = isGap[count] ? rowsByKey.get(slot).getInt(0) : own[next++];
        starts[count] = isGap[count] ? start : buckets.values[sources[count]];
        // Where the clocks skip a whole bucket, or it is less than a DATE's day, starts repeat.
        while (step <= last
            && Math.floorDiv(layout.grid.startOf(step), millisPerUnit) <= starts[count]) {
          step++;
        }
      }
    }
    Vector[] columns = new Vector[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] =
          i == layout.bucket ? new LongVector(starts) : gather(rows, i, sources, isGap, count);
    }
    return new Batch(columns, count);
  }

  private Vector gather(Batch rows, int index, int[] sources, boolean[] isGap, int count) {
    Vector column = rows.column(index).blank();
    column.gather(rows.column(index), sources, count);
    Long inGap = layout.counts.contains(index) ? Long.valueOf(0) : null;
    for (int row = keyColumns.contains(index) ? count : 0; row < count; row++) {
      if (isGap[row]) {
        column.set(row, inGap);
      }
    }
    return column;
  }

  @Override
  public long memoryBytes() {
    return 2 * held.memoryBytes()
        + keys.keyBytes()
        + 80L * rowsByKey.size()
        + rowsToGive * (16 + 9L * schema.size());
  }
}
