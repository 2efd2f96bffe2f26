package dev.tufa.server.ingest;

import dev.tufa.adapter.session.Access;
import dev.tufa.formats.metrics.Otlp;
import dev.tufa.formats.metrics.OtlpAnswers;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.formats.metrics.Room;
import dev.tufa.server.http.ContentEncoding;
import dev.tufa.server.http.Exchange;
import java.io.IOException;

/** {@code POST /v1/metrics}: OpenTelemetry's protocol, in protobuf or JSON. */
final class OtlpRoute extends IngestRoute {
  private static final String PROTOBUF = "application/x-protobuf";

  // The codes of gRPC, which OTLP's errors have over HTTP too.
  private static final int INVALID_ARGUMENT = 3;
  private static final int PERMISSION_DENIED = 7;
  private static final int UNAVAILABLE = 14;
  private static final int UNAUTHENTICATED = 16;

  private final SampleStore samples;

  OtlpRoute(SampleStore samples, Received received) {
    super("otlp", received);
    this.samples = samples;
  }

  private static boolean isJson(Exchange exchange) {
    return !exchange.hasContentType(PROTOBUF);
  }

  @Override
  void store(Exchange exchange, Access user, Receipt receipt) throws IOException {
    if (isJson(exchange) && !exchange.hasContentType(Exchange.JSON)) {
      throw wrongType(exchange, PROTOBUF + " or " + Exchange.JSON);
    }
    byte[] body = ContentEncoding.unpack(exchange, ContentEncoding.IDENTITY, ContentEncoding.GZIP);
    Room room = new Room(exchange::reserve);
    samples.store(
        exchange,
        user,
        isJson(exchange)
            ? Otlp.readJson(body, room, receipt)
            : Otlp.readProtobuf(body, room, receipt),
        receipt);
  }

  @Override
  void answer(Exchange exchange, Receipt receipt) throws IOException {
    respond(
        exchange,
        200,
        OtlpAnswers.exported(isJson(exchange), receipt.count(Outcome.INVALID), remark(receipt)));
  }

  private static String remark(Receipt receipt) {
    String fault = receipt.firstFault();
    if (fault != null) {
      return fault;
    } else if (receipt.count(Outcome.EXPONENTIAL_BUCKETS) > 0) {
      return "Of an exponential histogram Tufa stores the count and the sum. For quantiles, send explicit buckets.";
    }
    return receipt.count(Outcome.OLD_DELTA) > 0
        ? "Some deltas were not newer than their totals, and were not added. Unless they were sent twice, give each sender a service.instance.id."
        : "";
  }

  @Override
  void answerError(Exchange exchange, int status, String message) throws IOException {
    int code =
        switch (status) {
          case 401 -> UNAUTHENTICATED;
          case 403 -> PERMISSION_DENIED;
          case 503 -> UNAVAILABLE;
          default -> INVALID_ARGUMENT;
        };
    respond(exchange, status, OtlpAnswers.failed(isJson(exchange), code, message));
  }

  private static void respond(Exchange exchange, int status, byte[] body) throws IOException {
    exchange.respond(status, isJson(exchange) ? Exchange.JSON : PROTOBUF, body);
  }
}
