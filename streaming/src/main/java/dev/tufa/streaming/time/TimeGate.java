package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.SeenKeys;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Stands before live, time-ordered operators, so that they see each key's rightly dated rows in
 * order. What happens to a key depends on that key's rows and their arrivals alone.
 *
 * <p>A {@link DateCheck} keeps out wrong dates. A row that it admits waits until its key has one
 * that is later by the lateness, or by the key's {@link Disorder}, or until the key is idle. Rows
 * leave by time and then by arrival, caused by the row that freed them. A row with no time passes
 * at once, and the end of the input frees everything.
 */
public final class TimeGate implements Operator {
  /** The longest wait that a key learns from one row. */
  public static final long SHORT_WAIT_MILLIS = 60_000;

  /** The longest that it learns at all. */
  static final long MAX_WAIT_MILLIS = 600_000;

  /** No real gap is as long: it is a clock that was reset to 1970 or 2000, or that overflowed. */
  public static final long ERA_MILLIS = 15 * 365 * 86_400_000L;

  private static final int FEW_ROWS_A_KEY = 4;

  /** Hears of what the rows that leave do not show while others wait. */
  public interface Listener {
    /** The first date after this one at which it wants to hear that a key's rows have left. */
    long nextStop(long passed);

    /**
     * Also called when a key begins or ceases to have rows waiting.
     *
     * @param passed the date up to which the key's rows have left
     * @param arrival that of the key's last row; {@link Step#NO_CLOCK} while rows wait, because the
     *     key is then not idle
     */
    void moved(int cause, int slot, long newest, long passed, long arrival);
  }

  final Turns turns = new Turns();

  private final int timeColumn;
  private final long millisPerUnit;
  private final long latenessMillis;
  private final boolean isKeyless;
  private final GateKey.Shared shared;
  private final KeyedState<GateKey> state;
  private final GateOutput output;
  private final DateCheck dates;
  private final Waits waits;
  private final OrderedRuns ordered;
  private final SteadyKeys steady = new SteadyKeys();
  private final IntArrayList touched = new IntArrayList();
  private final Listeners listeners = new Listeners();
  private final WaitingKeys waitingKeys;
  private final SeenKeys seen;
  private final Map<KeyedState<?>, IntUnaryOperator> followerSlots = new HashMap<>();
  private int[] slots = {};
  private int followerCount;
  private boolean listsStrays = true;
  private int maxFrameRows = DEFAULT_MAX_FRAME_ROWS;

  // The step and the row at hand.
  private RowProblems problems = RowProblems.STRICT;
  private long clock;
  private int slot;
  private int cause;

