package dev.tufa.streaming.time;

import static java.util.Objects.requireNonNull;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.operator.Step;
import it.unimi.dsi.fastutil.longs.LongArrays;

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
    cells = LongArrays.grow(cells, slotLimit * CELLS);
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
    int row = from;
    if (isWatched(slots[row])) {
      output.makeRoom();
      pool.links.reserve(output.placeOf(rows.size()));
    }
    for (; row < to && isWatched(slots[row]); row++) {
      int at = slots[row] * CELLS;
      long time = times.values[row] * millisPerUnit;
      boolean taken =
          time >= cells[at + NEWEST]
              ? takeNewest(at, time, output.placeOf(row), rows.cause(row))
              : takeEarlier(at, time, output.placeOf(row), rows.cause(row));
      if (!taken) {
        break;
      }
    }
    return row;
  }

  private boolean takeNewest(int at, long time, int place, int cause) {
    long[] all = cells;
    boolean stops = time >= all[at + STOP];
    if (time - all[at + NEWEST] > DateCheck.LEAP_MILLIS || (stops && time >= all[at + REVIEW])) {
      return false;
    }
    Links links = pool.links;
    int tail = (int) all[at + TAIL];
    links.times[place] = time;
    links.previous[place] = tail;
    links.next[tail] = place;
    all[at + TAIL] = place;
    all[at + NEWEST] = time;
    long passed = time - all[at + WAIT];
    int head = (int) all[at + HEAD];
    int count = output.count;
    for (; links.times[head] <= passed; head = links.next[head]) {
      output.places[count] = head;
      output.causes[count++] = cause;
    }
    all[at + HEAD] = head;
    all[at + COUNTS] += (1L << 32) + (count - output.count);
    output.count = count;
    if (stops) {
      listeners.tell(cause, at / CELLS, time, passed, Step.NO_CLOCK);
      setStop(at);
    }
    return true;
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
