package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.function.SummaryQueue;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.Rewinder;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates over hopping windows. The output is the keys, window_start, window_end and the
 * results; a window with no rows yields nothing, unless it is one of the {@link EmptyWindows} asked
 * for.
 *
 * <p>A key's window closes when that key has a row at or past its end, and comes out with that row
 * as its cause. Windows that are closed by the clock (LIVE) or by the end of the input come in
 * order of their ends, and then of their keys. A LIVE row of a step that its key has left is late.
 * With UNORDERED input every pane is kept until the end.
 */
public final class HopAggregate implements Operator, Rewinder.Aware {
  private final int timeColumn;
  private final long millisPerUnit;
  private final Mode mode;
  private final Calls calls;
  private final Panes.Layout layout;
  private final KeyedState<Panes> state;
  private final ClosedWindows closed;
  private final OpenSummaries summaries;
  private final OpenPanes open = new OpenPanes();
  private final IntArrayList touched = new IntArrayList();

  private final LoosePanes loosePanes;
  private int maxFrameRows;
  private @Nullable ClockMarks marks;

  public HopAggregate(
      Schema input,
      List<Integer> keys,
      int timeColumn,
      Grid grid,
      int stepsPerWindow,
      EmptyWindows empties,
      List<Call> calls,
      Mode mode,
      long idleTimeoutMillis) {
    this.timeColumn = timeColumn;
    this.millisPerUnit = KeyClock.millisPerUnit(input.type(timeColumn));
    this.mode = mode;
    this.calls = Calls.ofGroup(calls);
    CallGroup<?>[] groups = this.calls.groups();
    List<Supplier<SummaryQueue>> queues =
        Arrays.stream(groups).map(g -> g.queues(stepsPerWindow)).toList();
    boolean keepsRows = !Arrays.stream(groups).allMatch(CallGroup::isCompact);
    layout =
        new Panes.Layout(
            grid, stepsPerWindow, empties, idleTimeoutMillis, keepsRows, groups, queues);
    state = new KeyedState<>(input, keys, () -> new Panes(layout));
    state.allowColdKeys();
    closed = new ClosedWindows(input, keys, layout, this.calls, calls, state);
    summaries = new OpenSummaries(this.calls, state);
    loosePanes = new LoosePanes(layout, summaries);
    maxFrameRows = mode == Mode.LIVE ? DEFAULT_MAX_FRAME_ROWS : Integer.MAX_VALUE;
  }

  /**
   * Closes windows by the clocks of the gate at which their rows wait: when a key is its wait past
   * their end, or is idle there.
   *
   * @param gateKeys for each key, its place among the gate's keys
   */
  public void follow(TimeGate gate, List<Integer> gateKeys) {
    marks = new ClockMarks(layout.grid(), gate.slotsIn(state, gateKeys));
    gate.addListener(marks);
  }

  @Override
  public void endsBefore(int cause) {
    if (marks != null) {
      marks.endBefore(cause);
    }
  }

  @Override
  public Batch process(Batch rows, Step step) {
    closed.begin(rows, step.problems());
    if (rows.size() > 0 && mode == Mode.UNORDERED) {
      loosePanes.take(rows, rows.longs(timeColumn), millisPerUnit);
    } else if (rows.size() > 0 || (marks != null && marks.hasNext())) {
      take(rows, step);
    }
    if (step.kind() == Step.Kind.TICK && mode == Mode.LIVE) {
      for (int slot : state.due(step.clock()).toIntArray()) {
        state.get(slot).closeIdle(step.clock(), closed.byTime(slot));
        state.changed(slot);
      }
    } else if (step.kind() == Step.Kind.END) {
      closeAll();
    }
    return closed.finish();
  }

