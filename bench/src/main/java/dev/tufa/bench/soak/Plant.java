package dev.tufa.bench.soak;

import dev.tufa.bench.io.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** The server under test, as a client of PostgreSQL's protocol sees it. */
final class Plant implements AutoCloseable {
  static final int RETENTION_MINUTES = 5;
  static final String RETENTION = "retention = " + RETENTION_MINUTES + " MINUTES";

  final Program server;

  Plant(Program server) {
    this.server = server;
  }

  Path data() {
    return server.folder().resolve("data");
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + server.port() + "/tufa?user=soak&socketTimeout=120");
  }

  void run(List<String> statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Each row is its values with spaces between. */
  List<String> rows(String query) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      int columns = result.getMetaData().getColumnCount();
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner(" ");
        for (int column = 1; column <= columns; column++) {
          row.add(String.valueOf(result.getObject(column)));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  /** A query of a rule waits until that has caught up. */
  List<String> countRulesRows() throws SQLException {
    List<String> counts = new ArrayList<>();
    for (Rule rule : Rule.all()) {
      counts.addAll(rows("SELECT count(*) FROM " + rule.name()));
    }
    return counts;
  }

  double number(String query) throws SQLException {
    return Double.parseDouble(rows(query).get(0));
  }

  static String readings(String name) {
    return """
        CREATE STREAM %s (time TIMESTAMP, device VARCHAR, level INTEGER)
        WITH (deduplicate_by = 'time, device', %s)"""
        .formatted(name, RETENTION);
  }

  static String metrics() {
    return """
        CREATE STREAM metrics (time TIMESTAMP, name VARCHAR, labels VARCHAR, value DOUBLE)
        WITH (series_key = 'name, labels', deduplicate_by = 'time, name, labels', %s)"""
        .formatted(RETENTION);
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
