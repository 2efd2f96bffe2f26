package dev.tufa.connectors.catalog;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.connectors.worker.Connector;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.streaming.batch.BatchBuilder;
import java.time.Instant;

/** One that has its thread. */
record Running(Clause clause, CatalogEntry entry, Connector connector, Worker worker)
    implements Listed {
  /** How long CREATE waits to be connected, so that what is sent right after it is not missed. */
  private static final long CONNECT_WAIT_MILLIS = 5_000;

  /** Starts the thread. */
  @CanIgnoreReturnValue
  Running start(boolean waitForIt) {
    worker.start(() -> connector.run(worker));
    if (waitForIt) {
      worker.awaitFirstAttempt(CONNECT_WAIT_MILLIS);
    }
    return this;
  }

  @Override
  public void describe(BatchBuilder rows) {
    describe(rows, worker.health());
  }

  void describe(BatchBuilder rows, Worker.Health health) {
    Instant failedAt = health.lastErrorTime();
    rows.addRow(
        clause.creation().name(),
        clause.kind(),
        clause.type(),
        clause.streamName(),
        worker.hide(connector.address()),
        health.status(),
        connector.lag(),
        connector.rowCount(),
        clause.store().rejectedCount(entry),
        health.lastError(),
        failedAt == null ? null : failedAt.toEpochMilli());
  }

  @Override
  public void close() {
    try {
      connector.finish(worker);
    } finally {
      worker.stop();
    }
  }
}
