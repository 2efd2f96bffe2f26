package dev.tufa.server.json;

import static java.util.Objects.requireNonNullElse;

import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.formats.text.RowWriter;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.server.http.Burst;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import java.util.Locale;
import org.eclipse.jetty.http.QuotedQualityCSV;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows as CSV. That has no place for an error, so one that comes after the first rows
 * breaks the connection, and the client cannot take a part for the whole.
 */
final class CsvAnswer {
  private static final String TYPE = "text/csv";
  private static final long WAIT_MILLIS = 1000;

  private CsvAnswer() {}

  /** Whether the client likes CSV better than JSON. */
  static boolean isWanted(Exchange exchange) {
    QuotedQualityCSV accepted = new QuotedQualityCSV(QuotedQualityCSV.MOST_SPECIFIC_MIME_ORDERING);
    accepted.addValue(requireNonNullElse(exchange.header("Accept"), "").toLowerCase(Locale.ROOT));
    return accepted.getValues().stream()
        .filter(type -> type.startsWith(TYPE) || type.contains("json") || type.startsWith("*/*"))
        .findFirst()
        .filter(type -> type.startsWith(TYPE))
        .isPresent();
  }

  static void send(
      Exchange exchange, LocalExecution execution, Outcome outcome, @Nullable Long waitMillis)
      throws IOException {
    boolean follows = outcome.live() && waitMillis == null;
    Burst burst = new Burst(execution, requireNonNullElse(waitMillis, 0L));
    Batch rows = follows ? execution.poll(0) : burst.next();
    RowWriter csv = RowWriter.csv(outcome.columns(), exchange.stream(TYPE + "; charset=utf-8"));
    csv.writeHeader();
    for (; rows != null; rows = follows ? execution.poll(WAIT_MILLIS) : burst.next()) {
      csv.write(rows);
      csv.flush();
    }
    csv.flush();
  }
}
