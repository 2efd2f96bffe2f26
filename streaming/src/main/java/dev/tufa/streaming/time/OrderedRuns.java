package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import java.util.function.Supplier;

/** A gate's short ways with a batch in which every row is in order, and none waits. */
record OrderedRuns(KeyedState<GateKey> state, int timeColumn, long millisPerUnit) {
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
    state.changed(slot);
  }

  /** The same for ascending rows that are sorted by key, by each key's first and last row. */
  boolean take(Batch rows, KeyRuns runs, long clock) {
    long[] times = rows.longs(timeColumn).values;
    for (int run = 0; run < runs.count(); run++) {
      GateKey key = state.get(runs.slot(run));
      long first = times[runs.firstRow(run)] * millisPerUnit;
      long last = times[runs.lastRow(run)] * millisPerUnit;
      if (!key.isSteady()
          || first < key.clock.newest()
          || last > key.clock.newest() + DateCheck.LEAP_MILLIS) {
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
