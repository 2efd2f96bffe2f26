package dev.tufa.proactive.controller;

import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogPosition;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stream that tells how many units were advised at a node and how many obeyed. A decision uses
 * the rows that had arrived when its readings did, which the logs' clocks record for a replay.
 */
public record Feedback(
    StreamLog log, Layout layout, int nodeColumn, int advisedColumn, int obeyedColumn) {
  public Feedback {
    log.appendAtFreshClocks();
  }

  void readInto(ControllerState state, Set<Object> nodes, long clock) {
    LogReader reader = log.read(layout, LogPosition.before(state.feedbackOffset).max(log.start()));
    for (LogEntry entry = reader.poll();
        entry != null && entry.clock() <= clock;
        entry = reader.poll()) {
      Batch rows = entry.rows();
      for (int row = 0; row < rows.size(); row++) {
        Object node = rows.column(nodeColumn).get(row);
        double advised = count(rows.column(advisedColumn).get(row));
        double obeyed = count(rows.column(obeyedColumn).get(row));
        if (node != null
            && nodes.contains(node)
            && obeyed >= 0
            && obeyed <= advised
            && advised <= Long.MAX_VALUE) {
          state.addFeedback(node, advised, obeyed);
        } else {
          state.badFeedbackCount++;
        }
      }
      state.feedbackOffset = entry.endOffset();
    }
  }

  private static double count(@Nullable Object value) {
    return value instanceof Number number ? number.doubleValue() : Double.NaN;
  }
}
