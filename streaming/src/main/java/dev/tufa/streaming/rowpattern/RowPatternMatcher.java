package dev.tufa.streaming.rowpattern;

import dev.tufa.streaming.aggregate.ClockMarks;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyRuns;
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
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * MATCH_RECOGNIZE, over rows that come in order for each key. The output is the keys and then the
 * measures' terms. A match comes out, with that row as its cause, at the first row after which no
 * other can be preferred to it; or when its key's clock is past WITHIN; or at the end of the input.
 */
public final class RowPatternMatcher implements Operator, Rewinder.Aware {
  /**
   * Which columns of the input hold what.
   *
   * @param keptWidth terms read only this many of the first
   * @param order the time or number by which live rows rise, or -1
   * @param tests for each variable, whether the row alone allows it; -1 if any row does
   */
  public record Columns(int keptWidth, List<Integer> keys, int order, List<Integer> tests) {
    public Schema kept(Schema input) {
      return new Schema(input.columns().subList(0, keptWidth));
    }
  }

  private final Columns columns;
  private final long millisPerUnit;
  private final boolean isLive;
  private final KeyRows.Layout layout;
  private final KeyedState<KeyRows> state;
  private final MatchResults results;
  private final Search search;
  private final IntArrayList touched = new IntArrayList();
  private final KeyRuns runs = new KeyRuns();
  private @Nullable ClockMarks marks;
  private long toleranceMillis;
  private int maxFrameRows;
  private int[] slots = {};
  private long[] fits = {};
  private int lastCause;

  public RowPatternMatcher(
      Schema input,
      Columns columns,
      MatchClauses clauses,
      Conditions conditions,
      List<MatchTerm> measures,
      Mode mode,
      long idleTimeoutMillis) {
    this.columns = columns;
    isLive = mode == Mode.LIVE;
    millisPerUnit = columns.order < 0 ? 1 : KeyClock.millisPerUnit(input.type(columns.order));
    layout = new KeyRows.Layout(columns.kept(input), clauses, idleTimeoutMillis);
    state = new KeyedState<>(input, columns.keys, () -> new KeyRows(layout));
    state.allowColdKeys();
    Automaton automaton = new Automaton(clauses.pattern(), clauses.toEnd());
    results = new MatchResults(input.select(columns.keys), state, layout, automaton, measures);
    search = new Search(clauses, automaton, conditions, results);
    maxFrameRows = isLive ? DEFAULT_MAX_FRAME_ROWS : Integer.MAX_VALUE / 4;
  }

  /** Has WITHIN go by the clocks of the gate at which the rows wait. */
  public void follow(TimeGate gate, List<Integer> gateKeys) {
    if (layout.clauses().isTimed()) {
      marks = new ClockMarks(Grid.ofMillis(1, 0), gate.slotsIn(state, gateKeys));
      gate.addListener(marks);
    }
  }

  /** A row that is at most this far behind its key's newest then counts as of that time. */
  public void countRowsLateBy(long millis) {
    toleranceMillis = millis;
  }

  @Override
  public void endsBefore(int cause) {
    if (marks != null) {
      marks.endBefore(cause);
    }
  }

  @Override
  public Batch process(Batch rows, Step step) {
    results.begin(step.problems());
    search.begin(step.problems());
    lastCause = 0;
    if (rows.size() > 0) {
      slots = IntArrays.grow(slots, rows.size(), 0);
      state.slotsOf(rows, slots);
      findFits(rows);
    }
    if (marks != null && marks.hasNext()) {
      takeAmongMarks(rows, marks, step);
    } else if (rows.size() > 0) {
      takeKeyByKey(rows, step);
    }
    noteChanges();
    if (step.kind() == Step.Kind.TICK && isLive) {
      state.due(step.clock()).forEach((int slot) -> expire(slot, step.clock()));
    } else if (step.kind() == Step.Kind.END) {
      IntList all = state.slots();
      all.sort(state::compareKeys);
      all.forEach((int slot) -> search.advance(state.get(slot), slot, Long.MAX_VALUE, lastCause));
    }
    return results.finish();
  }

  private void takeAmongMarks(Batch rows, ClockMarks among, Step step) {
    int row = 0;
    for (; among.hasNext(); among.advance()) {
      for (; row < rows.size() && rows.cause(row) <= among.cause(); row++) {
        take(touch(slots[row]), rows, row, step);
      }
      takeMark(among);
    }
    for (; row < rows.size(); row++) {
      take(touch(slots[row]), rows, row, step);
    }
  }

  /** A key's rows and paths then stay in the processor's cache. */
  private void takeKeyByKey(Batch rows, Step step) {
    runs.sortBySlot(slots, state.slotLimit(), rows.size());
    int[] order = runs.order();
    for (int run = 0; run < runs.count(); run++) {
      KeyRows key = touch(runs.slot(run));
      for (int at = runs.start(run), end = runs.end(run); at < end; at++) {
        take(key, rows, order[at], step);
        results.noteRow(order[at]);
      }
    }
    results.orderByRow(rows.size());
    lastCause = rows.cause(rows.size() - 1);
  }

  private void findFits(Batch rows) {
    int size = rows.size();
    fits = LongArrays.grow(fits, size, 0);
    long[] all = fits;
    Arrays.fill(all, 0, size, -1);
    for (int variable = 0; variable < columns.tests.size(); variable++) {
      if (columns.tests.get(variable) < 0) {
        continue;
      }
      LongVector test = rows.longs(columns.tests.get(variable));
      long[] passes = test.values;
      for (int row = 0; row < size; row++) {
        all[row] &= ~((test.isNull(row) ? 1 : passes[row] ^ 1) << variable);
      }
    }
  }

  private void take(KeyRows key, Batch rows, int row, Step step) {
    int slot = slots[row];
    lastCause = rows.cause(row);
    if (columns.order >= 0) {
      LongVector order = rows.longs(columns.order);
      long time = order.values[row] * millisPerUnit;
      if (order.isNull(row) || (time < key.newest && time + toleranceMillis < key.newest)) {
        step.problems().late(lastCause);
        return;
      }
      key.newest = Math.max(key.newest, time);
      key.clock.advance(time, step.clock());
    }
    if (key.isEmpty() && !search.mayBegin(fits[row])) {
      key.pass();
    } else {
      key.add(rows, row, fits[row]);
      search.advance(key, slot, Long.MIN_VALUE, lastCause);
      FrameLimit.check(key.end - key.first, maxFrameRows);
    }
  }

  private KeyRows touch(int slot) {
    KeyRows key = state.get(slot);
    if (!key.isTouched) {
      key.isTouched = true;
      touched.add(slot);
    }
    return key;
  }

  private void noteChanges() {
    for (int i = 0; i < touched.size(); i++) {
      state.get(touched.getInt(i)).isTouched = false;
      state.changed(touched.getInt(i));
    }
    touched.clear();
  }

  private void takeMark(ClockMarks mark) {
    KeyRows key = touch(mark.slot());
    lastCause = mark.cause();
    search.advance(key, mark.slot(), mark.passed(), lastCause);
    mark.moveClock(key.clock);
  }

  private void expire(int slot, long wallClock) {
    KeyRows key = state.get(slot);
    while (key.deadline() <= wallClock) {
      search.advance(key, slot, key.expiry(), 0);
    }
    state.changed(slot);
  }

  @Override
  public void allowFor(Outage outage) {
    KeyClock.holdAll(state, key -> key.clock, outage, layout.idleTimeoutMillis());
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
}
