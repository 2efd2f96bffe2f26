package dev.tufa.server.avatica;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Command.Expectation;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.server.http.Exchange;
import dev.tufa.server.http.Route;
import dev.tufa.server.http.Router;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.sql.Connection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.avatica.AvaticaSeverity;
import org.apache.calcite.avatica.ConnectionPropertiesImpl;
import org.apache.calcite.avatica.remote.Service;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/**
 * Serves Apache Avatica's protocol, in JSON and protobuf. It never gives an answer that makes
 * Apache's driver repeat a statement: no HTTP 503, and nothing "missing" for a statement.
 */
public final class AvaticaRoute implements Route {
  /** Added to our error numbers, since the driver takes 1 and 2 to be Avatica's own. */
  private static final int ERROR_NUMBER_BASE = 1000;

  private static final int MOST_UNREAD_PARAMETERS = 65_536;

  private static final Signature UNPREPARED = new Signature(Schema.of(), Schema.of(), false);

  private final AvaticaConnections connections;
  private final AvaticaMetadata metadata;

  public AvaticaRoute(AvaticaConnections connections) {
    this.connections = connections;
    this.metadata = new AvaticaMetadata(connections);
  }

  @Override
  public void handle(Exchange exchange) throws IOException {
    byte[] body = exchange.body();
    AvaticaFormat format = AvaticaFormat.of(body);
    Service.Request request;
    try {
      request = requireNonNull(format.read(body));
    } catch (IOException | RuntimeException e) {
      if (!exchange.path().equals("/")) {
        throw Router.notFound(exchange);
      }
      throw new TufaException(
          ErrorCode.INVALID_VALUE,
          "This is not an Avatica request. For plain HTTP, post SQL to /api/sql.",
          e);
    }
    try {
      exchange.respond(200, format.contentType, format.write(answer(exchange, request, format)));
    } catch (AvaticaConnections.Missing e) {
      respondError(
          exchange,
          "The connection has expired, or the server has restarted. Connect again.",
          Service.ErrorResponse.MISSING_CONNECTION_ERROR_CODE,
          ErrorCode.CONNECTION);
    }
  }

  private Service.Response answer(Exchange exchange, Service.Request request, AvaticaFormat format)
      throws IOException {
    Service.Response response = run(exchange, request, format);
    response = response != null ? response : metadata.answer(request);
    return response != null ? response : manage(exchange, request);
  }

  private Service.@Nullable Response run(
      Exchange exchange, Service.Request request, AvaticaFormat format) throws IOException {
    if (request instanceof Service.PrepareAndExecuteRequest text) {
      AvaticaStatement statement = connections.statement(text.connectionId, text.statementId);
      Command command =
          Command.of(orEmpty(text.sql), Expectation.ANYTHING, Math.max(text.maxRowCount, 0));
      return statement.serve(
          exchange, () -> statement.execute(command, text.maxRowsInFirstFrame, format));
    } else if (request instanceof Service.ExecuteRequest prepared
        && prepared.statementHandle != null) {
      AvaticaStatement statement =
          connections.statement(prepared.statementHandle.connectionId, prepared.statementHandle.id);
      Command command =
          statement.withParameters(
              Expectation.ANYTHING,
              List.of(Objects.requireNonNullElse(prepared.parameterValues, List.of())));
      return statement.serve(
          exchange, () -> statement.execute(command, prepared.maxRowCount, format));
    } else if (request instanceof Service.FetchRequest fetch) {
      AvaticaStatement statement = connections.statement(fetch.connectionId, fetch.statementId);
      return statement.serve(
          exchange, () -> statement.fetch(fetch.offset, fetch.fetchMaxRowCount, format));
    } else if (request instanceof Service.ExecuteBatchRequest batch) {
      AvaticaStatement statement = connections.statement(batch.connectionId, batch.statementId);
      Command command = statement.withParameters(Expectation.BATCH, parameterRows(batch));
      return statement.serve(
          exchange,
          () ->
              new Service.ExecuteBatchResponse(
                  batch.connectionId, batch.statementId, statement.runBatch(command), false, null));
    } else if (request instanceof Service.PrepareAndExecuteBatchRequest batch) {
      AvaticaStatement statement = connections.statement(batch.connectionId, batch.statementId);
      List<Command> commands =
          Objects.requireNonNullElse(batch.sqlCommands, List.<String>of()).stream()
              .map(sql -> Command.of(orEmpty(sql), Expectation.COUNT, 0))
              .toList();
      return statement.serve(
          exchange,
          () ->
              new Service.ExecuteBatchResponse(
                  batch.connectionId, batch.statementId, statement.runEach(commands), false, null));
    }
    return null;
  }

