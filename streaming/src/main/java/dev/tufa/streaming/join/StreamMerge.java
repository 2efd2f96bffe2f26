package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;
import static dev.tufa.streaming.join.TimeQueue.NEVER;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.operator.FrameLimit;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import dev.tufa.streaming.operator.Operator;
import dev.tufa.streaming.operator.Outage;
import dev.tufa.streaming.operator.Pipeline;
import dev.tufa.streaming.operator.RowProblems;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.RowPool;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Has the rows of live inputs wait for each other, so that the answer does not depend on which
 * arrives first. A key's rows leave in order of time, once the other inputs have passed them:
 *
 * <ul>
 *   <li>with a row of the same key; or
 *   <li>for a live row, by the wall clock, after a short wait; or
 *   <li>for an old row, with a row of any key, once no old rows have come for that long. A load may
 *       go key by key, so until then another key says nothing.
 * </ul>
 */
public abstract sealed class StreamMerge implements Operator permits StreamJoin, StreamUnion {
  /** How long a live row waits for an input that is silent. */
  public static final long WAIT_MILLIS = 1500;

  /** How long a live key, or a row of one that might be needed, outlasts the last use. */
  static final long KEEP_MILLIS = 600_000;

  /** With more rows than this, a load that is in order of time does not wait for its end. */
  private static final long CROWDED_ROWS = 1 << 19;

  private static final long FEW_ROWS_A_KEY = 4;
  private static final long ROWS_BETWEEN_RELIEFS = 1 << 18;

  final MergeInput[] inputs;
  final RowPool waitingRows;
  final RowPool keptRows;
  final Departures answers = new Departures();

  // The step and the row at hand.
  WholeInputs progress;
  RowProblems problems = RowProblems.STRICT;
  long clock;
  int cause;

  private final KeyedState<MergeKey> state;
  private final KeyedState<WholeInputs> whole;
  private final boolean ordersAcrossKeys;
  private final Batch nothing = new Batch(new Vector[0], 0);
  private final IntArrayList touched = new IntArrayList();
  private final int[][] slots;
  private final KeyRuns runs = new KeyRuns();
  private List<Batch> batches = List.of();
  private int maxFrameRows = DEFAULT_MAX_FRAME_ROWS;

  /** If it {@code ordersAcrossKeys}, no row leaves before the earlier ones of other keys. */
  StreamMerge(List<MergeInput> inputs, Schema waiting, Schema kept, boolean ordersAcrossKeys) {
    this.inputs = inputs.toArray(MergeInput[]::new);
    this.ordersAcrossKeys = ordersAcrossKeys;
    waitingRows = new RowPool(waiting);
    keptRows = new RowPool(kept);
    slots = new int[inputs.size()][0];
    Schema first = inputs.get(0).schema();
    Schema keys =
        new Schema(inputs.get(0).keys().stream().map(key -> widest(first.type(key))).toList());
    state =
        new KeyedState<>(
            keys,
            IntStream.range(0, keys.size()).boxed().toList(),
            () -> new MergeKey(inputs.size(), waitingRows, keptRows));
    whole = new KeyedState<>(Schema.of(), List.of(), () -> new WholeInputs(inputs.size()));
    progress = new WholeInputs(inputs.size());
  }

  /** The inputs' keys agree only in their stored form. */
  private static Column widest(DataType type) {
    return new Column(
        "key",
        type.isInteger()
            ? DataType.BIGINT
            : type.storage() == DataType.Storage.DOUBLE ? DataType.DOUBLE : type);
  }

  /** Returns its node. The node before that has a state too: what is known of all keys. */
  public int addTo(Pipeline pipeline, List<Integer> inputNodes) {
    Pipeline.Junction meeting =
        rows -> {
          batches = rows;
          return nothing;
        };
    Operator keeper =
        new Operator() {
          @Override
          public Batch process(Batch rows, Step step) {
            return rows;
          }

          @Override
          public KeyedState<?> state() {
            return whole;
          }
        };
    return pipeline.add(this, pipeline.add(keeper, pipeline.add(meeting, inputNodes)));
  }

  /** Puts an input's rows in their pool, and returns the place of the first. */
  abstract int store(int input, Batch rows);

  /** Takes a row that has a time. */
  abstract void accept(MergeKey key, int input, long time, int place, boolean isLive);

  abstract void acceptUndated(int input, int place);

  /** The date up to which rows need not wait, by these clocks. */
  abstract long passed(Clocks clocks);

  /** Adds the answers for a row that has waited. */
  abstract void answer(MergeKey key, long time, int place);

  /** Drops the kept rows that only inputs behind their clocks as wholes could need. */
  void dropPassed(MergeKey key) {}

  /** The rows for this step's answers. */
  abstract Batch result();

