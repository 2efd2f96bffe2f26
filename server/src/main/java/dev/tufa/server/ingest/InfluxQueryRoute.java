package dev.tufa.server.ingest;

import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.util.UrlEncoded;

/**
 * {@code /query}, as far as a writer uses it: Telegraf begins with CREATE DATABASE. Every name
 * stands for the server's one database, so that is always there.
 */
final class InfluxQueryRoute implements Route {
  private static final int MAX_FORM_BYTES = 4096;
  private static final Pattern CREATE =
      Pattern.compile("(?i)CREATE\\s+DATABASE\\s+(\"[^\"]+\"|[^\\s\";]+)\\s*;?");

  @Override
  public void handle(Exchange exchange) throws IOException {
    InfluxRoute.logInAsInflux(exchange);
    if (!CREATE.matcher(statement(exchange).strip()).matches()) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "Of InfluxQL, Tufa takes only a plain CREATE DATABASE. Post SQL to /api/sql.");
    }
    exchange.respond(
        200,
        Exchange.JSON,
        "{\"results\":[{\"statement_id\":0}]}\n".getBytes(StandardCharsets.UTF_8));
  }

  private static String statement(Exchange exchange) throws IOException {
    String inUrl = exchange.parameters().get("q");
    if (inUrl != null || exchange.body().length > MAX_FORM_BYTES) {
      return inUrl == null ? "" : inUrl;
    }
    try {
      Fields form = new Fields();
      UrlEncoded.decodeTo(
          new String(exchange.body(), StandardCharsets.UTF_8), form::add, StandardCharsets.UTF_8);
      return String.join(";", form.getValuesOrEmpty("q"));
    } catch (IllegalArgumentException e) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "The form is not encoded properly.", e);
    }
  }

  @Override
  public void refuse(Exchange exchange, TufaException error) throws IOException {
    InfluxRoute.respondError(
        exchange, exchange.statusFor(error), String.valueOf(error.getMessage()));
  }
}
