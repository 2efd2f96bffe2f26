package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Pauses;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.log.Interruption;
import dev.tufa.streaming.batch.BatchBuilder;
import java.time.Instant;
import java.util.Locale;

/**
 * One that has no thread. It keeps its place in its stream.
 *
 * @param interruption of the stream that a source should be filling
 */
record Idle(Clause clause, String status, String cause, Instant time, Interruption interruption)
    implements Listed {
  private static final String PAUSED = "paused";

  /** Its options no longer work after a restart. */
  static Idle failed(Clause clause, String cause) {
    return of(clause, "failed", cause);
  }

  static Idle paused(Clause clause) {
    return of(
        clause,
        PAUSED,
        Pauses.cause(clause.kind().toUpperCase(Locale.ROOT), clause.creation().name()));
  }

  private static Idle of(Clause clause, String status, String cause) {
    Interruption interruption =
        clause.kind().equals("source") && clause.stream().object() instanceof StoredStream stream
            ? stream.relation().log().interrupt()
            : () -> {};
    return new Idle(clause, status, cause, Instant.now(), interruption);
  }

  @Override
  public Result.Updated alter(SqlReader reader) {
    if (!status.equals(PAUSED)) {
      return Listed.super.alter(reader);
    }
    reader.expect("RESUME");
    reader.end();
    clause.creation().catalog().resume(clause.creation().name());
    return Result.Updated.NOTHING;
  }

  @Override
  public Trial test() {
    return new Trial("not sent", cause);
  }

  @Override
  public void describe(BatchBuilder rows) {
    rows.addRow(
        clause.creation().name(),
        clause.kind(),
        clause.type(),
        clause.streamName(),
        null,
        status,
        null,
        0L,
        0L,
        cause,
        time.toEpochMilli());
  }

  @Override
  public void close() {
    interruption.close();
  }
}
