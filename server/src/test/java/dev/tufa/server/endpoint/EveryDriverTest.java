package dev.tufa.server.endpoint;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.server.fixture.Client;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What holds embedded, through our driver, and through two releases of Apache's in both formats.
 */
@ParameterizedClass
@EnumSource(Client.class)
class EveryDriverTest {
  private static final Calendar UTC = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
  private static TestServer server;

  @org.junit.jupiter.params.Parameter Client client;
  private Connection connection;

  @BeforeAll
  static void start() throws SQLException {
    server = new TestServer();
    server.sql(
        "CREATE STREAM \"Tank Levels\" (time TIMESTAMP, tank VARCHAR, value INTEGER)",
        """
        INSERT INTO "Tank Levels" VALUES (TIMESTAMP '2024-03-01 10:15:00', '储罐', 1),
          (TIMESTAMP '2024-03-01 10:45:00', 'b', 2), (TIMESTAMP '2024-03-01 11:05:00', 'b', 70)""",
        "CREATE VIEW levels AS SELECT * FROM \"Tank Levels\"",
        "CREATE DETECTOR too_full ON \"Tank Levels\" PARTITION BY tank METRICS (value > 65)");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void connect() throws SQLException {
    server.sql("DROP STREAM IF EXISTS sensor", "DROP STREAM IF EXISTS types");
    connection = server.connect(client);
  }

  @AfterEach
  void leavesNothingRunning() throws SQLException {
    connection.close();
    server.awaitRunning(0);
  }

  private List<String> run(String... sql) throws SQLException {
    return Sql.lastLines(connection, sql);
  }

  @Test
  void everyTypeSurvivesARoundTrip() throws SQLException {
    run(
        """
        CREATE STREAM types (t TIMESTAMP, b BOOLEAN, s SMALLINT, i INTEGER, l BIGINT, r REAL,
          d DOUBLE, n DECIMAL(10, 2), v VARCHAR, x VARBINARY, dt DATE, tm TIME)""");
    Timestamp time = Timestamp.from(Instant.parse("2024-03-31T02:30:00.123Z"));
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO types VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
      insert.setTimestamp(1, time, UTC);
      insert.setBoolean(2, true);
      insert.setShort(3, (short) -3);
      insert.setInt(4, Integer.MIN_VALUE);
      insert.setLong(5, Long.MAX_VALUE);
      insert.setFloat(6, 1.5f);
      insert.setDouble(7, 0.1 + 0.2);
      insert.setBigDecimal(8, new BigDecimal("-12.30"));
      insert.setString(9, "it's 温度 😀");
      insert.setBytes(10, new byte[] {0, -1});
      insert.setDate(11, Date.valueOf("2024-02-29"));
      insert.setTime(12, Time.valueOf("23:59:58"));
      assertThat(insert.executeUpdate()).isEqualTo(1);
      for (int i = 2; i <= 12; i++) {
        insert.setNull(i, Types.NULL);
      }
      insert.executeUpdate();
    }
    assertThat(server.sql("SELECT * FROM types").get(0))
        .isEqualTo(
            "2024-03-31 02:30:00.123, true, -3, -2147483648, 9223372036854775807, 1.5, 0.30000000000000004, -12.30, it's 温度 😀, 00ff, 2024-02-29, 23:59:58.000");
    try (ResultSet rows = connection.createStatement().executeQuery("SELECT * FROM types")) {
      rows.next();
      assertThat(
              List.of(
                  rows.getTimestamp("T", UTC),
                  rows.getBoolean(2),
                  rows.getShort(3),
                  rows.getInt(4),
                  rows.getLong(5),
                  rows.getFloat(6),
                  rows.getDouble(7),
                  rows.getBigDecimal(8),
                  rows.getString(9),
                  rows.getDate(11).toString(),
                  rows.getTime(12).toString()))
          .isEqualTo(
              List.of(
                  time,
                  true,
                  (short) -3,
                  Integer.MIN_VALUE,
                  Long.MAX_VALUE,
                  1.5f,
                  0.1 + 0.2,
                  new BigDecimal("-12.30"),
                  "it's 温度 😀",
                  "2024-02-29",
                  "23:59:58"));
      assertThat(rows.getString(1)).startsWith("2024-03-31 02:30:00");
      assertThat(rows.getBytes(10)).containsExactly(0, -1);
      rows.next();
      for (int i = 2; i <= 12; i++) {
        assertThat(rows.getObject(i)).isNull();
      }
      assertThat(rows.getDouble(7)).isZero();
      assertThat(rows.wasNull()).isTrue();
    }
  }

