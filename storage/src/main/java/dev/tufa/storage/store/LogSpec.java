package dev.tufa.storage.store;

import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The log of a catalog entry.
 *
 * @param timeColumn -1 for none
 * @param source what a job makes this log from; null for a log that is appended to
 */
public record LogSpec(Schema schema, int timeColumn, @Nullable StreamLog source) {
  public static LogSpec stream(Schema schema, int timeColumn) {
    return new LogSpec(schema, timeColumn, null);
  }

  public static LogSpec derived(Schema schema, int timeColumn, StreamLog source) {
    return new LogSpec(schema, timeColumn, source);
  }
}
