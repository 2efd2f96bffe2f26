package dev.tufa.streaming.time;

import static java.util.Objects.requireNonNull;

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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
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

  /** What the followers are to do in the current step, in order. */
  final List<Rewinder.Turn> turns = new ArrayList<>();

  private final int timeColumn;
  private final long millisPerUnit;
  private final long latenessMillis;
  private final boolean learnsWait;
  private final GateKey.Shared shared;
  private final KeyedState<GateKey> state;
  private final GateOutput output;
  private final DateCheck dates;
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
    latenessMillis = Math.min(timing.latenessMillis(), Long.MAX_VALUE / 4);
    learnsWait = timing.learnsWait();
    shared = new GateKey.Shared(new RowPool(input), timing);
    state = new KeyedState<>(input, keys, () -> new GateKey(shared));
    output = new GateOutput(input, shared.pool);
    waitingKeys = new WaitingKeys(output, listeners);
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
    turns.clear();
    seen.clear();
    shared.pool.sweep(
        state.keyCount(), move -> state.slots().forEach(each -> state.get(each).movePlaces(move)));
    KeyRuns runs = rows.size() > 0 && paysToGroup(rows) ? state.group(rows) : null;
    if (runs != null && step.kind() == Step.Kind.ROWS && takeRuns(rows, runs)) {
      seen.set(rows, runs);
      return rows;
    }
    output.begin(rows);
    boolean keepsInput = rows.size() > 0 && takeAll(rows);
    cause = rows.size() == 0 ? 0 : rows.cause(rows.size() - 1);
    if (step.kind() == Step.Kind.TICK) {
      wake(state.due(clock));
    } else if (step.kind() == Step.Kind.END) {
      IntList all = state.slots();
      all.sort(state::compareKeys);
      for (int i = 0; i < all.size(); i++) {
        slot = all.getInt(i);
        dates.admitSuspects(state.get(slot));
      }
      releaseAll(all);
    }
    Batch result = output.finish(keepsInput);
    if (result == rows && runs != null) {
      seen.set(rows, runs);
    } else if (result == rows && rows.size() > 0) {
      seen.set(rows, slots);
    }
    return result;
  }

  /**
   * Rows in order need only a look at each key's first and last, if they are sorted by key anyway.
   */
  private boolean paysToGroup(Batch rows) {
    return latenessMillis == 0
        && !state.keyColumns().isEmpty()
        && (seen.runsAreWanted() || Findings.areShared(rows))
        && ascends(rows);
  }

  private boolean ascends(Batch rows) {
    Supplier<Boolean> check = () -> rows.longs(timeColumn).ascends(rows.size());
    Boolean known = Findings.about(rows, timeColumn, "ascends", check);
    return known != null ? known : check.get();
  }

  /** Takes ascending rows if they all just go on from their keys' newest, and says whether so. */
  private boolean takeRuns(Batch rows, KeyRuns runs) {
    long[] times = rows.longs(timeColumn).values;
    for (int run = 0; run < runs.count(); run++) {
      GateKey key = state.get(runs.slot(run));
      long first = times[runs.firstRow(run)] * millisPerUnit;
      long last = times[runs.lastRow(run)] * millisPerUnit;
      if (!isSteady(key)
          || first < key.clock.newest()
          || last > key.clock.newest() + DateCheck.LEAP_MILLIS) {
        return false;
      }
    }
    for (int run = 0; run < runs.count(); run++) {
      GateKey key = state.get(runs.slot(run));
      key.clock.advance(times[runs.lastRow(run)] * millisPerUnit, clock);
      key.rows += runs.end(run) - runs.start(run);
      state.changed(runs.slot(run));
    }
    return true;
  }

  private boolean isSteady(GateKey key) {
    return latenessMillis == 0
        && key.disorder == null
        && key.waiting == null
        && !key.isNew()
        && key.isBeyondDoubt();
  }

  /** Says whether any of the rows' keys still holds rows. */
  private boolean takeAll(Batch rows) {
    int size = rows.size();
    slots = IntArrays.grow(slots, size, 0);
    state.slotsOf(rows, slots);
    steady.begin(state.slotLimit());
    LongVector times = rows.longs(timeColumn);
    for (int row = 0; row < size; ) {
      int end = steady.count(slots, times, millisPerUnit, row, size);
      if (end > row) {
        output.pass(row, end);
      } else {
        end = waitingKeys.take(rows, slots, times, millisPerUnit, row);
      }
      if (end == row) {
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

  private void take(Batch rows, LongVector times, int row) {
    slot = slots[row];
    cause = rows.cause(row);
    GateKey key = state.get(slot);
    if (!key.touched) {
      key.touched = true;
      touched.add(slot);
    }
    settle(slot, key);
    long time = times.values[row] * millisPerUnit;
    int place = output.placeOf(row);
    if (times.isNull(row)) {
      output.add(place, cause);
    } else if (clock == Step.NO_CLOCK
        || (key.doubts == null && dates.isClose(time, key.clock.newest()))) {
      key.rows++;
      admit(key, time, place);
    } else {
      dates.take(key, time, place, clock);
    }
    if (isSteady(key)) {
      steady.watch(slot, key.clock.newest());
    } else if (key.isWaiting() && key.isBeyondDoubt() && holdsNewest(key)) {
      waitingKeys.watch(slot, key, latenessMillis);
    }
  }

  private boolean holdsNewest(GateKey key) {
    return requireNonNull(key.waiting).latest() == key.clock.newest()
        && (key.disorder != null || latenessMillis > 0);
  }

  private void admit(GateKey key, long time, int place) {
    long oldNewest = key.clock.newest();
    key.clock.advance(time, clock);
    long newest = key.clock.newest();
    if (learnsWait && time < newest && key.disorder == null) {
      key.disorder = new Disorder(newest);
    }
    Disorder disorder = key.disorder;
    if (disorder != null) {
      long oldPassed = disorder.passed;
      disorder.see(time, newest);
      disorder.passed = Math.max(oldPassed, newest - disorder.waitMillis);
      key.disorder = disorder.isOver() ? null : disorder;
      queue(key, time, place, oldPassed, disorder.passed);
    } else if (latenessMillis > 0 || key.waiting != null) {
      long oldPassed = oldNewest == Long.MIN_VALUE ? oldNewest : oldNewest - latenessMillis;
      queue(key, time, place, oldPassed, newest - latenessMillis);
    } else {
      output.add(place, cause);
    }
  }

  /** Lets out the key's rows that are dated up to {@code passed}, and keeps the others. */
  private void queue(GateKey key, long time, int place, long oldPassed, long passed) {
    RowQueue waiting = key.waiting;
    if (waiting == null) {
      waiting = new RowQueue(shared.pool);
      key.waiting = waiting;
    }
    boolean wasEmpty = waiting.isEmpty();
    waiting.add(time, place);
    while (waiting.earliest() <= passed) {
      output.add(waiting.remove(), cause);
    }
    boolean isEmpty = waiting.isEmpty();
    if (isEmpty) {
      key.waiting = null;
    }
    if (wasEmpty != isEmpty || (!isEmpty && passed >= listeners.nextStop(oldPassed))) {
      tell(key, passed);
    }
  }

  private void tell(GateKey key, long passed) {
    long arrival = key.isWaiting() ? Step.NO_CLOCK : key.clock.arrival();
    listeners.tell(cause, slot, key.clock.newest(), passed, arrival);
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
    releaseAll(idle);
    for (int i = 0; i < idle.size(); i++) {
      slot = idle.getInt(i);
      GateKey key = state.get(slot);
      if (key.disorder != null) {
        key.disorder.passed = key.clock.newest();
      }
      tell(key, key.clock.newest() - latenessMillis);
    }
  }

  /** Frees all rows of some keys, by time and then in the order that the keys are given. */
  private void releaseAll(IntList keySlots) {
    IntFunction<RowQueue> queues = i -> requireNonNull(state.get(keySlots.getInt(i)).waiting);
    PriorityQueue<Integer> next =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(i -> queues.apply(i).earliest())
                .thenComparing(i -> i));
    for (int i = 0; i < keySlots.size(); i++) {
      if (state.get(keySlots.getInt(i)).isWaiting()) {
        next.add(i);
      }
    }
    while (!next.isEmpty()) {
      int i = next.remove();
      output.add(queues.apply(i).remove(), cause);
      if (!queues.apply(i).isEmpty()) {
        next.add(i);
      }
    }
    for (int each : keySlots.toIntArray()) {
      state.get(each).waiting = null;
      state.changed(each);
    }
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
      TimeGate.this.admit(key, time, place);
    }

    @Override
    public void show(int place, boolean stays) {
      output.add(place, cause);
      if (!stays && followerCount > 0) {
        Checkpoint before = new Checkpoint(shared.pool);
        save(before);
        turns.add(new Rewinder.Turn(cause + 1, slot, before, true, 0));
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
      turns.add(new Rewinder.Turn(cause, slot, checkpoint, false, 0));
    }

    @Override
    public void restore(@Nullable Checkpoint checkpoint, long time) {
      turns.add(new Rewinder.Turn(cause, slot, checkpoint, true, time));
    }
  }
}
