package dev.tufa.bench.queries;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * A result's row count, and a sum over each column: of its numbers and times, or of its texts'
 * hashes.
 */
record Totals(long rows, double[] sums, long nanos) {
  private static final double TOLERANCE = 1e-9;

  static Totals of(Connection connection, String sql) throws SQLException {
    long began = System.nanoTime();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      double[] sums = new double[result.getMetaData().getColumnCount()];
      int[] types = new int[sums.length];
      for (int i = 0; i < sums.length; i++) {
        types[i] = result.getMetaData().getColumnType(i + 1);
      }
      long rows = 0;
      for (; result.next(); rows++) {
        for (int i = 0; i < sums.length; i++) {
          double value = number(result, i + 1, types[i]);
          sums[i] += result.wasNull() ? 0 : value;
        }
      }
      return new Totals(rows, sums, System.nanoTime() - began);
    }
  }

  private static double number(ResultSet result, int column, int type) throws SQLException {
    if (type == Types.TIMESTAMP) {
      LocalDateTime time = result.getObject(column, LocalDateTime.class);
      return time == null ? 0 : (double) time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
    return type == Types.VARCHAR
        ? Objects.hashCode(result.getString(column))
        : result.getDouble(column);
  }

  /** Throws unless another engine's totals are the same, but for rounding. */
  void check(Totals other, String sql) {
    if (rows != other.rows
        || !IntStream.range(0, sums.length)
            .allMatch(i -> Math.abs(sums[i] - other.sums[i]) <= TOLERANCE * Math.abs(sums[i]))) {
      throw new IllegalStateException(
          "%s gave %d rows with sums %s, and elsewhere %d with %s"
              .formatted(
                  sql, other.rows, Arrays.toString(other.sums), rows, Arrays.toString(sums)));
    }
  }
}
