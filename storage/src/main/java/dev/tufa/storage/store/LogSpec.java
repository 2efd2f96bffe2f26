package dev.tufa.storage.store;

import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log of a catalog entry.
 *
 * @param timeColumn -1 for none
 * @param inputs what a job makes this log from. Several are copied into a confluence for it.
 */
public record LogSpec(Schema schema, int timeColumn, List<StreamLog> inputs) {
  /** What a job makes this log from, or the first of that; null for a log that is appended to. */
  public @Nullable StreamLog source() {
    return inputs.isEmpty() ? null : inputs.get(0);
  }

  public static LogSpec stream(Schema schema, int timeColumn) {
    return new LogSpec(schema, timeColumn, List.of());
  }

  public static LogSpec derived(Schema schema, int timeColumn, StreamLog source) {
    return new LogSpec(schema, timeColumn, List.of(source));
  }
}
