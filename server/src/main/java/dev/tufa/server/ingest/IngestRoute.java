package dev.tufa.server.ingest;

import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.formats.metrics.Receipt;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;

/**
 * What the protocols of metrics agents share. An agent drops a batch for good at a 4xx, so all that
 * may pass is a 503, which each of them tries again.
 */
abstract class IngestRoute implements Route {
  private static final String RETRY_SECONDS = "1";

  private final String protocol;
  private final Received received;

  IngestRoute(String protocol, Received received) {
    this.protocol = protocol;
    this.received = received;
  }

  /** Returns when the valid rows are on disk. */
  abstract void store(Exchange exchange, Access user, Receipt receipt) throws IOException;

  abstract void answer(Exchange exchange, Receipt receipt) throws IOException;

  abstract void answerError(Exchange exchange, int status, String message) throws IOException;

  Access logIn(Exchange exchange) {
    return exchange.logIn().access();
  }

  @Override
  public final void handle(Exchange exchange) throws IOException {
    Access user;
    try {
      user = logIn(exchange);
    } catch (TufaException e) {
      throw e.code() == ErrorCode.LIMIT_EXCEEDED ? Streams.passing(e) : e;
    }
    user.require(Role.WRITE, "Sending metrics");
    Receipt receipt = new Receipt();
    store(exchange, user, receipt);
    received.add(protocol, receipt);
    answer(exchange, receipt);
  }

  @Override
  public final void refuse(Exchange exchange, TufaException error) throws IOException {
    int status = exchange.statusFor(error);
    boolean mayPass = status == 429 || status >= 500;
    if (mayPass) {
      exchange.setHeader("Retry-After", RETRY_SECONDS);
    } else if (status == 401) {
      exchange.challenge();
    }
    received.add(
        protocol, mayPass ? "postponed_request" : "refused_request", 1, error.getMessage());
    answerError(exchange, mayPass ? 503 : status, String.valueOf(error.getMessage()));
  }

  static TufaException wrongType(Exchange exchange, String expected) {
    return exchange.refusal(
        415, ErrorCode.UNSUPPORTED, "The Content-Type must be " + expected + ".");
  }
}
