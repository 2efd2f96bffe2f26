package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.RowSelector;
import dev.tufa.streaming.operator.Step;
import dev.tufa.streaming.time.KeyClock;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The rows between two offsets, which arrived at one reading of the clock. They never change. An
 * entry that spans no offset is a tick.
 *
 * @param clock {@link Step#NO_CLOCK} on history
 * @param offsets by row, where some of the rows have been deleted
 */
@SuppressWarnings("ArrayRecordComponent")
public record LogEntry(
    long firstOffset,
    long endOffset,
    long clock,
    Batch rows,
    long @Nullable [] offsets,
    @Nullable Signal signal) {
  public LogEntry(long firstOffset, long clock, Batch rows, @Nullable Signal signal) {
    this(firstOffset, firstOffset + rows.size(), clock, rows, null, signal);
  }

  public long offsetOf(int row) {
    return offsets == null ? firstOffset + row : offsets[row];
  }

  /** The date of its first row, which has these columns; Long.MIN_VALUE if there is none. */
  public long firstTime(Layout layout) {
    int column = layout.timeColumn();
    return column >= 0 && rows.size() > 0 && rows.column(column).get(0) instanceof Long stored
        ? stored * KeyClock.millisPerUnit(layout.schema().type(column))
        : Long.MIN_VALUE;
  }

  public boolean isTick() {
    return firstOffset == endOffset;
  }

  LogEntry without(OffsetSet deleted) {
    if (!deleted.hasAny(firstOffset, endOffset)) {
      return this;
    }
    BitSet gone = new BitSet();
    int[] at = {0};
    deleted.forEach(
        firstOffset,
        endOffset,
        offset -> {
          while (at[0] < rows.size() && offsetOf(at[0]) < offset) {
            at[0]++;
          }
          if (at[0] < rows.size() && offsetOf(at[0]) == offset) {
            gone.set(at[0]);
          }
        });
    gone.flip(0, rows.size());
    int[] kept = gone.stream().toArray();
    return new LogEntry(
        firstOffset,
        endOffset,
        clock,
        new Batch(new RowSelector().select(rows, kept, kept.length).columns(), kept.length),
        Arrays.stream(kept).mapToLong(this::offsetOf).toArray(),
        signal);
  }
}
