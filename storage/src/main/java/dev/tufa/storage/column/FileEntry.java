package dev.tufa.storage.column;

import dev.tufa.streaming.batch.Batch;
import org.jspecify.annotations.Nullable;

/**
 * Rows with successive offsets that arrived at one reading of the log's clock. A tick has none.
 *
 * @param note kept for the log, and not looked into
 */
@SuppressWarnings("ArrayRecordComponent")
public record FileEntry(long firstOffset, long clock, Batch rows, byte @Nullable [] note) {
  public long endOffset() {
    return firstOffset + rows.size();
  }
}
