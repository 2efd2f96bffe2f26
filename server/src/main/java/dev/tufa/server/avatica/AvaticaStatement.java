package dev.tufa.server.avatica;

import dev.tufa.adapter.jdbc.LocalExecution;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Command.Expectation;
import dev.tufa.jdbc.backend.Errors;
import dev.tufa.jdbc.backend.Outcome;
import dev.tufa.jdbc.backend.Signature;
import dev.tufa.jdbc.value.JdbcValues;
import dev.tufa.jdbc.value.ParameterRows;
import dev.tufa.server.http.Exchange;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.remote.Service;
import org.apache.calcite.avatica.remote.TypedValue;
import org.jspecify.annotations.Nullable;

/** A statement of one of Avatica's clients. Another request may close it while it runs. */
final class AvaticaStatement {
  private static final JdbcValues VALUES = new JdbcValues(ZoneOffset.UTC);

  private final AvaticaConnection connection;
  private final int id;
  private final String sql;
  private final Signature signature;
  private final AtomicReference<@Nullable LocalExecution> running = new AtomicReference<>();
  private final AtomicBoolean busy = new AtomicBoolean();
  private volatile @Nullable AvaticaResult result;
  private volatile @Nullable TufaException unprepared;
  private volatile Instant lastUsed;

  AvaticaStatement(AvaticaConnection connection, int id, String sql, Signature signature) {
    this.connection = connection;
    this.id = id;
    this.sql = sql;
    this.signature = signature;
    this.lastUsed = connection.now();
  }

  /** Keeps the error of preparing it for each time that it is run. */
  AvaticaStatement failing(TufaException error) {
    unprepared = error;
    return this;
  }

  Meta.StatementHandle handle() {
    return new Meta.StatementHandle(
        connection.id(),
        id,
        AvaticaTypes.signature(sql, signature.columns(), signature.parameters()));
  }

  /** Serves a request. If its client goes, so does the statement, and a repeat finds none. */
  Service.Response serve(Exchange exchange, Supplier<Service.Response> work) throws IOException {
    if (busy.getAndSet(true)) {
      throw new TufaException(ErrorCode.OBJECT_IN_USE, "The statement is still running.");
    }
    try {
      exchange.onDisconnect(() -> connection.closeStatement(id));
      return work.get();
    } finally {
      lastUsed = connection.now();
      busy.set(false);
    }
  }

  Command withParameters(Expectation expectation, List<List<TypedValue>> rows) {
    TufaException error = unprepared;
    if (error != null) {
      throw error;
    }
    ParameterRows parameters = new ParameterRows(signature);
    try {
      for (List<TypedValue> row : rows) {
        parameters.clear();
        for (int i = 0; row != null && i < row.size(); i++) {
          if (row.get(i) != null) {
            parameters.set(i + 1, AvaticaTypes.toJava(row.get(i)), VALUES);
          }
        }
        parameters.addToBatch();
      }
    } catch (SQLException e) {
      throw Errors.fromSql(e);
    }
    return new Command(sql, expectation, signature.parameters(), parameters.takeBatch(), 0);
  }

  long[] runBatch(Command batch) {
    return signature.isInsert()
        ? start(batch).countsOf((int) batch.valueRows())
        : runEach(batch.eachRow());
  }

  long[] runEach(List<Command> commands) {
    return commands.stream().mapToLong(command -> start(command).count()).toArray();
  }

  private Outcome start(Command command) {
    LocalExecution execution = connection.backend().newExecution(command);
    replace(execution);
    Outcome outcome = execution.start();
    if (outcome.isQuery()) {
      result = new AvaticaResult(execution, outcome, connection.waitMillis());
    } else {
      replace(null);
    }
    return outcome;
  }

  Service.Response execute(Command command, int firstFrameRows, AvaticaFormat format) {
    Outcome outcome = start(command);
    boolean query = outcome.isQuery();
    Service.ResultSetResponse response =
        new Service.ResultSetResponse(
            connection.id(),
            id,
            false,
            query
                ? AvaticaTypes.signature(command.sql(), outcome.columns(), command.parameters())
                : null,
            query ? openResult().frame(firstFrameRows, format, true) : null,
            outcome.count(),
            null);
    return new Service.ExecuteResponse(List.of(response), false, null);
  }

  Service.Response fetch(long offset, int rows, AvaticaFormat format) {
    AvaticaResult open = openResult();
    open.requireAt(offset);
    return new Service.FetchResponse(open.frame(rows, format, false), false, false, null);
  }

  private AvaticaResult openResult() {
    AvaticaResult open = result;
    if (open == null) {
      throw gone();
    }
    return open;
  }

  /** An error, because Avatica's own answer, "missing", has the client run the statement again. */
  static TufaException gone() {
    return new TufaException(
        ErrorCode.CONNECTION,
        "The statement is closed, or has expired on the server, and was not run again. Create a new one.");
  }

  boolean isIdleSince(Instant cutoff) {
    return !busy.get() && lastUsed.isBefore(cutoff);
  }

  void closeResult() {
    replace(null);
  }

  private void replace(@Nullable LocalExecution next) {
    result = null;
    LocalExecution previous = running.getAndSet(next);
    if (previous != null) {
      previous.close();
    }
  }
}
