package dev.tufa.streaming.aggregate;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.function.Call;
import dev.tufa.streaming.function.CallGroup;
import dev.tufa.streaming.function.Calls;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyState;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Mode;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.Grid;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.Rewinder;
import dev.tufa.streaming.time.TimeGate;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates over sessions. A key's session begins with a row, and ends one gap after its last; a
 * row at that very time begins the next. The output is as {@link HopAggregate}'s.
 *
 * <p>Each key's rows must come in order, but for those that still fall into the open session, or
 * less than a gap before it. Any other is late. A session closes when its key's clock reaches its
 * end.
 */
public final class Sessions implements Operator, Rewinder.Aware {
  private static final long NONE = Long.MIN_VALUE;

  private final List<Integer> keyColumns;
  private final int timeColumn;
  private final long millisPerUnit;
  private final long gapMillis;
  private final long idleTimeoutMillis;
  private final boolean isLive;
  private final Calls calls;
  private final CallGroup<?>[] groups;
  private final boolean keepsRows;
  private final KeyedState<Session> state;
  private final OpenSummaries summaries;
  private final IntArrayList touched = new IntArrayList();
  private @Nullable ClockMarks marks;
  private int maxFrameRows;

  // The sessions that the step at hand has closed.
  private final Vector[] columns;
  private final LongVector starts = new LongVector(new long[0]);
  private final LongVector ends = new LongVector(new long[0]);
  private final IntArrayList closedSlots = new IntArrayList();
  private final IntArrayList closers = new IntArrayList();
  private final IntArrayList causes = new IntArrayList();
  private boolean allHaveRows;
  private RowProblems problems = RowProblems.STRICT;

  public Sessions(
      Schema input,
      List<Integer> keys,
      int timeColumn,
      long gapMillis,
      List<Call> calls,
      Mode mode,
      long idleTimeoutMillis) {
    this.keyColumns = keys;
    this.timeColumn = timeColumn;
    this.gapMillis = gapMillis;
    this.idleTimeoutMillis = idleTimeoutMillis;
    this.calls = Calls.ofGroup(calls);
    isLive = mode == Mode.LIVE;
    millisPerUnit = KeyClock.millisPerUnit(input.type(timeColumn));
    groups = this.calls.groups();
    keepsRows = !Arrays.stream(groups).allMatch(CallGroup::isCompact);
    state = new KeyedState<>(input, keys, Session::new);
    state.allowColdKeys();
    summaries = new OpenSummaries(this.calls, state);
    maxFrameRows = isLive ? DEFAULT_MAX_FRAME_ROWS : Integer.MAX_VALUE;
    List<Vector> all = new ArrayList<>();
    keys.forEach(key -> all.add(Vector.of(input.type(key), 0)));
    all.add(starts);
    all.add(ends);
    all.addAll(this.calls.results());
    columns = all.toArray(Vector[]::new);
  }

  /** See {@link HopAggregate#follow}. */
  public void follow(TimeGate gate, List<Integer> gateKeys) {
    marks = new ClockMarks(Grid.ofMillis(1, 0), gate.slotsIn(state, gateKeys));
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
    problems = step.problems();
    closedSlots.clear();
    closers.clear();
    causes.clear();
    allHaveRows = true;
    calls.resetResults(starts.capacity());
    if (rows.size() > 0 || (marks != null && marks.hasNext())) {
      take(rows, step.clock());
    }
    if (step.kind() == Step.Kind.TICK && isLive) {
      closeByTime(state.due(step.clock()).toIntArray());
    } else if (step.kind() == Step.Kind.END) {
      int[] open = state.slots().intStream().filter(slot -> state.get(slot).isOpen()).toArray();
      IntArrays.mergeSort(open, state::compareKeys);
      closeByTime(open);
    }
    return finish(rows);
  }

  private void take(Batch rows, long clock) {
    int[] slots = summaries.begin(rows);
    int row = 0;
    for (; marks != null && marks.hasNext(); marks.advance()) {
      int end = row;
      while (end < rows.size() && rows.cause(end) <= marks.cause()) {
        end++;
      }
      take(rows, slots, row, end, clock);
      takeMark(marks, end);
      row = end;
    }
    take(rows, slots, row, rows.size(), clock);
    summaries.addUpTo(rows.size());
    for (int i = 0; i < touched.size(); i++) {
      Session session = state.get(touched.getInt(i));
      session.isTouched = false;
      checkLimit(session);
      state.changed(touched.getInt(i));
    }
    touched.clear();
  }

