package dev.tufa.connectors.jdbc;

import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The table that a sink fills, made if it is absent, and the table of offsets beside it. */
final class TargetTable {
  private static final String OFFSETS = "tufa_sink_offsets";

  private final Connection connection;
  private final SqlDialect dialect;
  private final Schema schema;
  private final String name;
  private final String offsets;
  private final List<String> columnNames = new ArrayList<>();
  private final int[] columnTypes;

  /** {@code written} is a table's name, perhaps after its schema's and a point. */
  TargetTable(Connection connection, String written, Schema schema) throws SQLException {
    this.connection = connection;
    this.schema = schema;
    dialect = new SqlDialect(connection.getMetaData());
    dialect.useUtc(connection);
    int point = written.indexOf('.');
    String prefix = point < 0 ? "" : dialect.folded(written.substring(0, point)) + ".";
    String exact = prefix + dialect.exact(written.substring(point + 1));
    name = exists(exact) ? exact : prefix + dialect.folded(written.substring(point + 1));
    offsets = prefix + dialect.folded(OFFSETS);
    createIfAbsent(
        name,
        schema.columns().stream()
            .map(c -> dialect.folded(c.name()) + " " + dialect.typeName(c.type()))
            .collect(Collectors.joining(", ")));
    createIfAbsent(
        offsets, "sink VARCHAR(200) NOT NULL PRIMARY KEY, next_offset DECIMAL(19) NOT NULL");
    columnTypes = new int[schema.size()];
    matchColumns();
  }

  private boolean exists(String table) {
    try (Statement statement = connection.createStatement()) {
      statement.executeQuery(probe(table)).close();
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  private static String probe(String table) {
    return "SELECT * FROM " + table + " WHERE 1 = 0";
  }

  private void createIfAbsent(String table, String columns) throws SQLException {
    if (!exists(table)) {
      try (Statement statement = connection.createStatement()) {
        statement.executeUpdate(
            "CREATE TABLE " + table + " (" + columns + ")" + dialect.tableOptions());
      } catch (SQLException e) {
        // Another sink, of this server or another, may have just made it.
        if (!exists(table)) {
          throw new SQLException("Cannot read or create the table " + table, e);
        }
      }
    }
  }

  private void matchColumns() throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet empty = statement.executeQuery(probe(name))) {
      ResultSetMetaData found = empty.getMetaData();
      Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (int i = 1; i <= found.getColumnCount(); i++) {
        positions.putIfAbsent(found.getColumnName(i), i);
      }
      for (int i = 0; i < schema.size(); i++) {
        Integer position = positions.get(schema.column(i).name());
        if (position == null) {
          throw new TufaException(
              ErrorCode.INVALID_PARAMETER,
              "The table %s has no column '%s'. Add it, or list the columns to write in the option 'columns'."
                  .formatted(name, schema.column(i).name()));
        }
        columnNames.add(dialect.exact(found.getColumnName(position)));
        columnTypes[i] = found.getColumnType(position);
      }
    }
  }

  SqlDialect dialect() {
    return dialect;
  }

  String name() {
    return name;
  }

  String offsets() {
    return offsets;
  }

  PreparedStatement prepareInsert() throws SQLException {
    return connection.prepareStatement(
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                name,
                String.join(", ", columnNames),
                String.join(", ", Collections.nCopies(schema.size(), "?"))));
  }

  void bind(PreparedStatement insert, int column, @Nullable Object stored) throws SQLException {
    dialect.bind(insert, column + 1, schema.type(column), columnTypes[column], stored);
  }
}
