package dev.tufa.storage.job;

import dev.tufa.storage.log.LogEntry;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.LongVector;

/** Adds {@code _offset} to a log's rows, in a buffer that it reuses, so the result is lent. */
public final class OffsetColumn {
  public static final Column COLUMN = new Column("_offset", DataType.BIGINT, false);

  private final LongVector offsets = new LongVector(new long[0]);

  public Batch addTo(LogEntry entry) {
    int size = entry.rows().size();
    offsets.reset(size);
    long[] values = offsets.values;
    for (int row = 0; row < size; row++) {
      values[row] = entry.offsetOf(row);
    }
    return entry.rows().plus(offsets);
  }
}
