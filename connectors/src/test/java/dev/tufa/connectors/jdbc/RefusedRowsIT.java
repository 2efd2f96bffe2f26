package dev.tufa.connectors.jdbc;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.MariaDb;
import dev.tufa.testing.servers.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that real databases will not take, and values that they would change. */
class RefusedRowsIT {
  private static final String STREAM =
      "CREATE STREAM s (time TIMESTAMP, n INTEGER, label VARCHAR, v DOUBLE)";

  @TempDir static Path postgresFolder;
  @TempDir static Path folder;
  private static Postgres postgres;
  private static MariaDb mariaDb;

  @BeforeAll
  static void start() throws Exception {
    postgres = new Postgres(postgresFolder);
    mariaDb = new MariaDb(folder, "--default-time-zone=+02:00");
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      if (postgres != null) {
        postgres.close();
      }
    } finally {
      if (mariaDb != null) {
        mariaDb.close();
      }
    }
  }

  private static String url(String database) {
    return switch (database) {
      case "postgres" ->
          postgres.url() + "?user=" + Postgres.USER + "&password=" + Postgres.PASSWORD;
      case "mariadb" -> mariaDb.url();
      default -> "jdbc:sqlite:" + folder.resolve("target.db");
    };
  }

  private static Sql emptied(String database) throws SQLException {
    Sql target = new Sql(DriverManager.getConnection(url(database)));
    target.run("DROP TABLE IF EXISTS s");
    return target;
  }

  private static String sink(String database) {
    return "CREATE SINK saved FROM s WITH (type = 'jdbc', url = '" + url(database) + "')";
  }

  private static String row(int n, String labelAndValue) {
    return "INSERT INTO s VALUES (TIMESTAMP '2024-03-31 02:30:00', %d, %s)"
        .formatted(n, labelAndValue);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          postgres | label text UNIQUE, v float)          | 'a', 1    | duplicate key
          postgres | label text UNIQUE DEFERRABLE INITIALLY DEFERRED, v float) | 'a', 1 | duplicate key
          postgres | label text NOT NULL, v float)        | NULL, 1   | not-null
          postgres | label text, v float CHECK (v < 9))   | 'x', 9    | check constraint
          postgres | label text UNIQUE, v float)          | 'LONG', 1 | index row
          postgres | label text, v float) PARTITION BY LIST (v); CREATE TABLE s1 PARTITION OF s FOR VALUES IN (1) | 'x', 2 | no partition
          mariadb  | label varchar(9) UNIQUE, v double)   | 'a', 1    | Duplicate entry
          mariadb  | label text NOT NULL, v double)       | NULL, 1   | cannot be null
          mariadb  | label text, v double CHECK (v < 9))  | 'x', 9    | CONSTRAINT
          mariadb  | label enum('a', 'b'), v double)      | 'x', 1    | truncated
          mariadb  | label text CHARSET latin1, v double) | '罐', 1   | Incorrect string
          mariadb  | label text, v int) PARTITION BY LIST (v) (PARTITION p VALUES IN (1)) | 'x', 2 | no partition
          mariadb  | label text, v double)                | 'x', CAST('NaN' AS DOUBLE)       | cannot store NaN
          mariadb  | label text, v double)                | 'x', CAST('-Infinity' AS DOUBLE) | cannot store -Infinity
          sqlite   | label text UNIQUE, v real)           | 'a', 1    | UNIQUE
          sqlite   | label text NOT NULL, v real)         | NULL, 1   | NOT NULL
          """)
  void aRowThatIsRefusedIsListedAndHoldsUpNoOther(
      String database, String columns, String bad, String cause) throws Exception {
    StringBuilder noise = new StringBuilder();
    new Random(1).ints(9000, 'a', 'z').forEach(noise::appendCodePoint);
    try (Sql tufa = Sql.inMemory();
        Sql target = emptied(database)) {
      target.run("CREATE TABLE s (time timestamp, n int, " + columns);
      tufa.run(
          STREAM,
          row(1, "'a', 1"),
          row(2, bad.replace("LONG", noise)),
          row(3, "'b', 1"),
          sink(database));
      eventually(
          () ->
              assertThat(tufa.lines("SELECT * FROM sys.rejected_rows"))
                  .singleElement()
                  .asString()
                  .contains(cause));
      assertThat(target.lines("SELECT n FROM s ORDER BY n")).containsExactly("1", "3");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb"})
  void rowsThatAreAllRefusedWaitUntilTheTableIsMended(String database) throws Exception {
    try (Sql tufa = Sql.inMemory();
        Sql target = emptied(database)) {
      target.run(
          "CREATE TABLE s (time timestamp, n int, label text, v float, CONSTRAINT low CHECK (v < 0))");
      tufa.run(STREAM, row(1, "'a', 1"), row(2, "'b', 1"), sink(database));
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, lag_rows, last_error FROM sys.connectors"))
                  .startsWith("failing, 2")
                  .contains("low"));
      target.run("ALTER TABLE s DROP CONSTRAINT low");
      eventually(
          () -> assertThat(target.lines("SELECT n FROM s ORDER BY n")).containsExactly("1", "2"));
      assertThat(tufa.lines("SELECT * FROM sys.rejected_rows")).isEmpty();
    }
  }

  @Test
  void mariaDbStoresTheInstantWhateverItsZone() throws Exception {
    try (Sql tufa = Sql.inMemory();
        Sql target = emptied("mariadb")) {
      target.run("CREATE TABLE s (time timestamp, n int, label text, v double)");
      tufa.run(STREAM, row(1, "'a', 1"), sink("mariadb"));
      eventually(
          () ->
              assertThat(target.lines("SELECT unix_timestamp(time) FROM s"))
                  .containsExactly("1711852200"));
    }
  }

  @Test
  void aTableMadeInMariaDbHoldsAnyTextAndGetsEachRowOnceAcrossARestart() throws Exception {
    emptied("mariadb").close();
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(STREAM, row(1, "'罐 🌡', 1.5"), sink("mariadb"));
      eventually(() -> assertThat(tufa.text("SELECT lag_rows FROM sys.connectors")).isEqualTo("0"));
      mariaDb.stop();
      tufa.run(row(2, "'b', NULL"));
      mariaDb.start();
      try (Sql target = new Sql(mariaDb.connect())) {
        eventually(
            () ->
                assertThat(target.lines("SELECT CAST(time AS CHAR), label, v FROM s ORDER BY n"))
                    .containsExactly(
                        "2024-03-31 02:30:00.000, 罐 🌡, 1.5", "2024-03-31 02:30:00.000, b, null"));
      }
    }
  }
}
