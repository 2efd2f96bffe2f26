package dev.tufa.connectors.catalog;

import dev.tufa.adapter.catalog.Pauses;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.storage.log.Interruption;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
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
  public void resume() {
    if (!status.equals(PAUSED)) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY,
          "The %s has failed, so CREATE OR REPLACE it. %s".formatted(clause, cause));
    }
    clause.creation().catalog().resume(clause.creation().name());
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
