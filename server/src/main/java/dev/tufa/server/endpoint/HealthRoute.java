package dev.tufa.server.endpoint;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.tufa.adapter.catalog.Trouble;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.List;

/**
 * {@code GET /health}. It answers 200 whatever is wrong, since a restart mends no rule. Names and
 * causes can quote rows, so a caller without a login gets only the number of troubles.
 */
final class HealthRoute implements Route {
  @Override
  public void handle(Exchange exchange) throws IOException {
    List<Trouble> troubles = exchange.site().engine().catalog().troubles().current();
    exchange.respondJson(
        200,
        json -> {
          json.writeStringField("status", "up");
          if (!troubles.isEmpty()) {
            json.writeNumberField("trouble_count", troubles.size());
            if (isLoggedIn(exchange)) {
              write(troubles, json);
            }
          }
        });
  }

  private static boolean isLoggedIn(Exchange exchange) {
    try {
      exchange.logIn();
      return true;
    } catch (TufaException refused) {
      return false;
    }
  }

  private static void write(List<Trouble> troubles, JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("troubles");
    for (Trouble trouble : troubles) {
      json.writeStartObject();
      json.writeStringField("kind", trouble.kind());
      json.writeStringField("name", trouble.name());
      json.writeStringField("status", trouble.status());
      json.writeStringField("cause", trouble.cause());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
