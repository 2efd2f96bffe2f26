package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads along in a log while appends repeat its rows in their stored order, as a second load of a
 * file does. Such rows are known for repeats with no hash and no table. Not thread-safe.
 */
final class Rerun {
  private final StreamLog log;
  private final List<Integer> key;
  private @Nullable LogReader reader;
  private @Nullable LogEntry entry;
  private int nextRow;

  Rerun(StreamLog log, List<Integer> key) {
    this.log = log;
    this.key = key;
  }

  void startAt(long offset) {
    stop();
    reader = log.read(LogPosition.before(offset));
  }

  /** Whether these rows have the keys of the next stored ones. If not, it stops reading along. */
  boolean goesOnWith(Batch rows) {
    boolean follows = false;
    try {
      follows = reader != null && follows(reader, rows);
    } catch (TufaException e) {
      if (e.code() != ErrorCode.OFFSET_GONE) {
        throw e;
      }
    } finally {
      if (!follows) {
        stop();
      }
    }
    return follows;
  }

  private boolean follows(LogReader stored, Batch rows) {
    for (int row = 0; row < rows.size(); ) {
      while (entry == null || nextRow == entry.rows().size()) {
        entry = stored.poll();
        nextRow = 0;
        if (entry == null) {
          return false;
        }
      }
      if (entry.offsetOf(nextRow) < log.startOffset()) {
        return false;
      }
      int count = Math.min(rows.size() - row, entry.rows().size() - nextRow);
      for (int column : key) {
        if (!areSame(rows.column(column), row, entry.rows().column(column), nextRow, count)) {
          return false;
        }
      }
      row += count;
      nextRow += count;
    }
    return true;
  }

  /** It may say no of equal keys, such as 0 and -0, which are then found by their hashes. */
  private static boolean areSame(Vector sent, int from, Vector stored, int at, int count) {
    if (sent instanceof LongVector left
        && stored instanceof LongVector right
        && sent.nulls == null
        && stored.nulls == null) {
      return Arrays.equals(left.values, from, from + count, right.values, at, at + count);
    }
    for (int i = 0; i < count; i++) {
      if (!Objects.equals(sent.get(from + i), stored.get(at + i))) {
        return false;
      }
    }
    return true;
  }

  private void stop() {
    reader = null;
    entry = null;
  }
}