  @Override
  public final Batch process(Batch none, Step step) {
    problems = step.problems();
    clock = step.clock();
    int only = whole.slotOf(List.of());
    progress = whole.get(only);
    answers.size = 0;
    cause = 0;
    sweep();
    takeAll();
    if (step.kind() == Step.Kind.TICK) {
      int first = answers.size;
      wake();
      if (!whole.due(clock).isEmpty() && progress.deadline() <= clock) {
        progress.quietAt = NEVER;
        releaseAll(passed(progress.clocks));
        progress.oldRowsWait = !slotsWith(StreamMerge::hasOldRows).isEmpty();
      }
      answers.sortFrom(first);
    } else if (step.kind() == Step.Kind.END) {
      releaseAll(NEVER - 1);
    }
    settle(step.kind() == Step.Kind.TICK);
    whole.changed(only);
    return result();
  }

  /** By cause. Of rows with one cause, those of the later input come first. */
  private void takeAll() {
    int[] firstPlaces = new int[inputs.length];
    for (int input = 0; input < inputs.length; input++) {
      Batch rows = batches.get(input);
      if (rows.size() > 0) {
        firstPlaces[input] = store(input, rows);
        Vector[] key = inputs[input].keys().stream().map(rows::column).toArray(Vector[]::new);
        slots[input] = IntArrays.grow(slots[input], rows.size(), 0);
        state.slotsOf(new Batch(key, rows.size()), slots[input]);
      }
    }
    int[] next = new int[inputs.length];
    while (true) {
      int input = NONE;
      long first = Long.MAX_VALUE;
      long second = Long.MAX_VALUE;
      for (int each = 0; each < inputs.length; each++) {
        long turn = turnOf(each, next[each]);
        second = Math.min(second, Math.max(first, turn));
        input = turn < first ? each : input;
        first = Math.min(first, turn);
      }
      if (input == NONE) {
        return;
      }
      int end = second == Long.MAX_VALUE ? batches.get(input).size() : next[input] + 1;
      while (turnOf(input, end) < second) {
        end++;
      }
      take(input, next[input], end, firstPlaces[input]);
      next[input] = end;
    }
  }

  private long turnOf(int input, int row) {
    Batch rows = batches.get(input);
    return row < rows.size() ? (long) rows.cause(row) * inputs.length - input : Long.MAX_VALUE;
  }

  private void take(int input, int from, int to, int firstPlace) {
    Arrivals rows = new Arrivals(input, firstPlace);
    for (int start = from, end; start < to; start = end) {
      long untilRelief = ROWS_BETWEEN_RELIEFS - progress.rowsSeen % ROWS_BETWEEN_RELIEFS;
      end = (int) Math.min(to, start + untilRelief);
      rows.advanceWhole(start, end);
      if (end - start > FEW_ROWS_A_KEY * state.keyCount()) {
        rows.takeByKey(start, end);
      } else {
        rows.takeInTurn(start, end);
      }
      progress.rowsSeen += end - start;
      if (end - start == untilRelief) {
        cause = rows.batch.cause(end - 1);
        relieve();
      }
    }
  }

  /** One input's rows of this step. */
  private final class Arrivals {
    final Batch batch;
    private final int input;
    private final int firstPlace;
    private final LongVector times;
    private final long millisPerUnit;
    private final long lateness;

    Arrivals(int input, int firstPlace) {
      this.input = input;
      this.firstPlace = firstPlace;
      batch = batches.get(input);
      MergeInput source = inputs[input];
      times = batch.longs(source.timeColumn());
      millisPerUnit = KeyClock.millisPerUnit(source.schema().type(source.timeColumn()));
      lateness = source.latenessMillis();
    }

    void advanceWhole(int from, int to) {
      WholeInputs all = progress;
      for (int row = from; row < to; row++) {
        if (!times.isNull(row)) {
          long time = times.values[row] * millisPerUnit;
          boolean isOld = !isLive(time);
          all.hasGoneBack |= all.clocks.advance(input, time, lateness) && isOld;
          if (isOld || (all.oldRowsWait && all.quietAt == NEVER)) {
            all.quietAt = clock + WAIT_MILLIS;
          }
        }
      }
    }

    void takeInTurn(int from, int to) {
      for (int row = from; row < to; row++) {
        cause = batch.cause(row);
        take(touch(slots[input][row]), row);
      }
    }

    /** The same rows result, and each key's state is fetched from memory only once. */
    void takeByKey(int from, int to) {
      int[] own = from == 0 ? slots[input] : Arrays.copyOfRange(slots[input], from, to);
      runs.sortBySlot(own, state.slotLimit(), to - from);
      int[] order = runs.order();
      int first = answers.size;
      for (int run = 0; run < runs.count(); run++) {
        MergeKey key = touch(runs.slot(run));
        for (int at = runs.start(run), end = runs.end(run); at < end; at++) {
          int row = from + order[at];
          cause = batch.cause(row);
          answers.turn = order[at];
          take(key, row);
        }
      }
      answers.sortByTurn(first, to - from);
    }

