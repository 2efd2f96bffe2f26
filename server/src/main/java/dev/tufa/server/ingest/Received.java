package dev.tufa.server.ingest;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code sys.received}: what became of all that was sent since the start. Thread-safe. */
public final class Received {
  private static final Schema COLUMNS =
      Schema.of(
          new Column("protocol", DataType.VARCHAR),
          new Column("outcome", DataType.VARCHAR),
          new Column("item_count", DataType.BIGINT),
          new Column("last_time", DataType.TIMESTAMP),
          new Column("last_error", DataType.VARCHAR));

  /** One row of the table. */
  public record Total(
      String protocol, String outcome, long count, long lastMillis, @Nullable String lastError) {}

  private final Map<List<String>, Total> totals = new LinkedHashMap<>();

  Received(Engine engine) {
    engine.addSystemTable("received", COLUMNS, this::rows);
  }

  void add(String protocol, Receipt receipt) {
    for (Outcome outcome : Outcome.values()) {
      if (receipt.count(outcome) > 0) {
        String error = outcome == Outcome.INVALID ? receipt.firstFault() : null;
        add(protocol, outcome.word(), receipt.count(outcome), error);
      }
    }
  }

  synchronized void add(String protocol, String outcome, long count, @Nullable String error) {
    totals.merge(
        List.of(protocol, outcome),
        new Total(protocol, outcome, count, System.currentTimeMillis(), error),
        (old, more) -> new Total(protocol, outcome, old.count + count, more.lastMillis, error));
  }

  public synchronized List<Total> totals() {
    return List.copyOf(totals.values());
  }

  private Batch rows() {
    BatchBuilder rows = new BatchBuilder(COLUMNS);
    for (Total total : totals()) {
      rows.addRow(total.protocol, total.outcome, total.count, total.lastMillis, total.lastError);
    }
    return rows.build();
  }
}
