package dev.tufa.bench.queries;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.peers.DuckDb;
import dev.tufa.bench.tufa.DataFolder;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Fills, measures and queries data folders, and DuckDB's files beside them. */
final class Folders {
  private static final Duration TIME_A_QUERY = Duration.ofMillis(1500);

  private Folders() {}

  static void fillWithFleet(Path folder, int hosts, long rows) throws SQLException {
    DataFolder.fill(
        folder,
        "fleet",
        "CREATE STREAM fleet (" + Fleet.COLUMNS + ")",
        engine -> {
          Fleet fleet = new Fleet(hosts);
          try (Appender appender = engine.appender("fleet")) {
            for (long row = 0; row < rows; row++) {
              fleet.next();
              appender.append(fleet.time).append(fleet.host).append(fleet.site);
              for (double reading : fleet.readings) {
                appender.append(reading);
              }
              appender.append(fleet.state).endRow();
            }
          }
        });
  }

  /** Returns the seconds that COPY took. Compaction may go on after it, and is not counted. */
  static double copyToTufa(Path folder, String stream, String columns, Path csv)
      throws SQLException {
    long[] nanos = {0};
    DataFolder.fill(
        folder,
        stream,
        "CREATE STREAM " + stream + " (" + columns + ")",
        engine -> {
          try (Sql sql = new Sql(EmbeddedDriver.connect(engine))) {
            nanos[0] = time(sql, "COPY " + stream + " FROM '" + csv + "'");
          } catch (SQLException e) {
            throw new IllegalStateException(e);
          }
        });
    return nanos[0] / 1e9;
  }

  static double copyToDuckDb(Path file, String table, String columns, Path csv)
      throws SQLException {
    try (Sql sql = new Sql(DuckDb.connect(file.toString()))) {
      sql.run("CREATE TABLE " + table + " (" + columns + ")");
      return time(sql, "COPY " + table + " FROM '" + csv + "' (HEADER)") / 1e9;
    }
  }

  private static long time(Sql sql, String statement) throws SQLException {
    long began = System.nanoTime();
    sql.run(statement);
    return System.nanoTime() - began;
  }

  static Connection open(Path folder) throws SQLException {
    return DriverManager.getConnection("jdbc:tufa:" + folder);
  }

  static double bytes(Path path) throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      return (double)
          files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  static double millis(Totals expected, Connection connection, String sql) throws Exception {
    return millis(expected, sql, () -> Totals.of(connection, sql));
  }

  /** The best time of a query that is asked again and again, and must always give these totals. */
  static double millis(Totals expected, String sql, Callable<Totals> query) throws Exception {
    expected.check(query.call(), sql);
    long best = Long.MAX_VALUE;
    long began = System.nanoTime();
    for (int round = 0; round < 1 || System.nanoTime() - began < TIME_A_QUERY.toNanos(); round++) {
      Totals found = query.call();
      expected.check(found, sql);
      best = Math.min(best, found.nanos());
    }
    return best / 1e6;
  }
}
