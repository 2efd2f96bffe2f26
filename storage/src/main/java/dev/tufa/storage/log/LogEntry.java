package dev.tufa.storage.log;

import dev.tufa.streaming.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Rows that arrived at one reading of the clock. They never change. An entry with none is a tick.
 *
 * @param clock {@link Step#NO_CLOCK} on history
 */
public record LogEntry(long firstOffset, long clock, Batch rows, @Nullable Signal signal) {
  public long endOffset() {
    return firstOffset + rows.size();
  }
}
