package dev.tufa.adapter.generated;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.generated.Queries.Query;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.testing.Answers;
import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Runs queries on Tufa's history, on DuckDB and live, and says where they disagree. */
final class Referee implements AutoCloseable {
  private Sql duckDb;
  private Sql tufa;
  private Data loaded;
  int compared;
  int comparedLive;
  int refusedByDuckDb;

  Optional<String> mismatch(Data data, Query query) throws SQLException {
    load(data);
    List<String> expected;
    try {
      expected = Answers.of(duckDb, query.text().duckDb(), query.isOrdered());
    } catch (SQLException e) {
      refusedByDuckDb++;
      // After an internal error, DuckDB may refuse everything.
      if (e.getMessage().contains("INTERNAL") || e.getMessage().contains("FATAL")) {
        close();
      }
      return Optional.empty();
    }
    try {
      compared++;
      List<String> found = Answers.of(tufa, query.text().tufa(), query.isOrdered());
      return difference("DuckDB", expected, "Tufa", found).or(() -> liveMismatch(data, query));
    } catch (SQLException | TufaException e) {
      return Optional.of("Error: " + e.getMessage());
    }
  }

  private void load(Data data) throws SQLException {
    if (duckDb == null) {
      duckDb = Answers.duckDb();
      duckDb.run(Forms.MACRO, "SET threads = 1", "PRAGMA disable_optimizer");
    } else if (data.equals(loaded)) {
      return;
    } else {
      tufa.close();
    }
    tufa = Sql.inMemory();
    for (Text statement : data.script()) {
      tufa.run(statement.tufa());
      duckDb.run(statement.duckDb());
    }
    loaded = data;
  }

  private Optional<String> liveMismatch(Data data, Query query) {
    String live = "SELECT STREAM * FROM (" + query.text().tufa() + ") live";
    if (query.delivered() == null || !data.inOrder() || !runsLive(live)) {
      return Optional.empty();
    }
    comparedLive++;
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Session session = engine.session(Access.OWNER)) {
      data.setUp().forEach(statement -> session.execute(statement.tufa()));
      Cursor cursor = ((Result.Rows) session.execute(live)).cursor();
      List<String> delivered = new ArrayList<>();
      List<String> rows = data.readings();
      for (int from = 0, to; from < rows.size(); from = to) {
        to = Math.min(rows.size(), from + 1 + from % 5);
        Data.insert("r", rows.subList(from, to)).forEach(text -> session.execute(text.tufa()));
        delivered.addAll(drain(cursor));
      }
      List<String> history = drain(((Result.Rows) session.execute(query.delivered())).cursor());
      return difference(
          "History",
          history.stream().sorted().toList(),
          "Live",
          delivered.stream().sorted().toList());
    }
  }

  private boolean runsLive(String query) {
    try {
      tufa.connection().prepareStatement(query).close();
      return true;
    } catch (SQLException e) {
      if (e.getSQLState().equals(ErrorCode.UNSUPPORTED.sqlState())) {
        return false;
      }
      throw new TufaException(ErrorCode.INTERNAL, "Live: " + e.getMessage());
    }
  }

  private static List<String> drain(Cursor cursor) {
    List<String> lines = new ArrayList<>();
    for (Batch rows = cursor.next(0); rows != null && rows.size() > 0; rows = cursor.next(0)) {
      for (int row = 0; row < rows.size(); row++) {
        lines.add(Answers.line(Arrays.asList(rows.row(row))));
      }
    }
    return lines;
  }

  private static Optional<String> difference(
      String oracle, List<String> expected, String tested, List<String> found) {
    return expected.equals(found)
        ? Optional.empty()
        : Optional.of(oracle + ": " + shown(expected) + "\n" + tested + ": " + shown(found));
  }

  private static String shown(List<String> rows) {
    return rows.stream().map(row -> "(" + row + ")").toList().toString();
  }

  @Override
  public void close() throws SQLException {
    if (duckDb != null) {
      duckDb.close();
      tufa.close();
      duckDb = null;
    }
  }
}
