package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.function.Supplier;

/** A gate's short ways with a batch in which every row is in order, and none waits. */
final class OrderedRuns {
  private final KeyedState<GateKey> state;
  private final int timeColumn;
  private final long millisPerUnit;

  /** By slot. All zero between batches. */
  private int[] counts = {};

  private int[] lastRows = {};

  OrderedRuns(KeyedState<GateKey> state, int timeColumn, long millisPerUnit) {
    this.state = state;
    this.timeColumn = timeColumn;
    this.millisPerUnit = millisPerUnit;
  }

  /** Whether the batch spans so little time that no key can leap within it. */
  boolean isBrief(Batch rows) {
    long[] times = rows.longs(timeColumn).values;
    return (times[rows.size() - 1] - times[0]) * millisPerUnit <= DateCheck.LEAP_MILLIS;
  }

  /** Takes ascending rows if they all just go on from their keys' newest, and says whether so. */
  boolean take(Batch rows, int[] slots, long clock) {
    int size = rows.size();
    counts = IntArrays.grow(counts, state.slotLimit());
    lastRows = IntArrays.grow(lastRows, Math.min(size, state.slotLimit()), 0);
    int[] tally = counts;
    for (int row = 0; row < size; row++) {
      tally[slots[row]]++;
    }
    // Each key's last row is soon met from the end. Its count turns negative to show that.
    long[] times = rows.longs(timeColumn).values;
    boolean follows = true;
    int keys = 0;
    for (int row = size - 1, left = size; left > 0; row--) {
      int slot = slots[row];
      if (tally[slot] > 0) {
        left -= tally[slot];
        tally[slot] = -tally[slot];
        lastRows[keys++] = row;
        follows = follows && follows(slot, times[0], times[row]);
      }
    }
    for (int i = 0; i < keys; i++) {
      int slot = slots[lastRows[i]];
      if (follows) {
        advance(slot, times[lastRows[i]] * millisPerUnit, -tally[slot], clock);
      }
      tally[slot] = 0;
    }
    return follows;
  }

  /** Whether a key's rows between two stored times all go on from its newest. */
  private boolean follows(int slot, long first, long last) {
    GateKey key = state.get(slot);
    return key.isSteady()
        && first * millisPerUnit >= key.clock.newest()
        && last * millisPerUnit <= key.clock.newest() + DateCheck.LEAP_MILLIS;
  }

  boolean ascends(Batch rows) {
    Supplier<Boolean> check = () -> rows.longs(timeColumn).ascends(rows.size());
    Boolean known = Findings.about(rows, timeColumn, "ascends", check);
    return known != null ? known : check.get();
  }

  /**
   * Takes the rows of a gate with no keys if each just goes on from the last, and says whether so.
   */
  boolean takeKeyless(Batch rows, long clock) {
    int slot = state.slotOf(rows, 0);
    GateKey key = state.get(slot);
    LongVector times = rows.longs(timeColumn);
    if (!key.isSteady() || times.nulls != null || millisPerUnit != 1) {
      return false;
    }
    long[] values = times.values;
    long newest = key.clock.newest();
    long signs = 0;
    for (int row = 0, size = rows.size(); row < size; row++) {
      long gap = values[row] - newest;
      signs |= gap | (DateCheck.LEAP_MILLIS - gap);
      newest = values[row];
    }
    if (signs >= 0) {
      advance(slot, newest, rows.size(), clock);
    }
    return signs >= 0;
  }

  private void advance(int slot, long newest, int rows, long clock) {
    GateKey key = state.get(slot);
    key.clock.advance(newest, clock);
    key.rows += rows;
    if (key.keepsSizeAndDeadline()) {
      state.changedInPlace(slot);
    } else {
      state.changed(slot);
    }
  }

  /** The same for ascending rows that are sorted by key, by each key's first and last row. */
  boolean take(Batch rows, KeyRuns runs, long clock) {
    long[] times = rows.longs(timeColumn).values;
    for (int run = 0; run < runs.count(); run++) {
      if (!follows(runs.slot(run), times[runs.firstRow(run)], times[runs.lastRow(run)])) {
        return false;
      }
    }
    for (int run = 0; run < runs.count(); run++) {
      long last = times[runs.lastRow(run)] * millisPerUnit;
      advance(runs.slot(run), last, runs.end(run) - runs.start(run), clock);
    }
    return true;
  }
}