  private void take(Batch rows, Step step) {
    int[] slots = summaries.begin(rows);
    open.begin(state.slotLimit(), step.clock());
    int row = 0;
    for (; marks != null && marks.hasNext(); marks.advance()) {
      int end = row;
      while (end < rows.size() && rows.cause(end) <= marks.cause()) {
        end++;
      }
      take(rows, slots, row, end, step);
      takeMark(marks, end, step);
      row = end;
    }
    take(rows, slots, row, rows.size(), step);
    summaries.addUpTo(rows.size());
    for (int i = 0; i < touched.size(); i++) {
      int slot = touched.getInt(i);
      Panes panes = state.get(slot);
      panes.touched = false;
      open.settle(slot, panes);
      checkLimit(panes);
      if (mode == Mode.LIVE) {
        state.changed(slot);
      }
    }
    touched.clear();
  }

  private void take(Batch rows, int[] slots, int from, int to, Step step) {
    LongVector times = rows.longs(timeColumn);
    for (int row = from; row < to; ) {
      row = open.count(slots, times, millisPerUnit, row, to);
      if (row < to && !admit(slots[row], rows, row, step)) {
        row++;
      }
    }
  }

  /** A key's panes, with all its rows before this one. */
  private Panes settled(int slot, int row) {
    Panes panes = state.get(slot);
    if (!panes.touched) {
      panes.touched = true;
      touched.add(slot);
    }
    summaries.addThrough(open.lastRow(slot), row);
    open.settle(slot, panes);
    return panes;
  }

  /** Readies a key's pane for a row, or says that the row belongs in none. */
  private boolean admit(int slot, Batch rows, int row, Step step) {
    Panes panes = settled(slot, row);
    LongVector times = rows.longs(timeColumn);
    long time = times.values[row] * millisPerUnit;
    if (times.isNull(row) || !panes.takes(time)) {
      checkLimit(panes);
      long number = layout.grid().stepOf(time);
      if (times.isNull(row) || panes.hasLeft(number)) {
        summaries.skip(row);
        step.problems().late(rows.cause(row));
        return false;
      }
      panes.open(number, closed.byRow(slot, row));
    }
    panes.offerTo(summaries, slot);
    open.watch(slot, panes);
    return true;
  }

  private void checkLimit(Panes panes) {
    if (layout.keepsRows()) {
      FrameLimit.check(panes.rowCount(), maxFrameRows);
    }
  }

  /** Moves a key's clock, just before a row. */
  private void takeMark(ClockMarks mark, int row, Step step) {
    int slot = mark.slot();
    Panes panes = state.get(slot);
    if (!panes.touched || !panes.takes(mark.passed()) || mark.arrival() != Step.NO_CLOCK) {
      open.begin(state.slotLimit(), step.clock());
      settled(slot, row);
      long reached = layout.grid().stepOf(mark.passed());
      if (!panes.hasLeft(reached)) {
        panes.open(reached, closed.byCause(slot, mark.cause()));
      }
    }
    mark.moveClock(panes.clock);
  }

  @Override
  public long memoryBytes() {
    return mode == Mode.UNORDERED
        ? state.keyBytes() + loosePanes.memoryBytes()
        : state.memoryBytes();
  }

  private void closeAll() {
    boolean loose = mode == Mode.UNORDERED;
    int[] slots =
        loose ? IntStream.range(0, loosePanes.keyCount()).toArray() : state.slots().toIntArray();
    IntArrays.mergeSort(slots, state::compareKeys);
    for (int slot : slots) {
      if (loose) {
        loosePanes.close(slot, closed.byTime(slot));
      } else {
        state.get(slot).closeAll(closed.byTime(slot));
      }
    }
  }

  @Override
  public void allowFor(Outage outage) {
    if (layout.empties().any()) {
      state.visit(
          Long.MAX_VALUE,
          slot -> {
            if (state.get(slot).excuse(outage)) {
              state.changed(slot);
            }
          });
    }
    KeyClock.holdAll(state, panes -> panes.clock, outage, layout.idleTimeoutMillis());
  }

  @Override
  public void limitFrameRows(int maxRows) {
    maxFrameRows = maxRows;
  }

  @Override
  public @Nullable KeyedState<?> state() {
    return mode == Mode.LIVE ? state : null;
  }
}
