package dev.tufa.server.console;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.formats.text.JsonRows;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.server.chart.Point;
import dev.tufa.server.chart.Trace;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.udf.score.AnomalyDetector;
import dev.tufa.udf.score.AnomalyOptions;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * {@code POST /console/chart}: follows one series from its oldest row, and sends a whole {@link
 * Trace} on a line whenever it has changed. The browser's work is thus the same for any number of
 * rows.
 */
final class ChartRoute implements Route {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final int RUNS = 1200;
  private static final long PAUSE_MILLIS = 100;
  private static final long REDRAW_NANOS = 700_000_000L;
  private static final long HEARTBEAT_NANOS = 15_000_000_000L;

  /**
   * What to draw. Times are in milliseconds.
   *
   * @param key the text of each key column's value
   * @param span keeps only so much time before the newest row
   */
  record Request(
      @Nullable String stream,
      @Nullable String value,
      @Nullable Map<String, @Nullable String> key,
      @Nullable Long from,
      @Nullable Long to,
      @Nullable Long span) {}

  @Override
  public void handle(Exchange exchange) throws IOException {
    LocalBackend backend = exchange.backend();
    Request request = read(exchange);
    String sql = query(request, Console.timedStream(exchange, request.stream));
    try (LocalExecution query = backend.newExecution(Command.of(sql))) {
      exchange.onDisconnect(query::cancel);
      query.start();
      JsonGenerator lines = JsonRows.generator(exchange.stream("application/x-ndjson"));
      try {
        follow(request, query, lines);
      } catch (TufaException e) {
        Exchange.writeJsonLine(lines, json -> Route.writeError(json, exchange.site().shown(e)));
      }
    }
  }

  private static Request read(Exchange exchange) throws IOException {
    try {
      Request request = MAPPER.readValue(exchange.body(), Request.class);
      return request == null ? new Request(null, null, null, null, null, null) : request;
    } catch (JsonProcessingException e) {
      throw new TufaException(ErrorCode.INVALID_VALUE, "The request does not describe a chart.", e);
    }
  }

  private static String query(Request request, StreamRelation stream) {
    String time = SqlText.name(stream.schema().column(stream.log().timeColumn()).name());
    StringBuilder filter = new StringBuilder("_offset >= " + stream.log().startOffset());
    if (request.key != null) {
      request.key.forEach(
          (column, text) ->
              filter.append(
                  " AND CAST(%s AS VARCHAR) %s"
                      .formatted(
                          SqlText.name(column),
                          text == null ? "IS NULL" : "= " + SqlText.string(text))));
    }
    return "SELECT STREAM CAST(%s AS TIMESTAMP), CAST(%s AS DOUBLE) FROM %s WHERE %s"
        .formatted(
            time, SqlText.name(String.valueOf(request.value)), SqlText.name(stream.name()), filter);
  }

  private static void follow(Request request, LocalExecution query, JsonGenerator lines)
      throws IOException {
    AnomalyDetector detector = new AnomalyDetector(AnomalyOptions.DEFAULT);
    Trace trace = new Trace(RUNS);
    long sentAt = System.nanoTime();
    boolean changed = true;
    boolean first = true;
    for (Batch rows = query.poll(0); rows != null; rows = query.poll(PAUSE_MILLIS)) {
      changed |= add(rows, request, detector, trace);
      long waited = System.nanoTime() - sentAt;
      if (waited > (changed ? REDRAW_NANOS : HEARTBEAT_NANOS) || (first && rows.size() == 0)) {
        Exchange.writeJsonLine(lines, trace::write);
        sentAt = System.nanoTime();
        changed = false;
        first = false;
      }
    }
  }

  /** Every row teaches the detector. Says whether any is in the range that is drawn. */
  private static boolean add(Batch rows, Request request, AnomalyDetector detector, Trace trace) {
    long from = Objects.requireNonNullElse(request.from, Long.MIN_VALUE);
    long to = Objects.requireNonNullElse(request.to, Long.MAX_VALUE);
    boolean drew = false;
    for (int row = 0; row < rows.size(); row++) {
      double value = rows.doubles(1).values[row];
      if (rows.column(1).isNull(row) || !Double.isFinite(value)) {
        continue;
      }
      Point point = Point.scored(detector, rows.longs(0).values[row], value, true);
      if (point.time() >= from && point.time() <= to) {
        if (request.span != null) {
          trace.dropBefore(point.time() - request.span);
        }
        trace.add(point);
        drew = true;
      }
    }
    return drew;
  }
}
