package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.tufa.adapter.jdbc.Activity;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PSQLException;

/** The protocol, as PostgreSQL's JDBC driver speaks it. */
class PgjdbcTest {
  private static final String KINDS =
      """
      CREATE OR REPLACE TABLE kinds (b bool, s int2, i int4, l int8, r float4, d float8, n numeric(12, 5),
        v varchar(20), y bytea, day date, clock time, t timestamp with time zone, a float8[], w text[])
      """;

  private static TestServer server;
  private static Connection connection;

  @BeforeAll
  static void start() throws SQLException {
    server = new TestServer();
    server.sql(Shared.DIGITS);
    connection = Clients.pgjdbc(server);
  }

  @AfterAll
  static void stop() throws SQLException {
    connection.close();
    server.close();
  }

  @BeforeEach
  void emptySensor() throws SQLException {
    run("DROP STREAM IF EXISTS sensor", Shared.SENSOR);
  }

  private static List<String> run(String... statements) throws SQLException {
    return Sql.lastLines(connection, statements);
  }

  private static void assertFails(String state, ThrowingCallable work) {
    assertThatThrownBy(work).hasFieldOrPropertyWithValue("SQLState", state);
  }

  /** A threshold of -1 makes the driver use binary values from the start. */
  @ParameterizedTest
  @ValueSource(strings = {"0", "-1"})
  void everyTypeComesBackAsItWent(String threshold) throws SQLException {
    try (Connection own = Clients.pgjdbc(server, "prepareThreshold", threshold)) {
      Sql.lastLines(own, KINDS);
      List<Object> values =
          List.of(
              true,
              -7,
              1 << 30,
              Long.MIN_VALUE,
              1.5e-7f,
              -1.0 / 3,
              new BigDecimal("-1200.00340"),
              "é\t'\"\\",
              new byte[] {0, -1, 92},
              LocalDate.of(-43, 3, 15),
              LocalTime.of(23, 59, 1, 20_000_000),
              OffsetDateTime.parse("1969-12-31T23:59:59.123Z"),
              new Double[] {1e300, null, Double.NaN},
              new String[] {"", "NULL", "a,\"b\\", null});
      PreparedStatement insert =
          own.prepareStatement("INSERT INTO kinds VALUES (?" + ", ?".repeat(13) + ")");
      for (int i = 0; i < values.size(); i++) {
        insert.setObject(i + 1, values.get(i));
      }
      assertThat(insert.executeUpdate()).isOne();
      ResultSet row = own.prepareStatement("SELECT * FROM kinds").executeQuery();
      assertThat(row.next()).isTrue();
      for (int i = 0; i < values.size(); i++) {
        Object sent = values.get(i);
        assertThat(
                sent instanceof Object[]
                    ? row.getArray(i + 1).getArray()
                    : sent instanceof java.time.temporal.Temporal
                        ? row.getObject(i + 1, sent.getClass())
                        : row.getObject(i + 1))
            .isEqualTo(sent);
      }
    }
  }

  @Test
  void aTimeIsTheSameInstantInAnyZone() throws SQLException {
    Instant instant = Instant.parse("2024-03-31T01:30:00.250Z");
    PreparedStatement insert = connection.prepareStatement("INSERT INTO sensor (time) VALUES (?)");
    insert.setTimestamp(
        1, Timestamp.from(instant), Calendar.getInstance(TimeZone.getTimeZone("Asia/Kathmandu")));
    insert.execute();
    try (Connection own = Clients.pgjdbc(server)) {
      ResultSet row =
          own.createStatement()
              .executeQuery(
                  "SELECT set_config('TimeZone', 'America/St_Johns', false), time FROM sensor");
      row.next();
      assertThat(row.getString(2)).isEqualTo("2024-03-30 23:00:00.25-02:30");
      assertThat(row.getTimestamp(2).toInstant()).isEqualTo(instant);
      assertThat(Sql.lastLines(own, "SHOW timezone")).containsExactly("America/St_Johns");
    }
  }

  @Test
  void aParameterKeepsItsOwnTypeBesideANarrowerColumn() throws SQLException {
    run(KINDS, "INSERT INTO kinds (i, n, v) VALUES (3, 1, 'a')");
    PreparedStatement query =
        connection.prepareStatement(
            "SELECT ?, i * ? FROM kinds WHERE i > ? AND n < ? AND v <> ? LIMIT ?");
    query.setString(1, "x");
    query.setDouble(2, 0.5);
    query.setDouble(3, 2.6);
    query.setBigDecimal(4, new BigDecimal("1.000001"));
    query.setString(5, "a".repeat(30));
    query.setLong(6, 5);
    assertThat(Sql.lines(query.executeQuery())).containsExactly("x, 1.5");
  }

