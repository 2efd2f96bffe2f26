package dev.tufa.server.ingest;

import dev.tufa.adapter.session.Access;
import dev.tufa.formats.metrics.Outcome;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.formats.metrics.RemoteWrite;
import dev.tufa.formats.metrics.RemoteWrite.Version;
import dev.tufa.formats.metrics.Room;
import dev.tufa.server.http.ContentEncoding;
import dev.tufa.server.http.Exchange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code POST /api/v1/write}: Prometheus's remote write, 1.0 and 2.0. */
final class RemoteWriteRoute extends IngestRoute {
  private static final String PROTOBUF = "application/x-protobuf";
  private static final Pattern MESSAGE = Pattern.compile("(?i);\\s*proto=\"?([^\"; ]*)");

  private final SampleStore samples;

  RemoteWriteRoute(SampleStore samples, Received received) {
    super("remote_write", received);
    this.samples = samples;
  }

  private static Version version(Exchange exchange) {
    String type = Objects.requireNonNullElse(exchange.header("Content-Type"), "");
    Matcher message = MESSAGE.matcher(type);
    String named = message.find() ? message.group(1) : Version.V1.message;
    for (Version version : Version.values()) {
      if (version.message.equals(named) && (type.isEmpty() || exchange.hasContentType(PROTOBUF))) {
        return version;
      }
    }
    throw wrongType(exchange, PROTOBUF + ", for 2.0 with ;proto=" + Version.V2.message);
  }

  @Override
  void store(Exchange exchange, Access user, Receipt receipt) throws IOException {
    Version version = version(exchange);
    byte[] body = ContentEncoding.unpack(exchange, ContentEncoding.SNAPPY);
    samples.store(
        exchange,
        user,
        RemoteWrite.read(body, version, new Room(exchange::reserve), receipt),
        receipt);
  }

  @Override
  void answer(Exchange exchange, Receipt receipt) throws IOException {
    long taken =
        receipt.count(Outcome.STORED)
            + receipt.count(Outcome.REPEATED)
            + receipt.count(Outcome.STALE_MARKER);
    exchange.setHeader("X-Prometheus-Remote-Write-Samples-Written", Long.toString(taken));
    exchange.setHeader("X-Prometheus-Remote-Write-Histograms-Written", "0");
    exchange.setHeader("X-Prometheus-Remote-Write-Exemplars-Written", "0");
    String fault = fault(receipt, version(exchange));
    if (fault == null) {
      exchange.respondNoContent();
    } else {
      answerError(exchange, 400, "%s %d samples were taken.".formatted(fault, taken));
    }
  }

  /** 2.0 allows no success where an exemplar was left out. In 1.0 they are no part of the terms. */
  private static @Nullable String fault(Receipt receipt, Version version) {
    if (receipt.firstFault() != null) {
      return "%d samples are invalid. %s"
          .formatted(receipt.count(Outcome.INVALID), receipt.firstFault());
    } else if (receipt.count(Outcome.NATIVE_HISTOGRAM) > 0) {
      return "Tufa stores no native histograms. Scrape them as classic histograms.";
    }
    return version == Version.V2 && receipt.count(Outcome.EXEMPLAR) > 0
        ? "Tufa stores no exemplars."
        : null;
  }

  @Override
  void answerError(Exchange exchange, int status, String message) throws IOException {
    exchange.respond(
        status, "text/plain; charset=utf-8", (message + "\n").getBytes(StandardCharsets.UTF_8));
  }
}