  /** Unless it {@code holdsSuspects}, a doubtful row leaves at once, and only its date waits. */
  public TimeGate(
      Schema input, List<Integer> keys, int timeColumn, Timing timing, boolean holdsSuspects) {
    this.timeColumn = timeColumn;
    millisPerUnit = KeyClock.millisPerUnit(input.type(timeColumn));
    latenessMillis = timing.boundedLateness();
    isKeyless = keys.isEmpty();
    shared = new GateKey.Shared(new RowPool(input), timing);
    state = new KeyedState<>(input, keys, () -> new GateKey(shared));
    state.allowColdKeys(this::sweep);
    output = new GateOutput(input, shared.pool);
    waitingKeys = new WaitingKeys(shared.pool, output, listeners);
    waits = new Waits(state, shared.pool, output, listeners, timing);
    ordered = new OrderedRuns(state, timeColumn, millisPerUnit);
    seen = new SeenKeys(state);
    dates = new DateCheck(new Verdicts(), shared.pool, timing, holdsSuspects);
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  /**
   * Gives, for each slot of the gate, that of the same key in a state that is still empty.
   *
   * @param gateKeys for each key of that state, its place among the gate's keys
   */
  public IntUnaryOperator slotsIn(KeyedState<?> other, List<Integer> gateKeys) {
    return followerSlots.computeIfAbsent(
        other,
        first ->
            gateKeys.equals(IntStream.range(0, state.keyColumns().size()).boxed().toList())
                    && other.shareKeysWith(state, seen)
                ? IntUnaryOperator.identity()
                : own -> other.slotOf(gateKeys.stream().map(state.key(own)::get).toList()));
  }

  int addFollower() {
    return followerCount++;
  }

  /** Spares the moving of the output's columns that nobody reads. */
  public void moveOnly(IntPredicate isRead) {
    output.isRead = isRead;
  }

  /** For a gate beside another, which sees the same rows. */
  public void listNoStrays() {
    listsStrays = false;
  }

  /** For operators that forget a live key once it has long been idle. */
  public void forgetIdleKeys() {
    shared.forgetsIdleKeys = true;
  }

  /**
   * For operators that lose nothing by hearing late of a real gap: the rows after a long one are
   * held until their dates span some time, even where the wall clock says nothing against them.
   */
  public void holdLeaps(long longerThanMillis, long untilSpanMillis) {
    dates.holdLeaps(longerThanMillis, untilSpanMillis);
  }

  @Override
  public Batch process(Batch rows, Step step) {
    problems = step.problems();
    clock = step.clock();
    turns.all.clear();
    seen.clear();
    sweep();
    state.fetch(rows); // Now, because a key's rows take the places in the pool that come next.
    if (step.kind() == Step.Kind.ROWS && rows.size() > 0 && takeInOrder(rows)) {
      return rows;
    }
    output.begin(rows);
    boolean keepsInput = rows.size() > 0 && takeAll(rows);
    cause = rows.size() == 0 ? 0 : rows.cause(rows.size() - 1);
    if (step.kind() == Step.Kind.ROWS) {
      turns.loosen(rows, slots, state.slotLimit());
    } else if (step.kind() == Step.Kind.TICK) {
      wake(state.due(clock));
    } else if (step.kind() == Step.Kind.END) {
      IntList all = state.slots();
      all.sort(state::compareKeys);
      for (int i = 0; i < all.size(); i++) {
        slot = all.getInt(i);
        dates.admitSuspects(state.get(slot));
      }
      waits.releaseAll(all, cause);
    }
    Batch result = output.finish(keepsInput);
    if (result == rows && rows.size() > 0 && !seen.isSet()) {
      seen.set(rows, slots);
    }
    return result;
  }

  /** Takes a batch in which all rows are in order and none waits, and says whether it is one. */
  private boolean takeInOrder(Batch rows) {
    if (isKeyless) {
      return ordered.takeKeyless(rows, clock);
    }
    boolean isGrouped = seen.runsAreWanted() || Findings.areShared(rows);
    if (latenessMillis > 0 || !(isGrouped || ordered.isBrief(rows)) || !ordered.ascends(rows)) {
      return false;
    }
    if (isGrouped) {
      KeyRuns runs = state.group(rows);
      seen.set(rows, runs);
      return ordered.take(rows, runs, clock);
    }
    findSlots(rows);
    seen.set(rows, slots);
    return ordered.take(rows, slots, clock);
  }

  private void findSlots(Batch rows) {
    slots = IntArrays.grow(slots, rows.size(), 0);
    state.slotsOf(rows, slots);
  }

  /** Says whether any of the rows' keys still holds rows. */
  private boolean takeAll(Batch rows) {
    int size = rows.size();
    findSlots(rows);
    steady.begin(state.slotLimit());
    if (state.keyCount() > size / FEW_ROWS_A_KEY) {
      // In a loop of its own, many keys are fetched from memory at once.
      for (int row = 0; row < size; row++) {
        beginWatching(slots[row]);
      }
    }
    LongVector times = rows.longs(timeColumn);
    for (int row = 0; row < size; ) {
      int end = steady.count(slots, times, millisPerUnit, row, size);
      if (end > row) {
        output.pass(row, end);
      } else {
        end = waitingKeys.take(rows, slots, times, millisPerUnit, row);
      }
      if (end == row && !beginWatching(slots[row])) {
        take(rows, times, end++);
      }
      row = end;
    }
    boolean holdsRows = false;
    for (int i = 0; i < touched.size(); i++) {
      int each = touched.getInt(i);
      GateKey key = state.get(each);
      key.touched = false;
      settle(each, key);
      holdsRows |= key.holdsRows();
      state.changed(each);
    }
    touched.clear();
    return holdsRows;
  }

  private void settle(int keySlot, GateKey key) {
    steady.settle(keySlot, key, clock);
    if (key.waiting != null) {
      waitingKeys.settle(keySlot, key, clock);
      FrameLimit.check(key.waiting.size(), maxFrameRows);
    }
  }

  /** Says whether a key is new to this batch and steady, in which case it is now watched. */
  private boolean beginWatching(int keySlot) {
    GateKey key = state.get(keySlot);
    if (key.touched) {
      return false;
    }
    key.touched = true;
    touched.add(keySlot);
    if (key.isSteady()) {
      steady.watch(keySlot, key.clock.newest());
    }
    return key.isSteady();
  }

  private void take(Batch rows, LongVector times, int row) {
    slot = slots[row];
    cause = rows.cause(row);
    GateKey key = state.get(slot);
    settle(slot, key);
    long time = times.values[row] * millisPerUnit;
    int place = output.placeOf(row);
    if (times.isNull(row)) {
      output.add(place, cause);
    } else if (clock == Step.NO_CLOCK
        || (key.doubts == null && dates.isClose(time, key.clock.newest()))) {
      key.rows++;
      waits.admit(key, slot, time, place, cause, clock);
    } else {
      dates.take(key, time, place, clock);
    }
    if (key.isSteady()) {
      steady.watch(slot, key.clock.newest());
    } else if (WaitingKeys.canWatch(key, latenessMillis)) {
      waitingKeys.watch(slot, state.slotLimit(), key, latenessMillis);
    }
  }

  /** Frees the rows of the keys that are idle, and forgets those that have long been. */
  private void wake(IntList due) {
    IntList idle = new IntArrayList();
    for (int each : due.toIntArray()) {
      if (state.get(each).isWaiting()) {
        idle.add(each);
      } else {
        state.remove(each);
      }
    }
    waits.releaseIdle(idle, cause);
  }

  private void sweep() {
    shared.pool.sweep(
        state.keyCount(),
        state.memoryBytes(),
        (move, old) -> state.slots().forEach(each -> state.get(each).movePlaces(move, old)));
  }

  @Override
  public void allowFor(Outage outage) {
    KeyClock.holdAll(state, key -> key.clock, outage, shared.timing.idleTimeoutMillis());
  }

  @Override
  public void limitFrameRows(int maxRows) {
    maxFrameRows = maxRows;
  }

  @Override
  public KeyedState<?> state() {
    return state;
  }

  private final class Verdicts implements DateCheck.Gate {
    @Override
    public void admit(GateKey key, long time, int place) {
      waits.admit(key, slot, time, place, cause, clock);
    }

    @Override
    public void show(int place, boolean stays) {
      output.add(place, cause);
      if (!stays && followerCount > 0) {
        Checkpoint before = new Checkpoint(shared.pool);
        save(before);
        turns.restore(cause + 1, slot, before, 0);
      }
    }

    @Override
    public void stray(long time) {
      if (listsStrays) {
        problems.stray(cause, state.key(slot), time);
      }
    }

    @Override
    public void save(Checkpoint checkpoint) {
      turns.save(cause, slot, checkpoint);
    }

    @Override
    public void restore(@Nullable Checkpoint checkpoint, long time) {
      turns.restore(cause, slot, checkpoint, time);
    }
  }
}
