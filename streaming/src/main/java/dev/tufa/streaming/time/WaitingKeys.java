package dev.tufa.streaming.time;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.operator.Step;
import java.util.Arrays;

/**
 * Follows, through one batch, the keys that have rows waiting. It takes the rows that change
 * nothing about how long that is, as {@link TimeGate} would, with all that they need side by side.
 */
final class WaitingKeys {
  private static final int NEWEST = 0;

  /** Zero for a key that is not watched. */
  private static final int WAIT = 1;

  /** The newest date at which a listener wants to know, or at which the wait may get shorter. */
  private static final int STOP = 2;

  private static final int REVIEW = 3;
  private static final int HEAD = 4;
  private static final int TAIL = 5;
  private static final int GREATEST_BEHIND = 6;

  /** The rows taken in the high half, and those that left in the low. */
  private static final int COUNTS = 7;

  private static final int CELLS = 8;

  private final RowPool pool;
  private final GateOutput output;
  private final Listeners listeners;

  /** By slot. */
  private long[] cells = {};

  WaitingKeys(RowPool pool, GateOutput output, Listeners listeners) {
    this.pool = pool;
    this.output = output;
    this.listeners = listeners;
  }

  /** Whether just the rows within a key's wait are waiting, all in its queue's list. */
  static boolean canWatch(GateKey key, long latenessMillis) {
    long newest = key.clock.newest();
    return key.waiting != null
        && key.waiting.isListUpTo(newest)
        && key.isBeyondDoubt()
        && (key.disorder == null
            ? latenessMillis > 0
            : key.disorder.passed == newest - key.disorder.waitMillis);
  }

  void watch(int slot, int slotLimit, GateKey key, long latenessMillis) {
    if (cells.length < slotLimit * CELLS) {
      cells = Arrays.copyOf(cells, (slotLimit + slotLimit / 2) * CELLS);
    }
    RowQueue queue = requireNonNull(key.waiting);
    int at = slot * CELLS;
    cells[at + NEWEST] = key.clock.newest();
    cells[at + WAIT] = key.disorder == null ? latenessMillis : key.disorder.waitMillis;
    cells[at + REVIEW] = key.disorder == null ? Long.MAX_VALUE : key.disorder.reviewAt;
    cells[at + HEAD] = queue.head;
    cells[at + TAIL] = queue.tail;
    cells[at + GREATEST_BEHIND] = 0;
    cells[at + COUNTS] = 0;
    setStop(at);
  }

  private void setStop(int at) {
    long wait = cells[at + WAIT];
    long stop = Math.min(listeners.nextStop(cells[at + NEWEST] - wait), Long.MAX_VALUE - wait);
    cells[at + STOP] = Math.min(cells[at + REVIEW], stop + wait);
  }

  private boolean isWatched(int slot) {
    return slot * CELLS + WAIT < cells.length && cells[slot * CELLS + WAIT] != 0;
  }

  /** Returns the first row that it cannot take, or the size. */
  int take(Batch rows, int[] slots, LongVector times, long millisPerUnit, int from) {
    if (times.nulls != null && times.isNull(from)) {
      return from;
    }
    int to = times.nulls == null ? rows.size() : from + 1;
    if (!isWatched(slots[from])) {
      return from;
    }
    output.makeRoom();
    pool.links.reserve(output.placeOf(rows.size()));
    int row = from;
    while (row < to && isWatched(slots[row])) {
      int at = slots[row] * CELLS;
      long time = times.values[row] * millisPerUnit;
      if (time < cells[at + NEWEST]) {
        if (!takeEarlier(at, time, output.placeOf(row), rows.cause(row))) {
          break;
        }
        row++;
      } else if (time - cells[at + NEWEST] > DateCheck.LEAP_MILLIS || time >= cells[at + REVIEW]) {
        break;
      } else if (time >= cells[at + STOP]) {
        cells[at + STOP] = Long.MAX_VALUE;
        takeNewest(rows, slots, times.values, millisPerUnit, row, row + 1);
        listeners.tell(rows.cause(row), slots[row], time, time - cells[at + WAIT], Step.NO_CLOCK);
        setStop(at);
        row++;
      } else {
        row = takeNewest(rows, slots, times.values, millisPerUnit, row, to);
      }
    }
    return row;
  }

  /**
   * Returns the first row that does not follow closely on its key's newest, before its stop. The
   * loop calls nothing, so that its arrays stay in registers.
   */
  private int takeNewest(
      Batch rows, int[] slots, long[] values, long millisPerUnit, int from, int to) {
    long[] all = cells;
    long[] times = pool.links.times;
    int[] previous = pool.links.previous;
    int[] next = pool.links.next;
    int[] places = output.places;
    int[] causes = output.causes;
    int firstPlace = output.placeOf(0);
    int count = output.count;
    int row = from;
    for (; row < to; row++) {
      int at = slots[row] * CELLS;
      long time = values[row] * millisPerUnit;
      if (at >= all.length || time >= all[at + STOP]) {
        break;
      }
      long gap = time - all[at + NEWEST];
      if ((gap | (DateCheck.LEAP_MILLIS - gap) | (all[at + WAIT] - 1)) < 0) {
        break;
      }
      int place = firstPlace + row;
      int tail = (int) all[at + TAIL];
      times[place] = time;
      previous[place] = tail;
      next[tail] = place;
      all[at + TAIL] = place;
      all[at + NEWEST] = time;
      long passed = time - all[at + WAIT];
      int head = (int) all[at + HEAD];
      int before = count;
      while (times[head] <= passed) {
        places[count] = head;
        causes[count++] = rows.cause(row);
        head = next[head];
      }
      all[at + HEAD] = head;
      all[at + COUNTS] += (1L << 32) + (count - before);
    }
    output.count = count;
    return row;
  }

  private boolean takeEarlier(int at, long time, int place, int cause) {
    long[] all = cells;
    long behind = all[at + NEWEST] - time;
    if (behind > all[at + WAIT] || all[at + NEWEST] >= all[at + REVIEW]) {
      return false;
    }
    if (behind == all[at + WAIT]) {
      output.places[output.count] = place;
      output.causes[output.count++] = cause;
      all[at + COUNTS]++;
    } else {
      int head = (int) all[at + HEAD];
      int successor = pool.links.successor(head, (int) all[at + TAIL], time);
      if (successor == Links.NONE) {
        return false;
      }
      all[at + HEAD] = pool.links.insertBefore(head, successor, place, time);
    }
    all[at + COUNTS] += 1L << 32;
    all[at + GREATEST_BEHIND] = Math.max(all[at + GREATEST_BEHIND], behind);
    return true;
  }

  /** Tells a key of the rows that were taken, and stops watching it. */
  void settle(int slot, GateKey key, long clock) {
    if (!isWatched(slot)) {
      return;
    }
    int at = slot * CELLS;
    int taken = (int) (cells[at + COUNTS] >> 32);
    if (taken > 0) {
      RowQueue queue = requireNonNull(key.waiting);
      queue.head = (int) cells[at + HEAD];
      queue.tail = (int) cells[at + TAIL];
      queue.listed += taken - (int) cells[at + COUNTS];
      key.clock.advance(cells[at + NEWEST], clock);
      key.rows += taken;
      if (key.disorder != null) {
        key.disorder.seeWaitedFor(taken, cells[at + GREATEST_BEHIND]);
        key.disorder.passed = cells[at + NEWEST] - cells[at + WAIT];
      }
    }
    cells[at + WAIT] = 0;
  }
}
