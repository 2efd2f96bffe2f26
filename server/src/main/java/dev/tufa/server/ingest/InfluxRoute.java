package dev.tufa.server.ingest;

import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.session.Access;
import dev.tufa.formats.metrics.InfluxWrite;
import dev.tufa.formats.metrics.Measurement;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.formats.metrics.Room;
import dev.tufa.server.http.ContentEncoding;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** {@code POST /write} and {@code /api/v2/write}: InfluxDB's line protocol. */
final class InfluxRoute extends IngestRoute {
  private final Streams streams;

  InfluxRoute(Streams streams, Received received) {
    super("influx", received);
    this.streams = streams;
  }

  /** Clients of InfluxDB 1 may have the user and the password in the URL. */
  static Access logInAsInflux(Exchange exchange) {
    Map<String, String> query = exchange.parameters();
    return (query.containsKey("u") && exchange.header("Authorization") == null
            ? exchange.logIn(query.get("u"), query.get("p"))
            : exchange.logIn())
        .access();
  }

  @Override
  Access logIn(Exchange exchange) {
    return logInAsInflux(exchange);
  }

  @Override
  void store(Exchange exchange, Access user, Receipt receipt) throws IOException {
    List<Measurement> measurements =
        InfluxWrite.read(
            ContentEncoding.unpack(exchange, ContentEncoding.IDENTITY, ContentEncoding.GZIP),
            precision(exchange),
            System.currentTimeMillis(),
            this::target,
            new Room(exchange::reserve),
            receipt);
    for (Measurement measurement : measurements) {
      String name = measurement.name();
      Schema columns = measurement.schema();
      Batch rows = measurement.rows();
      try {
        // Lines of one series and time may each bring other fields, so only whole rows repeat.
        streams.keepOutRepeats(user, streams.open(user, name, columns, Streams.WHOLE_ROWS));
        streams.widen(user, name, columns);
        streams.write(name, columns, rows, receipt);
      } catch (TufaException e) {
        if (exchange.statusFor(e) != 400) {
          throw e;
        }
        receipt.refuse(rows.size(), () -> "The measurement " + name + ": " + e.getMessage());
      }
    }
  }

  private static TimeUnit precision(Exchange exchange) {
    return switch (exchange.parameters().getOrDefault("precision", "")) {
      case "", "n", "ns" -> TimeUnit.NANOSECONDS;
      case "u", "us", "\u00b5" -> TimeUnit.MICROSECONDS;
      case "ms" -> TimeUnit.MILLISECONDS;
      case "s" -> TimeUnit.SECONDS;
      case "m" -> TimeUnit.MINUTES;
      case "h" -> TimeUnit.HOURS;
      default ->
          throw new TufaException(
              ErrorCode.INVALID_PARAMETER, "The precision must be ns, us, ms, s, m or h.");
    };
  }

  private Measurement.Target target(String name) {
    StoredStream stream = streams.find(name);
    if (stream == null) {
      return Measurement.Target.NEW;
    }
    int time = stream.timeColumn();
    if (time < 0 || stream.schema().type(time).kind() != DataType.Kind.TIMESTAMP) {
      throw new TufaException(
          ErrorCode.INVALID_QUERY, "The stream " + name + " has no TIMESTAMP for its time.");
    }
    return new Measurement.Target(stream.schema(), time);
  }

  @Override
  void answer(Exchange exchange, Receipt receipt) throws IOException {
    if (receipt.firstFault() == null) {
      exchange.respondNoContent();
    } else {
      // Telegraf goes by the first two words, and does not send the batch again.
      answerError(
          exchange,
          400,
          "partial write: %s dropped=%d"
              .formatted(receipt.firstFault(), receipt.count(Outcome.INVALID)));
    }
  }

  @Override
  void answerError(Exchange exchange, int status, String message) throws IOException {
    respondError(exchange, status, message);
  }

  /** In the form of InfluxDB 1 or 2, as the path says. */
  static void respondError(Exchange exchange, int status, String message) throws IOException {
    String code =
        switch (status) {
          case 401 -> "unauthorized";
          case 403 -> "forbidden";
          case 413 -> "request too large";
          case 415 -> "unsupported media type";
          case 503 -> "unavailable";
          default -> "invalid";
        };
    exchange.respondJson(
        status,
        json -> {
          if (exchange.path().startsWith("/api/v2/")) {
            json.writeStringField("code", code);
            json.writeStringField("message", message);
          } else {
            json.writeStringField("error", message);
          }
        });
  }
}
