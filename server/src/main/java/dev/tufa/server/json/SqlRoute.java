package dev.tufa.server.json;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.formats.text.JsonRows;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.server.http.Burst;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.List;
import java.util.Objects;

/**
 * {@code POST /api/sql}: runs one statement. A bounded query is one JSON object, written as its
 * rows come. A live one is an object per line: first the columns, then rows as they arrive.
 */
public final class SqlRoute implements Route {
  private static final long HEARTBEAT_MILLIS = 15_000;

  @Override
  public void handle(Exchange exchange) throws IOException {
    LocalBackend backend = exchange.backend();
    SqlRequest request = SqlRequest.read(exchange);
    Long waitMillis = Burst.parseWait(request.waitMillis());
    try (LocalExecution execution = backend.newExecution(request.toCommand(backend))) {
      exchange.onDisconnect(execution::cancel);
      Outcome outcome = execution.start();
      if (!outcome.isQuery()) {
        respondCount(exchange, outcome);
      } else if (CsvAnswer.isWanted(exchange)) {
        CsvAnswer.send(exchange, execution, outcome, waitMillis);
      } else if (outcome.live() && waitMillis == null) {
        follow(exchange, execution, outcome.columns());
      } else {
        sendAll(exchange, execution, Objects.requireNonNullElse(waitMillis, 0L), outcome.columns());
      }
    }
  }

  static void respondCount(Exchange exchange, Outcome outcome) throws IOException {
    exchange.respondJson(
        200,
        json -> {
          json.writeNumberField("count", outcome.count());
          writeWarnings(json, outcome.warnings());
        });
  }

  private static void sendAll(
      Exchange exchange, LocalExecution execution, long waitMillis, Schema columns)
      throws IOException {
    Burst source = new Burst(execution, waitMillis);
    // Taken before the response begins, so that most failures still get their HTTP status.
    Batch first = source.next();
    JsonRows writer = new JsonRows(columns);
    Exchange.writeJsonLine(
        JsonRows.generator(exchange.stream(Exchange.JSON)),
        json -> {
          writeColumns(json, columns);
          json.writeArrayFieldStart("rows");
          try {
            for (Batch rows = first; rows != null; rows = source.next()) {
              writeRows(json, writer, rows);
            }
            json.writeEndArray();
            if (!execution.warnings().isEmpty()) {
              writeWarnings(json, execution.warnings());
            }
          } catch (TufaException e) {
            json.writeEndArray();
            Route.writeError(json, exchange.site().shown(e));
          }
        });
  }

  private static void follow(Exchange exchange, LocalExecution execution, Schema columns)
      throws IOException {
    JsonRows writer = new JsonRows(columns);
    JsonGenerator lines = JsonRows.generator(exchange.stream("application/x-ndjson"));
    Exchange.writeJsonLine(lines, json -> writeColumns(json, columns));
    try {
      for (Batch next = execution.poll(HEARTBEAT_MILLIS);
          next != null;
          next = execution.poll(HEARTBEAT_MILLIS)) {
        Batch rows = next;
        Exchange.writeJsonLine(
            lines,
            json -> {
              json.writeArrayFieldStart("rows");
              writeRows(json, writer, rows);
              json.writeEndArray();
            });
      }
    } catch (TufaException e) {
      Exchange.writeJsonLine(lines, json -> Route.writeError(json, exchange.site().shown(e)));
    }
  }

  private static void writeWarnings(JsonGenerator json, List<String> warnings) throws IOException {
    json.writeFieldName("warnings");
    json.writeArray(warnings.toArray(String[]::new), 0, warnings.size());
  }

  private static void writeColumns(JsonGenerator json, Schema columns) throws IOException {
    json.writeArrayFieldStart("columns");
    for (Column column : columns.columns()) {
      json.writeStartObject();
      json.writeStringField("name", column.name());
      json.writeStringField("type", column.type().toString());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void writeRows(JsonGenerator json, JsonRows writer, Batch rows)
      throws IOException {
    for (int row = 0; row < rows.size(); row++) {
      writer.writeObject(json, rows, row);
    }
  }
}
