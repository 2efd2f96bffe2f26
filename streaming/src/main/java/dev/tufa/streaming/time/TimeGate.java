package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows back so that live, time-ordered operators see each key's rows in a better order.
 *
 * <p>With a lateness, a row waits until its key has a row that much later, or is idle; rows leave
 * by time and then by arrival, caused by the row that freed them. A suspect row, one dated well
 * ahead of both the wall clock and its key, waits for the key's next row, and is dropped as stray
 * if that goes back. A row with no time passes at once, and the end of the input frees everything.
 */
public final class TimeGate implements Operator {
  /** Hears, under a lateness, of what the rows that leave do not show. */
  public interface Listener {
    /** Whether it wants to hear that the date of a key's newest row has moved so. */
    boolean minds(long oldNewest, long newest);

    /**
     * Also called when a key begins or ceases to have rows waiting.
     *
     * @param arrival that of the key's last row; {@link Step#NO_CLOCK} while rows wait, because the
     *     key is then not idle
     */
    void moved(int cause, List<@Nullable Object> key, long newest, long arrival);
  }

  private static final long SUSPECT_AHEAD_MILLIS = 600_000;

  private final int timeColumn;
  private final long millisPerUnit;
  private final long latenessMillis;
  private final boolean holdsSuspects;
  private final WaitingRows.Shared shared;
  private final KeyedState<WaitingRows> state;
  private final GateOutput output;
  private final IntArrayList touched = new IntArrayList();
  private final List<Listener> listeners = new ArrayList<>();
  private int[] slots = {};
  private long stepCount;
  private int maxFrameRows = DEFAULT_MAX_FRAME_ROWS;

  /** Unless {@code holdsSuspects}, a suspect leaves at once and only its date waits. */
  public TimeGate(
      Schema input,
      List<Integer> keys,
      int timeColumn,
      long latenessMillis,
      long idleTimeoutMillis,
      boolean holdsSuspects) {
    this.timeColumn = timeColumn;
    this.millisPerUnit = KeyClock.millisPerUnit(input.type(timeColumn));
    this.latenessMillis = latenessMillis;
    this.holdsSuspects = holdsSuspects;
    shared = new WaitingRows.Shared(input, idleTimeoutMillis);
    state = new KeyedState<>(input, keys, () -> new WaitingRows(shared));
    output = new GateOutput(input, shared.pool);
  }

  public long latenessMillis() {
    return latenessMillis;
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    if (latenessMillis == 0 && shared.suspectCount == 0 && !mayBeSuspect(rows, step.clock())) {
      return rows;
    }
    output.begin(rows);
    stepCount++;
    slots = IntArrays.grow(slots, rows.size(), 0);
    state.slotsOf(rows, slots);
    LongVector times = rows.longs(timeColumn);
    for (int row = 0; row < rows.size(); row++) {
      WaitingRows key = touch(slots[row]);
      if (times.isNull(row)) {
        output.pass(row);
      } else {
        take(key, rows, row, times.values[row] * millisPerUnit, step);
      }
    }
    for (int i = 0; i < touched.size(); i++) {
      state.changed(touched.getInt(i));
    }
    touched.clear();
    int lastCause = rows.size() == 0 ? 0 : rows.cause(rows.size() - 1);
    if (step.kind() == Step.Kind.TICK) {
      IntList idle = state.due(step.clock());
      releaseAll(idle, false, lastCause);
      listeners.forEach(
          listener -> idle.intStream().forEach(slot -> tell(listener, slot, lastCause)));
    } else if (step.kind() == Step.Kind.END) {
      IntList all = state.slots();
      all.sort(state::compareKeys);
      releaseAll(all, true, lastCause);
    }
    return output.finish();
  }

  /**
   * A row dated at or before its arrival is no suspect, and need not be remembered either: a later
   * row that is well ahead of the wall clock is well ahead of it too.
   */
  private boolean mayBeSuspect(Batch rows, long clock) {
    if (clock == Step.NO_CLOCK) {
      return false;
    }
    long[] times = rows.longs(timeColumn).values;
    long now = Math.floorDiv(clock, millisPerUnit);
    for (int row = 0, size = rows.size(); row < size; row++) {
      if (times[row] > now) {
        return true;
      }
    }
    return false;
  }

