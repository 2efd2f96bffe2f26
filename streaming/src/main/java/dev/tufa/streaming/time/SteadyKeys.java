package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.LongVector;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * Follows, through one batch, the keys whose rows come in order and wait for nothing. All that such
 * a row changes is copied here, so that the loop over the rows stays in the processor's first
 * cache.
 */
final class SteadyKeys {
  /** Added to each date, so that a cell of zero is far from all of them. */
  private static final long BIAS = 1L << 62;

  /** By slot: the newest date, and the number of rows counted. */
  private long[] cells = {};

  void begin(int slotLimit) {
    cells = LongArrays.grow(cells, 2 * slotLimit);
  }

  void watch(int slot, long newest) {
    cells[2 * slot] = newest + BIAS;
  }

  /** Returns the first row that does not follow closely on a watched key's last, or {@code to}. */
  int count(int[] slots, LongVector times, long millisPerUnit, int from, int to) {
    long[] all = cells;
    long[] values = times.values;
    boolean[] nulls = times.nulls;
    int row = from;
    for (; row < to; row++) {
      int at = 2 * slots[row];
      long time = values[row] * millisPerUnit + BIAS;
      long gap = time - all[at];
      if ((gap | (DateCheck.LEAP_MILLIS - gap)) < 0 || (nulls != null && nulls[row])) {
        break;
      }
      all[at] = time;
      all[at + 1]++;
    }
    return row;
  }

  /** Tells a key of the rows that were counted, and stops watching it. */
  void settle(int slot, GateKey key, long clock) {
    int at = 2 * slot;
    if (cells[at + 1] > 0) {
      key.clock.advance(cells[at] - BIAS, clock);
      key.rows += cells[at + 1];
      cells[at + 1] = 0;
    }
    cells[at] = 0;
  }
}