  private static List<List<TypedValue>> parameterRows(Service.ExecuteBatchRequest batch) {
    return batch.hasProtoUpdateBatches()
        ? Lists.transform(
            batch.getProtoUpdateBatches(),
            row -> row.getParameterValuesList().stream().map(TypedValue::fromProto).toList())
        : Objects.requireNonNullElse(batch.parameterValues, List.of());
  }

  private Service.Response manage(Exchange exchange, Service.Request request) {
    if (request instanceof Service.OpenConnectionRequest open) {
      connections.open(
          exchange, orEmpty(open.connectionId), Objects.requireNonNullElse(open.info, Map.of()));
      return new Service.OpenConnectionResponse(null);
    } else if (request instanceof Service.CloseConnectionRequest close) {
      connections.close(close.connectionId);
      return new Service.CloseConnectionResponse(null);
    } else if (request instanceof Service.ConnectionSyncRequest sync) {
      connections.get(sync.connectionId);
      ConnectionPropertiesImpl merged =
          new ConnectionPropertiesImpl(true, false, Connection.TRANSACTION_NONE, null, "public")
              .merge(Objects.requireNonNullElseGet(sync.connProps, ConnectionPropertiesImpl::new));
      merged.setSchema("public");
      return new Service.ConnectionSyncResponse(merged.setDirty(false), null);
    } else if (request instanceof Service.CreateStatementRequest create) {
      int id = connections.get(create.connectionId).newStatement("", UNPREPARED).handle().id;
      return new Service.CreateStatementResponse(create.connectionId, id, null);
    } else if (request instanceof Service.PrepareRequest prepare) {
      AvaticaConnection connection = connections.get(prepare.connectionId);
      return new Service.PrepareResponse(
          prepare(exchange, connection, orEmpty(prepare.sql)).handle(), null);
    } else if (request instanceof Service.CloseStatementRequest close) {
      connections.closeStatement(close.connectionId, close.statementId);
      return new Service.CloseStatementResponse(null);
    } else if (request instanceof Service.CommitRequest) {
      return AvaticaFormat.bare("commit");
    } else if (request instanceof Service.RollbackRequest) {
      return AvaticaFormat.bare("rollback");
    }
    // Only a request to run a lost query again is left.
    throw AvaticaStatement.gone();
  }

  /**
   * Apache's Java driver drops the message of an error in preparing. So it gets a statement that
   * takes any parameters, and fails when it is run.
   */
  private static AvaticaStatement prepare(
      Exchange exchange, AvaticaConnection connection, String sql) {
    Signature signature;
    try {
      signature = connection.backend().describe(sql);
    } catch (TufaException e) {
      if (!orEmpty(exchange.header("User-Agent")).contains("Java/")) {
        throw e;
      }
      int marks = (int) sql.chars().filter(c -> c == '?').limit(MOST_UNREAD_PARAMETERS).count();
      Schema parameters = new Schema(Collections.nCopies(marks, new Column("?", DataType.VARCHAR)));
      return connection.newStatement(sql, new Signature(Schema.of(), parameters, false)).failing(e);
    }
    return connection.newStatement(sql, signature);
  }

  private static String orEmpty(@Nullable String text) {
    return Objects.requireNonNullElse(text, "");
  }

  @Override
  public void refuse(Exchange exchange, TufaException error) throws IOException {
    int status = exchange.statusFor(error);
    // A driver that is set up for HTTP authentication waits to be asked.
    if (status == 404 || (status == 401 && exchange.header("Authorization") == null)) {
      Route.super.refuse(exchange, error);
    } else {
      respondError(
          exchange, error.getMessage(), ERROR_NUMBER_BASE + error.code().number(), error.code());
    }
  }

  private static void respondError(Exchange exchange, String message, int number, ErrorCode code)
      throws IOException {
    AvaticaFormat format = AvaticaFormat.of(exchange.bodyStart());
    Service.Response error =
        new Service.ErrorResponse(
            List.of(message), message, number, code.sqlState(), AvaticaSeverity.ERROR, null);
    exchange.respond(500, format.contentType, format.write(error));
  }
}
