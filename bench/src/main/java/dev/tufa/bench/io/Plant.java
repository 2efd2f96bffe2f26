package dev.tufa.bench.io;

import dev.tufa.bench.harness.Scratch;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;

/** Tufa on a new data folder, with an empty stream and at most one connector. */
final class Plant implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(40);
  private static final long POLL_MILLIS = 2;

  private final Scratch data = Scratch.create();
  final Sql sql = Sql.inFolder(data.folder());

  Plant() throws IOException, SQLException {
    sql.run(Readings.STREAM);
  }

  /** Waits until the connector has stored or delivered this many rows. */
  void awaitRows(long count) throws SQLException, InterruptedException {
    awaitRows(count, POLL_MILLIS);
  }

  void awaitRows(long count, long pollMillis) throws SQLException, InterruptedException {
    long began = System.nanoTime();
    while (Long.parseLong(sql.text("SELECT row_count FROM sys.connectors")) < count) {
      if (System.nanoTime() - began > PATIENCE.toNanos()) {
        throw new IllegalStateException("Stuck: " + sql.text("SELECT * FROM sys.connectors"));
      }
      Thread.sleep(pollMillis);
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    try (data) {
      sql.close();
    }
  }
}
