package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.Summary;
import dev.tufa.streaming.function.SummaryQueue;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.RowProblems;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Collects the windows that close in one step, and puts them in their order. */
final class ClosedWindows implements Panes.Sink {
  private final List<Integer> keyColumns;
  private final Panes.Layout layout;
  private final Calls calls;
  private final KeyedState<Panes> state;
  private final Vector[] columns;
  private final Summary[] ofNoRows;
  private final int[] sums;
  private final Object[] zeros;
  private int[] slots = {};
  private int[] closers = {};
  private long[] windows = {};
  private int[] sorted = {};
  private int[] causes = {};
  private int count;

  /** How many were closed by a row. They come before those that the clock or the end closed. */
  private int closedByRows;

  private Batch rows;
  private RowProblems problems = RowProblems.STRICT;
  private int slot;
  private int closer;
  private int cause;
  private boolean allHaveRows;

  ClosedWindows(
      Schema input,
      List<Integer> keys,
      Panes.Layout layout,
      Calls calls,
      List<Call> written,
      KeyedState<Panes> state) {
    this.keyColumns = List.copyOf(keys);
    this.layout = layout;
    this.calls = calls;
    this.state = state;
    rows = Batch.empty(input);
    List<Vector> all = new ArrayList<>();
    keys.forEach(key -> all.add(Vector.of(input.type(key), 0)));
    all.add(Vector.of(DataType.TIMESTAMP, 0));
    all.add(Vector.of(DataType.TIMESTAMP, 0));
    calls.results().forEach(result -> all.add(result.blank()));
    columns = all.toArray(Vector[]::new);
    ofNoRows = Arrays.stream(layout.groups()).map(CallGroup::newSummary).toArray(Summary[]::new);
    sums =
        IntStream.range(0, written.size())
            .filter(i -> written.get(i).function().name().equals("sum"))
            .toArray();
    zeros = Arrays.stream(sums).mapToObj(i -> zeroOf(written.get(i).resultType())).toArray();
  }

  private static Object zeroOf(DataType type) {
    if (type.kind() == DataType.Kind.DECIMAL) {
      return BigDecimal.valueOf(0, type.scale());
    }
    return type.isInteger() ? (Object) 0L : (Object) 0.0;
  }

  void begin(Batch input, RowProblems listener) {
    rows = input;
    problems = listener;
    count = 0;
    closedByRows = 0;
    allHaveRows = true;
    calls.resetResults(slots.length);
  }

  /** The sink for the windows that an input row closes. Rows must come in their order. */
  Panes.Sink byRow(int keySlot, int row) {
    return by(keySlot, row, rows.cause(row));
  }

  /** The sink for those that are closed by a row which is not in the input. */
  Panes.Sink byCause(int keySlot, int rowCause) {
    return by(keySlot, -1, rowCause);
  }

  private Panes.Sink by(int keySlot, int row, int rowCause) {
    slot = keySlot;
    closer = row;
    cause = rowCause;
    return this;
  }

  /** The sink for a key's windows that no row closes. Keys must come in their order. */
  Panes.Sink byTime(int keySlot) {
    return by(keySlot, -1, -1);
  }

  @Override
  public void accept(long window, SummaryQueue[] totals) {
    makeRoom();
    for (int i = 0; i < totals.length; i++) {
      TufaException failure = layout.groups()[i].report(totals[i].total(), count);
      if (failure != null) {
        problems.failed(Math.max(0, cause), failure);
      }
    }
    add(window);
  }

  /** The sum of no rows is 0 here, as their count is. */
  @Override
  public void acceptEmpty(long window) {
    makeRoom();
    for (int i = 0; i < ofNoRows.length; i++) {
      ofNoRows[i].report(layout.groups()[i].results(), count);
    }
    for (int i = 0; i < sums.length; i++) {
      calls.results().get(sums[i]).set(count, zeros[i]);
    }
    add(window);
  }

  private void makeRoom() {
    if (count == slots.length) {
      grow(Math.max(16, count * 2));
    }
  }

  private void add(long window) {
    slots[count] = slot;
    closers[count] = closer;
    causes[count] = cause;
    windows[count++] = window;
    closedByRows = cause < 0 ? closedByRows : count;
    allHaveRows &= closer >= 0;
  }

  private void grow(int capacity) {
    slots = Arrays.copyOf(slots, capacity);
    closers = Arrays.copyOf(closers, capacity);
    windows = Arrays.copyOf(windows, capacity);
    sorted = new int[capacity];
    causes = Arrays.copyOf(causes, capacity);
    calls.results().forEach(result -> result.ensureCapacity(capacity));
  }

  Batch finish() {
    sort();
    int keys = keyColumns.size();
    for (int i = 0; i < keys; i++) {
      fillKey(i);
    }
    LongVector starts = (LongVector) columns[keys];
    LongVector ends = (LongVector) columns[keys + 1];
    starts.reset(count);
    ends.reset(count);
    for (int i = 0; i < count; i++) {
      starts.values[i] = layout.grid().startOf(windows[sorted[i]] - layout.stepsPerWindow());
      ends.values[i] = layout.grid().startOf(windows[sorted[i]]);
    }
    for (int i = 0; i < calls.results().size(); i++) {
      columns[keys + 2 + i].gather(calls.results().get(i), sorted, count);
    }
    return new Batch(columns, count, causes);
  }

  private void sort() {
    for (int i = 0; i < closedByRows; i++) {
      sorted[i] = i;
    }
    int lastCause = closedByRows == 0 ? 0 : causes[closedByRows - 1];
    for (int i = closedByRows; i < count; i++) {
      sorted[i] = i;
      causes[i] = lastCause;
    }
    if (closedByRows < count) {
      IntArrays.mergeSort(
          sorted, closedByRows, count, (a, b) -> Long.compare(windows[a], windows[b]));
    }
  }

  private void fillKey(int key) {
    Vector column = columns[key];
    if (count > 0 && allHaveRows) {
      column.gather(rows.column(keyColumns.get(key)), closers, count);
      return;
    }
    column.reset(count);
    Vector stored = state.allKeys().column(key);
    for (int i = 0; i < count; i++) {
      column.setFrom(i, stored, slots[sorted[i]]);
    }
  }
}
