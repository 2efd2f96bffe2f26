package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.objects.ObjectArrays;
import org.jspecify.annotations.Nullable;

/**
 * Follows, through one batch, the keys that have rows waiting. It takes the rows that change
 * nothing about how long that is, as {@link TimeGate} would, with all that they need side by side.
 */
final class WaitingKeys {
  private static final int NEWEST = 0;
  private static final int WAIT = 1;
  private static final int PASSED = 2;

  /** The date from which a row may make the wait shorter. */
  private static final int REVIEW = 3;

  /** The date up to which rows can pass before a listener wants to know. */
  private static final int STOP = 4;

  private static final int GREATEST_BEHIND = 5;
  private static final int ROWS = 6;
  private static final int CELLS = 8;

  private final GateOutput output;
  private final Listeners listeners;

  /** By slot. A key that is not watched has no queue. */
  private @Nullable RowQueue[] queues = {};

  private long[] cells = {};

  WaitingKeys(GateOutput output, Listeners listeners) {
    this.output = output;
    this.listeners = listeners;
  }

  /** The key's newest row must be among those that wait. */
  void watch(int slot, GateKey key, long latenessMillis) {
    queues = ObjectArrays.grow(queues, slot + 1);
    cells = LongArrays.grow(cells, queues.length * CELLS);
    Disorder disorder = key.disorder;
    long newest = key.clock.newest();
    int at = slot * CELLS;
    queues[slot] = key.waiting;
    cells[at + NEWEST] = newest;
    cells[at + WAIT] = disorder == null ? latenessMillis : disorder.waitMillis;
    cells[at + PASSED] = disorder == null ? newest - latenessMillis : disorder.passed;
    cells[at + REVIEW] = disorder == null ? Long.MAX_VALUE : disorder.reviewAt;
    cells[at + STOP] = listeners.nextStop(cells[at + PASSED]);
    cells[at + GREATEST_BEHIND] = 0;
    cells[at + ROWS] = 0;
  }

  /** Returns the first row that it cannot take, or the size. */
  int take(Batch rows, int[] slots, LongVector times, long millisPerUnit, int from) {
    if (slots[from] >= queues.length || queues[slots[from]] == null) {
      return from;
    }
    output.makeRoom();
    int[] places = output.places;
    int[] causes = output.causes;
    int count = output.count;
    int firstPlace = output.placeOf(0);
    @Nullable RowQueue[] watched = queues;
    long[] all = cells;
    long[] values = times.values;
    boolean[] nulls = times.nulls;
    int row = from;
    for (int size = rows.size(); row < size; row++) {
      int slot = slots[row];
      RowQueue queue = slot < watched.length ? watched[slot] : null;
      if (queue == null || (nulls != null && nulls[row])) {
        break;
      }
      int at = slot * CELLS;
      long time = values[row] * millisPerUnit;
      long behind = all[at + NEWEST] - time;
      long wait = all[at + WAIT];
      long newest = time + positivePart(behind);
      if (behind > wait || behind < -DateCheck.LEAP_MILLIS || newest >= all[at + REVIEW]) {
        break;
      }
      long passed = all[at + PASSED] + positivePart(newest - wait - all[at + PASSED]);
      all[at + NEWEST] = newest;
      all[at + PASSED] = passed;
      all[at + GREATEST_BEHIND] += positivePart(behind - all[at + GREATEST_BEHIND]);
      all[at + ROWS]++;
      queue.add(time, firstPlace + row);
      count = queue.release(passed, places, causes, count, rows.cause(row));
      if (passed >= all[at + STOP]) {
        listeners.tell(rows.cause(row), slot, newest, passed, Step.NO_CLOCK);
        all[at + STOP] = listeners.nextStop(passed);
      }
    }
    output.count = count;
    return row;
  }

  /** Has no branch, which disorder would make unpredictable. */
  private static long positivePart(long value) {
    return value & ~(value >> 63);
  }

  /** Tells a key of the rows that were taken, and stops watching it. */
  void settle(int slot, GateKey key, long clock) {
    if (slot >= queues.length || queues[slot] == null) {
      return;
    }
    queues[slot] = null;
    int at = slot * CELLS;
    if (cells[at + ROWS] > 0) {
      key.clock.advance(cells[at + NEWEST], clock);
      key.rows += cells[at + ROWS];
      if (key.disorder != null) {
        key.disorder.seeWaitedFor(cells[at + ROWS], cells[at + GREATEST_BEHIND]);
        key.disorder.passed = cells[at + PASSED];
      }
    }
  }
}