  private WaitingRows touch(int slot) {
    WaitingRows key = state.get(slot);
    if (key.touchedIn != stepCount) {
      key.touchedIn = stepCount;
      touched.add(slot);
    }
    return key;
  }

  private void take(WaitingRows key, Batch rows, int row, long time, Step step) {
    int cause = rows.cause(row);
    long oldNewest = key.clock.newest();
    boolean wasEmpty = key.size() == 0;
    WaitingRows.Suspect suspect = key.takeSuspect();
    if (suspect != null) {
      if (confirms(key, suspect.time(), time, step.clock())) {
        key.clock.advance(suspect.time(), step.clock());
        admit(key, suspect);
      } else {
        step.problems().stray(cause, state.key(slots[row]), suspect.time());
      }
    }
    boolean passes = !holdsSuspects;
    if (isSuspect(key, time, step.clock())) {
      key.holdSuspect(new WaitingRows.Suspect(time, rows.copy(row, row + 1)));
    } else {
      key.clock.advance(time, step.clock());
      passes = latenessMillis == 0;
      if (!passes) {
        key.heap().add(time, output.keep(row));
      }
    }
    if (key.size() > 0) {
      RowHeap heap = key.heap();
      while (heap.size() > 0 && heap.earliest() <= key.clock.newest() - latenessMillis) {
        output.release(heap, cause);
      }
      FrameLimit.check(key.size(), maxFrameRows);
    }
    if (passes) {
      output.pass(row);
    }
    for (int i = 0; i < listeners.size() && key.clock.newest() != Long.MIN_VALUE; i++) {
      if (wasEmpty || key.size() == 0 || listeners.get(i).minds(oldNewest, key.clock.newest())) {
        tell(listeners.get(i), slots[row], cause);
      }
    }
  }

  private void admit(WaitingRows key, WaitingRows.Suspect suspect) {
    if (holdsSuspects) {
      key.heap().add(suspect.time(), shared.pool.add(suspect.row()));
    }
  }

  private void tell(Listener listener, int slot, int cause) {
    WaitingRows key = state.get(slot);
    long arrival = key.size() == 0 ? key.clock.arrival() : Step.NO_CLOCK;
    listener.moved(cause, state.key(slot), key.clock.newest(), arrival);
  }

  private boolean isSuspect(WaitingRows key, long time, long clock) {
    return clock != Step.NO_CLOCK
        && time > Math.max(clock, key.clock.newest()) + SUSPECT_AHEAD_MILLIS;
  }

  /** A next row that is a little earlier, but just as far ahead, is jitter and no way back. */
  private boolean confirms(WaitingRows key, long suspectTime, long time, long clock) {
    return time >= suspectTime
        || (time >= suspectTime - SUSPECT_AHEAD_MILLIS && isSuspect(key, time, clock));
  }

  /** Frees all rows of some keys, by time and then in the order that the keys are given. */
  private void releaseAll(IntList keySlots, boolean withSuspects, int cause) {
    IntFunction<RowHeap> heaps = i -> state.get(keySlots.getInt(i)).heap();
    PriorityQueue<Integer> next =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(i -> heaps.apply(i).earliest())
                .thenComparing(i -> i));
    for (int i = 0; i < keySlots.size(); i++) {
      WaitingRows key = state.get(keySlots.getInt(i));
      WaitingRows.Suspect suspect = withSuspects ? key.takeSuspect() : null;
      if (suspect != null) {
        admit(key, suspect);
      }
      if (key.size() > 0) {
        next.add(i);
      }
    }
    while (!next.isEmpty()) {
      int i = next.remove();
      output.release(heaps.apply(i), cause);
      if (heaps.apply(i).size() > 0) {
        next.add(i);
      }
    }
    for (int slot : keySlots.toIntArray()) {
      state.get(slot).freeHeap();
      state.changed(slot);
    }
  }

  @Override
  public void allowFor(Outage outage) {
    KeyClock.holdAll(state, key -> key.clock, outage, shared.idleTimeoutMillis);
  }

  @Override
  public void limitFrameRows(int maxRows) {
    maxFrameRows = maxRows;
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }
}
