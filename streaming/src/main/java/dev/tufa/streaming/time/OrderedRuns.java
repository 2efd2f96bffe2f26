package dev.tufa.streaming.time;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Findings;
import dev.tufa.streaming.operator.KeyRuns;
import dev.tufa.streaming.operator.KeyedState;
import java.util.function.Supplier;

/**
 * A gate's way with a batch in order of time, whose rows are sorted by key in any case: it needs
 * only a look at each key's first and last row.
 */
record OrderedRuns(KeyedState<GateKey> state, int timeColumn, long millisPerUnit) {
  boolean ascends(Batch rows) {
    Supplier<Boolean> check = () -> rows.longs(timeColumn).ascends(rows.size());
    Boolean known = Findings.about(rows, timeColumn, "ascends", check);
    return known != null ? known : check.get();
  }

  /** Takes ascending rows if they all just go on from their keys' newest, and says whether so. */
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
      GateKey key = state.get(runs.slot(run));
      key.clock.advance(times[runs.lastRow(run)] * millisPerUnit, clock);
      key.rows += runs.end(run) - runs.start(run);
      state.changed(runs.slot(run));
    }
    return true;
  }
}
