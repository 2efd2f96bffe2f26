package dev.tufa.connectors.jdbc;

import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.worker.Refusal;
import dev.tufa.streaming.batch.Batch;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/** Inserts rows and moves the sink's offset, kept in the same database, in one transaction. */
final class JdbcDelivery implements Sink.Delivery {
  private static final int LONGEST_KEY = 200;

  private final Connection connection;
  private final TargetTable table;
  private final List<Integer> columns;
  private final String key;
  private final Progress progress;
  private final PreparedStatement insert;
  private final PreparedStatement advance;

  JdbcDelivery(
      Connection connection, TargetTable table, List<Integer> columns, String id, Progress progress)
      throws SQLException {
    this.connection = connection;
    this.table = table;
    this.columns = columns;
    this.progress = progress;
    String whole = id + " " + table.name();
    key = whole.substring(0, Math.min(whole.length(), LONGEST_KEY));
    resume();
    connection.setAutoCommit(false);
    insert = table.prepareInsert();
    advance =
        connection.prepareStatement(
            "UPDATE "
                + table.offsets()
                + " SET next_offset = ? WHERE sink = ? AND next_offset = ?");
  }

  private void resume() throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement(
            "SELECT next_offset FROM " + table.offsets() + " WHERE sink = ?")) {
      select.setString(1, key);
      try (ResultSet found = select.executeQuery()) {
        if (found.next()) {
          progress.save(found.getLong(1), "");
          return;
        }
      }
    }
    try (PreparedStatement first =
        connection.prepareStatement(
            "INSERT INTO " + table.offsets() + " (sink, next_offset) VALUES (?, ?)")) {
      first.setString(1, key);
      first.setLong(2, progress.offset());
      first.executeUpdate();
    }
  }

  @Override
  public void deliver(Batch rows) throws SQLException, Refusal {
    long next = progress.offsetAfter(rows);
    advanceTo(next);
    NavigableMap<Integer, String> refused = new TreeMap<>();
    try {
      insert(rows, 0, rows.size());
      connection.commit();
    } catch (SQLException e) {
      requireBadRow(e);
      connection.rollback();
      advanceTo(next);
      table.dialect().checkAtOnce(connection);
      insertWhatFits(rows, 0, rows.size(), refused);
      if (refused.size() == rows.size()) {
        throw new Refusal(refused.firstEntry().getValue());
      }
      connection.commit();
    }
    refused.forEach((row, cause) -> progress.reject(rows, row, cause));
    progress.save(next, "");
  }

  /**
   * Comes first, so that a commit still in flight from before a crash is waited for and noticed.
   */
  private void advanceTo(long next) throws SQLException {
    advance.setLong(1, next);
    advance.setString(2, key);
    advance.setLong(3, progress.offset());
    if (advance.executeUpdate() != 1) {
      throw new SQLException("The offset in " + table.offsets() + " has moved.");
    }
  }

  private void insert(Batch rows, int from, int to) throws SQLException {
    insert.clearBatch();
    for (int row = from; row < to; row++) {
      for (int i = 0; i < columns.size(); i++) {
        table.bind(insert, i, rows.column(columns.get(i)).get(row));
      }
      insert.addBatch();
    }
    insert.executeBatch();
  }

  /** Halves a range until it has singled out the rows that the table will not take. */
  private void insertWhatFits(Batch rows, int from, int to, Map<Integer, String> refused)
      throws SQLException {
    Savepoint before = connection.setSavepoint();
    try {
      insert(rows, from, to);
    } catch (SQLException e) {
      String cause = requireBadRow(e);
      connection.rollback(before);
      if (to - from == 1) {
        refused.put(from, cause);
      } else {
        insertWhatFits(rows, from, (from + to) >>> 1, refused);
        insertWhatFits(rows, (from + to) >>> 1, to, refused);
      }
    }
    connection.releaseSavepoint(before);
  }

  /** The database's own words for a bad row. Any other failure is thrown, to be retried. */
  private String requireBadRow(SQLException failure) throws SQLException {
    SQLException cause = Objects.requireNonNullElse(failure.getNextException(), failure);
    if (!table.dialect().blamesRow(cause)) {
      throw cause;
    }
    return String.valueOf(cause.getMessage());
  }

  @Override
  public void close() throws IOException {
    try (connection) {
      // Some drivers commit on close.
      connection.rollback();
    } catch (SQLException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