    private void take(MergeKey key, int row) {
      if (times.isNull(row)) {
        acceptUndated(input, firstPlace + row);
        return;
      }
      long time = times.values[row] * millisPerUnit;
      // A live key's misdated row must not wait for ever.
      boolean isLive = isLive(time) || isLive(key.clocks.newest(input));
      key.clocks.advance(input, time, lateness);
      accept(key, input, time, firstPlace + row, isLive);
      if (!ordersAcrossKeys) {
        release(key, passed(key.clocks));
      }
    }
  }

  private boolean isLive(long time) {
    return clock != Step.NO_CLOCK && Math.abs(time - clock) <= KeyClock.LIVE_WITHIN_MILLIS;
  }

  private MergeKey touch(int slot) {
    MergeKey key = state.get(slot);
    if (!key.isTouched) {
      key.isTouched = true;
      touched.add(slot);
    }
    return key;
  }

  /** Has a row wait, at most until the clock reads {@code due}. */
  final void hold(MergeKey key, long time, int place, long due) {
    key.waiting.add(time, place, due);
    progress.rowsWaiting++;
    progress.oldRowsWait |= due == NEVER;
  }

  private void release(MergeKey key, long through) {
    TimeQueue waiting = key.waiting;
    while (waiting.firstTime() <= through) {
      releaseFirst(key);
    }
  }

  private void releaseFirst(MergeKey key) {
    key.waiting.sort();
    int at = key.waiting.head++;
    progress.rowsWaiting--;
    key.lastAnswered = key.waiting.times[at];
    answer(key, key.lastAnswered, key.waiting.places[at]);
  }

  /** A key's rows that have deadlines are left to those, unless the input has ended. */
  private void releaseAll(long through) {
    IntList passed =
        slotsWith(
            key ->
                key.waiting.firstTime() <= through
                    && (key.waiting.firstDue() == NEVER || clock == Step.NO_CLOCK));
    passed.sort(state::compareKeys);
    passed.forEach((int slot) -> release(touch(slot), through));
  }

  private IntList slotsWith(Predicate<MergeKey> test) {
    return IntArrayList.toList(
        state.slots().intStream().filter(slot -> test.test(state.get(slot))));
  }

  private static boolean hasOldRows(MergeKey key) {
    key.waiting.sort();
    return !key.waiting.isEmpty() && key.waiting.dues[key.waiting.tail - 1] == NEVER;
  }

  /** Keys that only one input has would otherwise hold their rows until a long load ends. */
  private void relieve() {
    if (progress.oldRowsWait
        && !progress.hasGoneBack
        && progress.rowsWaiting + progress.rowsKept > CROWDED_ROWS) {
      int first = answers.size;
      releaseAll(passed(progress.clocks));
      answers.sortFrom(first);
      state.slots().forEach((int slot) -> dropPassed(touch(slot)));
    }
  }

  private void wake() {
    for (int slot : state.due(clock).toIntArray()) {
      MergeKey key = touch(slot);
      key.heldUntil = progress.heldUntil;
      while (!key.waiting.isEmpty() && key.deadline() <= clock) {
        releaseFirst(key);
      }
    }
  }

  private void settle(boolean forgets) {
    for (int i = 0; i < touched.size(); i++) {
      int slot = touched.getInt(i);
      MergeKey key = state.get(slot);
      key.isTouched = false;
      if (forgets && key.waiting.isEmpty() && key.deadline() <= clock) {
        progress.rowsKept -= key.kept.size();
        state.remove(slot);
      } else {
        FrameLimit.check(key.waiting.size() + key.kept.size(), maxFrameRows);
        key.waiting.trim();
        key.kept.trim();
        state.changed(slot);
      }
    }
    touched.clear();
  }

  private void sweep() {
    waitingRows.sweep(
        state.keyCount(),
        progress.rowsWaiting,
        move -> state.slots().forEach((int slot) -> state.get(slot).waiting.movePlaces(move)));
    keptRows.sweep(
        state.keyCount(),
        progress.rowsKept,
        move -> state.slots().forEach((int slot) -> state.get(slot).kept.movePlaces(move)));
  }

  @Override
  public final void allowFor(Outage outage) {
    int only = whole.slotOf(List.of());
    WholeInputs all = whole.get(only);
    all.heldUntil = Math.max(all.heldUntil, outage.backlogBy(WAIT_MILLIS));
    whole.changed(only);
  }

  @Override
  public final void limitFrameRows(int maxRows) {
    maxFrameRows = maxRows;
  }

  @Override
  public final KeyedState<?> state() {
    return state;
  }
}
