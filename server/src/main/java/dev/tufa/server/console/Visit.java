package dev.tufa.server.console;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.jdbc.LocalBackend;
import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.adapter.session.Access;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One question from the console: who asks, and the catalog as it was then. */
final class Visit {
  private static final ObjectMapper JSON = new ObjectMapper();

  static {
    // A text that is left out is empty. Only the values of a key can be null.
    JSON.configOverride(String.class).setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
  }

  final Access access;
  final Catalog catalog;
  final CatalogScope scope;
  final long now;

  private final Exchange exchange;
  private final LocalBackend backend;
  private volatile @Nullable LocalExecution running;
  private volatile boolean hasLeft;

  Visit(Exchange exchange) throws IOException {
    this.exchange = exchange;
    access = exchange.logIn().access();
    backend = exchange.backend();
    catalog = exchange.site().engine().catalog();
    scope = catalog.scope();
    now = catalog.surroundings().clock().millis();
    exchange.onDisconnect(this::leave);
  }

  <Q> Q read(Class<Q> type) throws IOException {
    try {
      Q request = JSON.readValue(exchange.body(), type);
      if (request != null) {
        return request;
      }
    } catch (JsonProcessingException e) {
      throw new TufaException(ErrorCode.INVALID_VALUE, "The address does not describe a view.", e);
    }
    throw new TufaException(ErrorCode.INVALID_VALUE, "The request is empty.");
  }

  void respond(Object answer) throws IOException {
    exchange.respond(200, Exchange.JSON, JSON.writeValueAsBytes(answer));
  }

  /** Runs a query with the user's rights. The batches are lent. */
  void query(String sql, Consumer<Batch> reader) {
    try (LocalExecution query = backend.newExecution(Command.of(sql))) {
      running = query;
      requireWanted();
      query.start();
      for (Batch rows = query.next(); rows != null; rows = query.next()) {
        reader.accept(rows);
      }
    } finally {
      running = null;
    }
  }

  /** Ends the work of a browser that has gone. */
  void requireWanted() {
    if (hasLeft) {
      throw Errors.cancelled();
    }
  }

  private void leave() {
    hasLeft = true;
    LocalExecution query = running;
    if (query != null) {
      query.cancel();
    }
  }
}
