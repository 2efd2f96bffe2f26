package dev.tufa.streaming.join;

import static dev.tufa.streaming.join.LongIndex.NONE;
import static dev.tufa.streaming.join.TimeQueue.NEVER;
import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.ColumnSubset;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A live join of two streams by time: ASOF, or within an interval. A left row waits until no right
 * row can come that it would match, and then leaves with all its matches. Right rows are kept for
 * as long as a left one may come that needs them.
 */
public final class StreamJoin extends StreamMerge {
  private static final int LEFT = 0;
  private static final int RIGHT = 1;

  /** Right rows kept beyond need, for the left row that first shows a disorder. At least 1. */
  private static final int SPARE_ROWS = 8;

  private final ColumnSubset leftColumns;
  private final ColumnSubset rightColumns;
  private final HashJoin.@Nullable Condition condition;
  private final Pairs candidates;
  private final Pairs matches;
  private final boolean isAsOf;
  private final boolean keepsLeft;
  private final boolean pairsAtOnce;

  /** From a left row's date to the first and the last that it matches. ASOF has only the last. */
  private final long low;

  private final long high;
  private final long waitMillis;
  private int[] passing = {};

  /** The shape has one band, of the right side's time, with a high edge. Its shifts are millis. */
  public StreamJoin(
      JoinShape shape,
      MergeInput left,
      MergeInput right,
      HashJoin.@Nullable Condition condition,
      JoinOrdering ordering) {
    super(
        List.of(left, right),
        shape.needed(true).schema(),
        shape.needed(false).schema(),
        ordering == JoinOrdering.ACROSS_KEYS);
    this.condition = condition;
    leftColumns = shape.needed(true);
    rightColumns = shape.needed(false);
    candidates = new Pairs(shape, false, shape.isTested());
    matches = new Pairs(shape, false, shape.isRead());
    keepsLeft = shape.kind().keepsLeft();
    JoinBand band = shape.bands().get(0);
    isAsOf = band.isAsOf();
    pairsAtOnce = ordering == JoinOrdering.NONE && !isAsOf && !keepsLeft;
    high = requireNonNull(band.high()).shift();
    low = isAsOf ? high : requireNonNull(band.low()).shift();
    waitMillis = WAIT_MILLIS + Math.max(0, high + right.latenessMillis() + right.delayMillis());
  }

  @Override
  int store(int input, Batch rows) {
    (input == LEFT ? waitingRows : keptRows)
        .add((input == LEFT ? leftColumns : rightColumns).narrow(rows));
    return (input == LEFT ? waitingRows : keptRows).size() - rows.size();
  }

  @Override
  void accept(MergeKey key, int input, long time, int place, boolean isLive) {
    boolean isLate;
    if (input == LEFT) {
      isLate = hasLostMatches(key, time);
      hold(key, time, place, isLive ? clock + waitMillis : NEVER);
      if (pairsAtOnce) {
        pairWithKept(key, time, place);
      }
    } else {
      isLate = time <= key.lastAnswered + high;
      key.kept.add(time, place);
      progress.rowsKept++;
      if (pairsAtOnce) {
        pairWithWaiting(key.waiting, time, place);
      }
      if (isLive && clock >= progress.heldUntil) {
        dropBefore(key, Math.min(time, clock) - leftDelayMillis(), SPARE_ROWS);
      }
    }
    if (isLate) {
      problems.late(cause);
    }
    key.forgetAt =
        isLive && !(isAsOf && !key.kept.isEmpty())
            ? clock + Math.max(0, -low) + leftDelayMillis()
            : NEVER;
  }

  /** How far behind the right side a silent left one is still expected. */
  private long leftDelayMillis() {
    return KEEP_MILLIS + inputs[LEFT].latenessMillis() + inputs[LEFT].delayMillis();
  }

  private boolean hasLostMatches(MergeKey key, long time) {
    return isAsOf
        ? key.lastDropped != Clocks.NONE && key.kept.firstTime() > time + high
        : time + low <= Math.max(key.lastDropped, progress.droppedThrough);
  }

  @Override
  void acceptUndated(int input, int place) {
    if (input == LEFT && keepsLeft) {
      answers.add(Clocks.NONE, place, NONE, cause);
    }
  }

  @Override
  long passed(Clocks clocks) {
    long newest = clocks.newest(RIGHT);
    return newest - clocks.slack(RIGHT, inputs[RIGHT]) - high - 1;
  }

  @Override
  void answer(MergeKey key, long time, int place) {
    if (!pairsAtOnce) {
      pairWithKept(key, time, place);
    }
    dropBefore(key, time - key.clocks.slack(LEFT, inputs[LEFT]), SPARE_ROWS);
  }

  private void pairWithWaiting(TimeQueue waiting, long time, int partner) {
    waiting.sort();
    for (int at = waiting.firstAbove(time - high - 1, waiting.head);
        at < waiting.tail && waiting.times[at] <= time - low;
        at++) {
      answers.add(waiting.times[at], waiting.places[at], partner, cause);
    }
  }

  private void pairWithKept(MergeKey key, long time, int place) {
    TimeQueue kept = key.kept;
    kept.sort();
    int from = kept.firstAbove(time + (isAsOf ? high : low - 1), kept.head + SPARE_ROWS + 1);
    int to = from;
    if (isAsOf) {
      from = Math.max(kept.head, to - 1);
    } else {
      while (to < kept.tail && kept.times[to] <= time + high) {
        to++;
      }
    }
    for (int at = from; at < to; at++) {
      answers.add(time, place, kept.places[at], cause);
    }
    if (keepsLeft && (from == to || condition != null)) {
      answers.add(time, place, NONE, cause);
    }
  }

  /** Drops the right rows that no left row needs which waits, or is dated from {@code time} on. */
  private void dropBefore(MergeKey key, long time, int spare) {
    TimeQueue kept = key.kept;
    long first = Math.min(time, key.waiting.firstTime());
    kept.sort();
    while (kept.size() > spare && kept.times[kept.head + spare] < first + low) {
      key.lastDropped = kept.times[kept.head++];
      progress.rowsKept--;
    }
  }

  @Override
  void dropPassed(MergeKey key) {
    long time = progress.clocks.newest(LEFT) - progress.clocks.slack(LEFT, inputs[LEFT]);
    dropBefore(key, time, isAsOf ? SPARE_ROWS : 0);
    if (key.kept.isEmpty() && key.waiting.isEmpty()) {
      progress.droppedThrough = Math.max(progress.droppedThrough, key.lastDropped);
      key.forgetAt = clock;
    }
  }

  @Override
  Batch result() {
    if (condition != null && answers.size > 0) {
      keepPassing(condition);
    }
    return join(matches);
  }

  private Batch join(Pairs pairs) {
    pairs.probing = answers.places;
    pairs.held = answers.partners;
    pairs.size = answers.size;
    Batch rows = pairs.join(leftColumns.widen(waitingRows.all()), keptRows.all());
    return new Batch(rows.columns(), answers.size, answers.causes);
  }

  /** In a left join each row's pairs end in one with NONE, which stays if no other does. */
  private void keepPassing(HashJoin.Condition test) {
    passing = IntArrays.grow(passing, answers.size, 0);
    int count = test.select(join(candidates), passing, problems);
    int size = 0;
    for (int pair = 0, next = 0; pair < answers.size; pair++) {
      boolean passes = next < count && passing[next] == pair;
      next += passes ? 1 : 0;
      if (answers.partners[pair] != NONE
          ? passes
          : size == 0 || answers.places[size - 1] != answers.places[pair]) {
        answers.move(pair, size++);
      }
    }
    answers.size = size;
  }
}