  @Test
  void aBatchIsStoredWholeOrNotAtAll() throws SQLException {
    PreparedStatement insert = connection.prepareStatement("INSERT INTO sensor VALUES (?, 'a', ?)");
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 100; i++) {
        insert.setTimestamp(1, round == 1 && i == 70 ? null : new Timestamp(i));
        insert.setInt(2, i);
        insert.addBatch();
      }
      if (round == 0) {
        assertThat(insert.executeBatch()).hasSize(100).containsOnly(1);
      }
    }
    assertFails("23502", insert::executeBatch);
    assertThat(run("SELECT count(*), sum(temp) FROM sensor")).containsExactly("100, 4950");
  }

  @Test
  void aPortalGivesHistoryInPortionsAndALiveRowAtOnce() throws SQLException {
    try (Connection own = Clients.pgjdbc(server, "defaultRowFetchSize", "50")) {
      own.setAutoCommit(false);
      ResultSet digits = own.createStatement().executeQuery("SELECT n FROM digits");
      server.awaitRunning(1);
      assertThat(Sql.lines(digits)).hasSize(500).endsWith("499");
      run(Shared.reading(1));
      ResultSet live =
          own.createStatement().executeQuery("SELECT STREAM temp FROM sensor WHERE _offset >= 0");
      assertThat(Sql.lines(live, 1)).containsExactly("1");
      run(Shared.reading(2));
      assertThat(live.next() ? live.getInt(1) : 0).isEqualTo(2);
      own.commit();
      server.awaitRunning(0);
    }
  }

  @Test
  void copyFollowsAStreamUntilTheClientGoes() throws SQLException {
    try (Connection own = Clients.pgjdbc(server)) {
      Sql.lastLines(own, "SET TIME ZONE 'UTC'");
      org.postgresql.copy.CopyOut live =
          copier(own).copyOut("COPY (SELECT STREAM * FROM sensor) TO STDOUT");
      run(Shared.reading(7));
      assertThat(new String(live.readFromCopy(), UTF_8))
          .isEqualTo("2024-01-01 00:00:00+00\ta\t7\n");
      own.abort(Runnable::run);
    }
    server.awaitRunning(0);
  }

  @Test
  void anUnreadResultIsFreedAndItsConnectionStays() throws SQLException {
    try (Connection own = Clients.pgjdbc(server, "defaultRowFetchSize", "1")) {
      own.setAutoCommit(false);
      run(Shared.reading(1));
      ResultSet live =
          own.createStatement().executeQuery("SELECT STREAM * FROM sensor WHERE _offset >= 0");
      await()
          .until(
              () -> {
                server.pass(Duration.ofHours(1));
                return Activity.of(server.engine()).runningCount() == 0;
              });
      assertThatThrownBy(() -> Sql.lines(live)).hasMessageContaining("unread for too long");
      assertThat(Sql.lastLines(own, "SELECT 1")).containsExactly("1");
    }
  }

  @Test
  void whatWouldGrowWithoutEndIsRefused() {
    assertFails("54000", () -> run("SELECT unnest((".repeat(45) + "SELECT 1" + "))".repeat(45)));
    assertFails("54000", () -> run("SELECT 1" + "::int".repeat(30_000)));
    String counting =
        "WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 3) SELECT * FROM t";
    assertThatThrownBy(() -> run(counting)).hasMessageContaining("one step only");
  }

  private static CopyManager copier(Connection of) throws SQLException {
    return of.unwrap(PGConnection.class).getCopyAPI();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "CSV HEADER", "(FORMAT csv, DELIMITER ';', ESCAPE '\\', NULL 'x')", "BINARY"})
  void whatCopyWritesItReadsBackHoweverItIsCut(String options) throws Exception {
    run(
        KINDS,
        "INSERT INTO kinds (v) VALUES (''), ('x'), ('\\N'), ('\\.'), (E'a\\r\\n\\t;,\"\\\\'), (NULL)",
        "INSERT INTO kinds VALUES (true, 1, 2, 3, 4.5, 1e-9, 0.00001, 'é', '\\x5c00'::bytea, '2024-02-29', '10:00:00',"
            + " '2024-01-01 00:00:00.5', '{1,NULL}'::float8[], ARRAY['a b', '\"'])");
    List<String> before = server.sql("SELECT * FROM kinds");
    ByteArrayOutputStream data = new ByteArrayOutputStream();
    assertThat(copier(connection).copyOut("COPY kinds TO STDOUT " + options, data)).isEqualTo(7);
    for (int size : List.of(1, 7, 1000)) {
      run(KINDS);
      copier(connection)
          .copyIn(
              "COPY public.kinds FROM STDIN " + options,
              new ByteArrayInputStream(data.toByteArray()),
              size);
      assertThat(server.sql("SELECT * FROM kinds")).isEqualTo(before);
    }
  }

  @Test
  void aCopyWithOneBadRowStoresNone() throws Exception {
    String rows = "1.5\t2024-01-01 10:00:00+02\n".repeat(70_000);
    String copy = "COPY sensor (temp, time) FROM STDIN";
    assertThatThrownBy(
            () ->
                copier(connection)
                    .copyIn(copy, new StringReader(rows + "warm\t2024-01-01\n" + rows)))
        .hasMessageContaining("Record 70001, column temp: 'warm'");
    assertThat(copier(connection).copyIn(copy, new StringReader(rows))).isEqualTo(70_000);
    assertThat(server.sql("SELECT count(*), sum(temp), max(time) FROM sensor"))
        .containsExactly("70000, 105000.0, 2024-01-01 08:00:00.000");
  }

  @Test
  void cancelAndTimeoutStopOneStatement() throws Exception {
    String endless =
        "SELECT sum(a.n * b.n * c.n * d.n) FROM digits a, digits b, digits c, digits d";
    Statement statement = connection.createStatement();
    Future<Boolean> running = Shared.inBackground(() -> statement.execute(endless));
    server.awaitRunning(1);
    statement.cancel();
    assertThatThrownBy(running::get).cause().hasFieldOrPropertyWithValue("SQLState", "57014");
    try (Connection own = Clients.pgjdbc(server, "options", "-c statement_timeout=20")) {
      assertThatThrownBy(() -> Sql.lastLines(own, endless))
          .hasMessageContaining("statement_timeout");
    }
    assertThat(run("SELECT 1")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1::int8, 'é' FROM nowhere             | 42P01 | 26
          SELECT temp::float4, heat FROM sensor        | 42703 | 22
          SELECT nothing(1)                            | 42883 | 8
          SELECT 1 FROM sensor WHERE WHERE             | 42601 | 28
          SELECT 'noon'::timestamptz                   | 22007 | 8
          SELECT 1 / 0                                 | 22012 | 0
          CREATE STREAM sensor (time TIMESTAMP)        | 42P07 | 15
          SET work_mem = '1GB'                         | 42704 | 0
          SET standard_conforming_strings = off        | 22023 | 0
          BEGIN ISOLATION LEVEL SERIALIZABLE           | 22023 | 0
          """)
  void anErrorHasItsStateAndItsPlace(String sql, String state, int position) {
    assertThatThrownBy(() -> run(sql))
        .isInstanceOfSatisfying(
            PSQLException.class,
            error -> {
              assertThat(error.getSQLState()).isEqualTo(state);
              assertThat(error.getServerErrorMessage().getPosition()).isEqualTo(position);
            });
  }

  @Test
  void aRollbackThatCannotUndoAWriteSaysSo() throws SQLException {
    run(
        "BEGIN",
        "SELECT 1",
        "ROLLBACK",
        "BEGIN",
        Shared.reading(1),
        "SAVEPOINT a",
        "ROLLBACK TO a");
    assertThatThrownBy(() -> run("ROLLBACK")).hasMessageContaining("ROLLBACK undid nothing");
    assertFails("25006", () -> run("BEGIN READ ONLY", Shared.reading(2)));
    assertThat(run("ROLLBACK", Shared.reading(3), "SELECT temp FROM sensor"))
        .containsExactly("1", "3");
  }

  @Test
  void aPreparedStatementFollowsAReplacedTable() throws SQLException {
    try (Connection own = Clients.pgjdbc(server, "prepareThreshold", "1")) {
      PreparedStatement query = own.prepareStatement("SELECT * FROM changing");
      for (String type : List.of("INTEGER", "VARCHAR")) {
        run("CREATE OR REPLACE TABLE changing (x " + type + ")", "INSERT INTO changing VALUES (1)");
        assertThat(Sql.lines(query.executeQuery())).containsExactly("1");
        assertThat(Sql.lines(query.executeQuery())).containsExactly("1");
      }
    }
  }

  @Test
  void aQuestionMarkInARowPatternIsAQuantifier() throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT n FROM (SELECT i FROM generate_series(1, 3) AS i) MATCH_RECOGNIZE (ORDER BY i MEASURES count(*) AS n PATTERN (a (b+?)?) DEFINE b AS i > 0)")) {
      assertThat(Sql.lines(rows, 2)).containsExactly("2", "1");
    }
  }

  @Test
  void aWarningIsANotice() throws SQLException {
    run(
        "CREATE STREAM strict (time TIMESTAMP, v DOUBLE) WITH (lateness = 0 SECONDS)",
        "CREATE DETECTOR high ON strict WINDOW 1 SECOND METRICS (avg(v) > 5)",
        "INSERT INTO strict VALUES ('2024-01-01 00:00:10', 1), ('2024-01-01 00:00:11', 1)");
    Statement late = connection.createStatement();
    late.execute("INSERT INTO strict VALUES ('2024-01-01 00:00:01', 1)");
    assertThat((Throwable) late.getWarnings()).hasMessageContaining("late");
  }
}