  private void take(Batch rows, int[] slots, int from, int to, long clock) {
    LongVector times = rows.longs(timeColumn);
    for (int row = from; row < to; row++) {
      Session session = touch(slots[row]);
      long time = times.values[row] * millisPerUnit;
      if (times.isNull(row)
          || time < session.closedEnd
          || (session.isOpen() && time + gapMillis <= session.start)) {
        summaries.skip(row);
        problems.late(rows.cause(row));
        continue;
      }
      if (session.isOpen() && time >= session.end) {
        summaries.addThrough(session.lastRow, row);
        close(slots[row], session, row, rows.cause(row));
      }
      session.start = session.isOpen() ? Math.min(session.start, time) : time;
      session.end = Math.max(session.end, time + gapMillis);
      session.rows++;
      session.lastRow = row;
      session.clock.advance(time, clock);
    }
  }

  private Session touch(int slot) {
    Session session = state.get(slot);
    if (!session.isTouched) {
      session.isTouched = true;
      session.lastRow = -1;
      touched.add(slot);
      summaries.open(slot, session.totals);
    }
    return session;
  }

  /** Moves a key's clock, just before a row. */
  private void takeMark(ClockMarks mark, int row) {
    int slot = mark.slot();
    Session session = touch(slot);
    if (session.isOpen() && mark.passed() >= session.end) {
      summaries.addThrough(session.lastRow, row);
      close(slot, session, -1, mark.cause());
    }
    mark.moveClock(session.clock);
  }

  private void checkLimit(Session session) {
    if (keepsRows) {
      FrameLimit.check(session.rows, maxFrameRows);
    }
  }

  /** The slots are in the order of their keys. */
  private void closeByTime(int[] slots) {
    IntArrays.mergeSort(slots, (a, b) -> Long.compare(state.get(a).end, state.get(b).end));
    int cause = causes.isEmpty() ? 0 : causes.topInt();
    for (int slot : slots) {
      close(slot, state.get(slot), -1, cause);
      state.changed(slot);
    }
  }

  /** {@code closer} is the input row that has the session's key, or -1. */
  private void close(int slot, Session session, int closer, int cause) {
    checkLimit(session);
    int at = causes.size();
    if (at == starts.capacity()) {
      for (int i = keyColumns.size(); i < columns.length; i++) {
        columns[i].ensureCapacity(Math.max(16, 2 * at));
      }
    }
    starts.values[at] = session.start;
    ends.values[at] = session.end;
    for (int i = 0; i < groups.length; i++) {
      TufaException failure = groups[i].report(session.totals.get(i), at);
      if (failure != null) {
        problems.failed(cause, failure);
      }
      session.totals.get(i).clear();
    }
    closedSlots.add(slot);
    closers.add(closer);
    causes.add(cause);
    allHaveRows &= closer >= 0;
    session.closedEnd = session.end;
    session.rows = 0;
  }

  private Batch finish(Batch rows) {
    int count = causes.size();
    for (int key = 0; key < keyColumns.size(); key++) {
      if (count > 0 && allHaveRows) {
        columns[key].gather(rows.column(keyColumns.get(key)), closers.elements(), count);
        continue;
      }
      columns[key].reset(count);
      Vector stored = state.allKeys().column(key);
      for (int i = 0; i < count; i++) {
        columns[key].setFrom(i, stored, closedSlots.getInt(i));
      }
    }
    return new Batch(columns, count, causes.elements());
  }

  @Override
  public void allowFor(Outage outage) {
    KeyClock.holdAll(state, session -> session.clock, outage, idleTimeoutMillis);
  }

  @Override
  public void limitFrameRows(int maxRows) {
    maxFrameRows = maxRows;
  }

  @Override
  public long memoryBytes() {
    return state.memoryBytes();
  }

  @Override
  public @Nullable KeyedState<?> state() {
    return isLive ? state : null;
  }

  /** One key's open session, if it has one. */
  private final class Session implements KeyState {
    final KeyClock clock = new KeyClock();
    final Summaries totals = new Summaries(groups);
    long rows;
    long start;
    long end = NONE;
    long closedEnd = NONE;

    // Of the batch at hand, and no part of the state.
    boolean isTouched;
    int lastRow;

    boolean isOpen() {
      return rows > 0;
    }

    @Override
    public long deadline() {
      return isOpen() ? clock.whenReaches(end, idleTimeoutMillis) : Long.MAX_VALUE;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      clock.write(out);
      totals.write(out);
      out.writeLong(rows);
      out.writeLong(start);
      out.writeLong(end);
      out.writeLong(closedEnd);
    }

    @Override
    public void read(DataInput in) throws IOException {
      clock.read(in);
      totals.read(in);
      rows = in.readLong();
      start = in.readLong();
      end = in.readLong();
      closedEnd = in.readLong();
    }

    @Override
    public long memoryBytes() {
      return 64 + clock.memoryBytes() + totals.memoryBytes();
    }
  }
}