  @Test
  void nanAndTheInfinitiesAreStoredAndRead() throws SQLException {
    run(Shared.SENSOR);
    List<Double> values = List.of(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN);
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO sensor VALUES (TIMESTAMP '2024-01-01 00:00:00', 'a', ?)")) {
      for (double value : values) {
        insert.setDouble(1, value);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).containsExactly(1, 1, 1);
    }
    assertThat(server.sql("SELECT temp FROM sensor"))
        .containsExactly("Infinity", "-Infinity", "NaN");
    try (ResultSet rows = connection.createStatement().executeQuery("SELECT temp FROM sensor")) {
      for (Double value : values) {
        rows.next();
        Double read = rows.getDouble(1);
        assertThat(rows.wasNull() ? null : read)
            .isEqualTo(value.isNaN() && client.isJson() ? null : value);
      }
    }
  }

  @Test
  void aLargeResultArrivesWholeAndInOrder() throws SQLException {
    run(Shared.SENSOR);
    int count = client.name().startsWith("APACHE") ? 1000 : 70_000;
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO sensor VALUES (?, ?, ?)")) {
      insert.setString(2, "stays set");
      for (int i = 0; i < count; i++) {
        insert.setTimestamp(1, new Timestamp(i), UTC);
        insert.setInt(3, i);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).hasSize(count);
    }
    assertThat(run("SELECT device, CAST(temp AS INTEGER) FROM sensor"))
        .isEqualTo(IntStream.range(0, count).mapToObj(i -> "stays set, " + i).toList());
  }

  @Test
  void aBatchOfUpdatesCountsEach() throws SQLException {
    run(
        "CREATE OR REPLACE TABLE caps (site VARCHAR, most INTEGER)",
        "INSERT INTO caps VALUES ('a', 1), ('a', 2), ('b', 3)");
    try (PreparedStatement update =
        connection.prepareStatement("UPDATE caps SET most = 9 WHERE site = ?")) {
      for (String site : List.of("a", "none", "b")) {
        update.setString(1, site);
        update.addBatch();
      }
      assertThat(update.executeBatch()).containsExactly(2, 0, 1);
    }
    assertThat(run("SELECT DISTINCT most FROM caps")).containsExactly("9");
  }

  @Test
  void aBatchWithABadRowStoresNothing() throws SQLException {
    run(Shared.SENSOR);
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO sensor VALUES (?, 'a', 1)")) {
      insert.setTimestamp(1, new Timestamp(0));
      insert.addBatch();
      insert.setNull(1, Types.TIMESTAMP);
      insert.addBatch();
      assertThatThrownBy(insert::executeBatch).hasMessageContaining("time");
    }
    assertThat(run("SELECT count(*) FROM sensor")).containsExactly("0");
  }

  @Test
  void everyNameInTheMetadataCanBeSelectedAsReported() throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    assertThat(
            Sql.lines(
                metadata.getTables(null, "public", "%L%", new String[] {"TABLE", "VIEW"}),
                "TABLE_CAT",
                "TABLE_NAME",
                "TABLE_TYPE"))
        .containsExactly("null, Tank Levels, TABLE", "null, too_full, TABLE", "null, levels, VIEW");
    for (String table :
        Sql.lines(metadata.getTables(null, null, null, null), "TABLE_SCHEM", "TABLE_NAME")) {
      String[] name = table.split(", ", -1);
      List<String> columns =
          Sql.lines(
              metadata.getColumns(null, name[0], name[1].replace("_", "\\_"), "%"), "COLUMN_NAME");
      String sql =
          "SELECT \"%s\" FROM \"%s\".\"%s\""
              .formatted(String.join("\", \"", columns), name[0], name[1]);
      try (Statement statement = connection.createStatement()) {
        assertThat(statement.executeQuery(sql).getMetaData().getColumnCount())
            .isEqualTo(columns.size());
      }
    }
  }

  @Test
  void theMetadataDescribesSchemasColumnsAndTypes() throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();

    assertThat(Sql.lines(metadata.getSchemas(), "TABLE_SCHEM")).containsExactly("public", "sys");
    assertThat(
            Sql.lines(
                metadata.getColumns(null, null, "tank levels", null),
                "COLUMN_NAME",
                "TYPE_NAME",
                "DATA_TYPE",
                "COLUMN_SIZE"))
        .containsExactly(
            "time, TIMESTAMP, 93, 23", "tank, VARCHAR, 12, 65536", "value, INTEGER, 4, 10");
    List<String> types = Sql.lines(metadata.getTypeInfo(), "TYPE_NAME");
    assertThat(
            run(
                types.stream()
                    .map(type -> "CAST(NULL AS " + type + ")")
                    .collect(joining(", ", "SELECT ", ""))))
        .hasSize(1);
  }

  @Test
  void theSqlThatToolsWriteRuns() throws SQLException {
    assertThat(run("SELECT minute(time), value FROM levels WHERE tank = '储罐';"))
        .containsExactly("15, 1");
    assertThat(run("SELECT * FROM (SELECT * FROM too_full) t WHERE 1=0")).isEmpty();
    assertThat(run("SELECT SUM(value) FROM levels HAVING COUNT(1) > 0")).containsExactly("73");
    assertThat(
            run(
                "SELECT DATE_TRUNC('HOUR', time) AS h, count(*) FROM levels GROUP BY DATE_TRUNC('HOUR', time) ORDER BY 1 LIMIT 1"))
        .singleElement()
        .asString()
        .matches("2024-03-01 10:00:00(.000)?, 2");
    assertThat(
            run(
                "SELECT l.value FROM levels l JOIN too_full a ON l.time = a.time WHERE l.tank IN (SELECT tank FROM levels)"))
        .containsExactly("70");
    assertThat(run("SELECT ARRAY[1, 2]").get(0)).isEqualTo("[1, 2]");
    try (Statement statement = connection.createStatement()) {
      statement.setMaxRows(2);
      assertThat(Sql.lines(statement.executeQuery("SELECT value FROM levels")))
          .containsExactly("1", "2");
    }
  }

  @Test
  void aFilterMayListThousandsOfValues() throws SQLException {
    String numbers = IntStream.range(2, 3000).mapToObj(String::valueOf).collect(joining(", "));
    String texts = "'" + numbers.replace(", ", "', '") + "', 'b'";
    String query = "SELECT value FROM levels WHERE ";
    assertThat(run(query + "value IN (" + numbers + ")")).containsExactly("2", "70");
    assertThat(run(query + "tank NOT IN (" + texts + ")")).containsExactly("1");
    String test = "value IN (" + numbers + ")";
    assertThat(run("SELECT count(*), " + test + " FROM levels GROUP BY " + test + " ORDER BY 1"))
        .containsExactly("1, false", "2, true");
    assertThat(run(query + "value NOT IN (" + numbers + ", NULL)")).isEmpty();
    assertThat(
            run(
                query
                    + "CAST(value AS BIGINT) IN ("
                    + numbers
                    + ", 3 - 2) AND tank IN ("
                    + texts
                    + ")"))
        .containsExactly("2", "70");
  }

  @Test
  void aParameterIsComparedAsGivenOrRefused() throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT value FROM levels WHERE value > ? AND tank = ?")) {
      assertThat(query.getMetaData().getColumnLabel(1)).isEqualTo("value");
      query.setInt(1, 2);
      assertThatThrownBy(query::executeQuery).hasMessageContaining("Parameter 2 has no value");
      query.setString(2, "b");
      assertThat(Sql.lines(query.executeQuery())).containsExactly("70");
      assertThatThrownBy(
              () -> {
                query.setDouble(1, 1.5);
                query.executeQuery();
              })
          .hasMessageContaining("CAST(? AS DOUBLE)");
    }
  }

  @Test
  void ddlRunsAtExecuteAndNotAtPrepare() throws SQLException {
    run("DROP STREAM IF EXISTS made");
    try (PreparedStatement create =
        connection.prepareStatement("CREATE STREAM made (time TIMESTAMP)")) {
      assertThatThrownBy(() -> run("SELECT * FROM made")).hasMessageContaining("made");
      create.executeUpdate();
      assertThat(run("SELECT * FROM made")).isEmpty();
    }
  }

  @Test
  void transactionCallsDoNoHarm() throws SQLException {
    connection.setAutoCommit(false);
    connection.setReadOnly(true);
    assertThat(run("VALUES 1")).containsExactly("1");
    connection.commit();
    connection.rollback();
    assertThat(connection.getAutoCommit()).isFalse();
    assertThat(connection.isValid(10)).isTrue();
  }

  @Test
  void anErrorHasItsMessageAndStateAndNoStackTrace() {
    assertThatThrownBy(
            () ->
                run(
                    "SELECT outlier_window(value, -1, 0.02) OVER (ORDER BY time) FROM levels WHERE 1=0"))
        .hasMessageContaining("-1");
    assertThatThrownBy(() -> run("SELECT 1 FORM levels"))
        .isInstanceOfSatisfying(
            SQLException.class, error -> assertThat(error.getSQLState()).startsWith("42"))
        .hasMessageContaining("Line 1, column 15")
        .hasMessageNotContaining("Exception");
  }
}
