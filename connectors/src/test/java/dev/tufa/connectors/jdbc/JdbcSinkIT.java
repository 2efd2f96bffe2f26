package dev.tufa.connectors.jdbc;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Postgres;
import dev.tufa.testing.servers.Readings;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcSinkIT {
  @TempDir static Path cluster;
  private static Postgres postgres;
  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    postgres = new Postgres(cluster);
  }

  @AfterAll
  static void stop() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  private static String sink(String from, String more) {
    return "CREATE SINK saved FROM %s WITH (type = 'jdbc', url = '%s', user = '%s', password = '%s'%s)"
        .formatted(from, postgres.url(), Postgres.USER, Postgres.PASSWORD, more);
  }

  private static List<String> stored(String sql) throws SQLException {
    try (Sql target = new Sql(postgres.connect())) {
      return target.lines(sql);
    }
  }

  @Test
  void stoppingTheDatabaseMidRunLeavesEveryAnomalyThereOnce() throws Exception {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, Readings.DETECTOR, sink("hot", ""), Readings.copy(folder, 0, 30));
      eventually(() -> assertThat(stored("SELECT time FROM hot")).hasSize(10));
      tufa.run(Readings.copy(folder, 30, 30_000));
      postgres.stop();
      tufa.run(Readings.copy(folder, 30_000, 33_000));
      eventually(
          () ->
              assertThat(tufa.text("SELECT * FROM sys.connectors WHERE lag_rows >= 1000"))
                  .contains("retrying")
                  .doesNotContain(Postgres.PASSWORD));
      postgres.start();
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, lag_rows FROM sys.connectors"))
                  .isEqualTo("running, 0"));
      assertThat(Readings.numbers(stored("SELECT time FROM hot ORDER BY time")))
          .isEqualTo(Readings.hot(0, 33_000));
    }
  }

  @Test
  void aMaterializedViewAndAStreamWithDeletedRowsReachTheirTables() throws Exception {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          Readings.copy(folder, 0, 10),
          "TRUNCATE readings",
          "CREATE MATERIALIZED VIEW bands AS SELECT time, temp + 5 AS upper_band FROM readings",
          sink("readings", ""));
      eventually(
          () -> assertThat(tufa.text("SELECT max(lag_rows) FROM sys.connectors")).isEqualTo("0"));
      tufa.run(
          sink("bands", "").replace("SINK saved", "SINK banded"), Readings.copy(folder, 10, 12));
      for (String table : List.of("readings", "bands")) {
        eventually(
            () ->
                assertThat(Readings.numbers(stored("SELECT time FROM " + table + " ORDER BY time")))
                    .containsExactly(10, 11));
      }
      assertThat(tufa.lines("SELECT last_error FROM sys.connectors")).containsOnly("null");
    }
  }

  /** The other's table is unseen until its commit, so both find that they must make it. */
  @ParameterizedTest
  @CsvSource({
    "first, 'tufa_sink_offsets (sink VARCHAR(200) PRIMARY KEY, next_offset DECIMAL(19))'",
    "second, 'readings (time TIMESTAMP)'"
  })
  void aTableThatAnotherSinkMakesAtTheSameTimeIsNoFailure(String schema, String table)
      throws Exception {
    try (Sql tufa = Sql.inMemory();
        Sql other = new Sql(postgres.connect())) {
      other.run("CREATE SCHEMA " + schema, "BEGIN", "CREATE TABLE " + schema + "." + table);
      tufa.run(Readings.STREAM, Readings.copy(folder, 0, 3));
      FutureTask<Boolean> commit =
          new FutureTask<>(
              () -> {
                eventually(
                    () ->
                        assertThat(stored("SELECT 1 FROM pg_locks WHERE NOT granted")).hasSize(1));
                other.run("COMMIT");
                return true;
              });
      new Thread(commit).start();
      tufa.run(sink("readings", ", columns = 'time', table = '" + schema + ".readings'"));
      commit.get();
      eventually(() -> assertThat(stored("SELECT * FROM " + schema + ".readings")).hasSize(3));
      assertThat(tufa.text("SELECT status, last_error FROM sys.connectors"))
          .isEqualTo("running, null");
    }
  }

  @Test
  void namesAndValuesStayText() throws Exception {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          "CREATE STREAM odd (time TIMESTAMP, \"a\"\"); b\" VARCHAR, Ok BOOLEAN, price DECIMAL(6, 2), \"day\" DATE, n INTEGER)",
          "INSERT INTO odd VALUES (TIMESTAMP '2024-03-31 02:30:00.123', '''); 罐 --', true, 12.5, DATE '2024-02-29', NULL)",
          sink("odd", ", table = 'odd\"; table'"));
      eventually(
          () ->
              assertThat(
                      stored(
                          "SELECT time, \"a\"\"); b\", ok, price, day, n FROM \"odd\"\"; table\""))
                  .containsExactly(
                      "2024-03-31 02:30:00.123, '); 罐 --, t, 12.50, 2024-02-29, null"));
    }
  }

  @Test
  void aValueThatTheUsersOwnTableCannotHoldIsListedAndHoldsUpNoOther() throws Exception {
    try (Sql tufa = Sql.inMemory();
        Sql target = new Sql(postgres.connect())) {
      target.run(
          "CREATE SCHEMA plant",
          "CREATE TABLE plant.\"Mine\" (id serial, \"Tank\" varchar(2), time timestamptz, details jsonb)");
      tufa.run(
          Readings.STREAM,
          Readings.DETECTOR,
          Readings.copy(folder, 0, 4),
          "INSERT INTO readings VALUES (TIMESTAMP '2024-01-01 00:00:04', 'too long', 99)",
          Readings.copy(folder, 5, 7),
          sink("hot", ", table = 'plant.Mine', columns = 'time, tank, details'"));
      eventually(
          () ->
              assertThat(
                      stored(
                          "SELECT time AT TIME ZONE 'UTC', \"Tank\", (details->>'temp')::float FROM plant.\"Mine\" ORDER BY id"))
                  .containsExactly(
                      "2024-01-01 00:00:00, T0, 70",
                      "2024-01-01 00:00:03, T3, 70",
                      "2024-01-01 00:00:06, T1, 70"));
      eventually(
          () ->
              assertThat(tufa.text("SELECT * FROM sys.rejected_rows"))
                  .contains("too long", "character varying(2)"));
    }
  }

  @Test
  void sqliteNeedsNoServer() throws Exception {
    String url = "jdbc:sqlite:" + folder.resolve("hot.db");
    try (Sql tufa = Sql.inMemory();
        Sql target = new Sql(DriverManager.getConnection(url))) {
      tufa.run(
          Readings.STREAM,
          Readings.DETECTOR,
          Readings.copy(folder, 0, 30),
          "CREATE SINK saved FROM hot WITH (type = 'jdbc', url = '" + url + "')");
      eventually(
          () ->
              assertThat(Readings.numbers(target.lines("SELECT time FROM hot")))
                  .isEqualTo(Readings.hot(0, 30)));
    }
  }
}
