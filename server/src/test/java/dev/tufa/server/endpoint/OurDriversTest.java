package dev.tufa.server.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.server.fixture.Client;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Sql;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What our own drivers add to Apache's, embedded and remote alike. */
@ParameterizedClass
@EnumSource(names = {"EMBEDDED", "THIN"})
class OurDriversTest {
  private static final String FOLLOW = "SELECT STREAM temp FROM sensor";

  @org.junit.jupiter.params.Parameter Client client;
  private TestServer server;
  private Connection connection;

  @BeforeEach
  void start() throws SQLException {
    server = new TestServer();
    server.sql(Shared.SENSOR);
    connection = server.connect(client);
  }

  @AfterEach
  void stop() throws SQLException {
    connection.close();
    server.awaitRunning(0);
    server.close();
  }

  @Test
  void aLoneAnomalyArrivesWithNoFurtherRow() throws SQLException {
    server.sql("CREATE DETECTOR hot ON sensor METRICS (temp > 65 AS too_hot)");
    ResultSet anomalies = connection.createStatement().executeQuery("SELECT STREAM * FROM hot");
    server.sql(Shared.reading(20), Shared.reading(70));
    assertThat(anomalies.next()).isTrue();
    assertThat(anomalies.getString("anomaly_string")).isEqualTo("too_hot");
  }

  @Test
  void cancelWakesTheReaderAndFreesTheQuery() throws Exception {
    Statement statement = connection.createStatement();
    Future<Boolean> reader = Shared.inBackground(statement.executeQuery(FOLLOW)::next);
    assertThat(server.sql("SELECT kind, statement FROM sys.queries"))
        .contains("LIVE_QUERY, " + FOLLOW);
    statement.cancel();
    assertThatThrownBy(reader::get).cause().hasFieldOrPropertyWithValue("SQLState", "57014");
    server.awaitRunning(0);
    assertThat(Sql.lines(statement.executeQuery("VALUES 1"))).containsExactly("1");
  }

  @Test
  void closingAnythingFreesTheQuery() throws Exception {
    for (int level = 0; level < 3; level++) {
      Statement statement = connection.createStatement();
      ResultSet rows = statement.executeQuery(FOLLOW);
      Future<Boolean> reader = Shared.inBackground(rows::next);
      server.awaitRunning(1);
      List.<AutoCloseable>of(rows, statement, connection).get(level).close();
      server.awaitRunning(0);
      assertThatThrownBy(reader::get).hasCauseInstanceOf(SQLException.class);
    }
  }

  @Test
  void aTimeoutEndsTheWaitAndFreesTheQuery() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    assertThatThrownBy(() -> statement.executeQuery(FOLLOW).next())
        .isInstanceOf(SQLTimeoutException.class);
    server.awaitRunning(0);
  }

  @Test
  void cancelStopsALongInsert() throws Exception {
    server.sql(Shared.reading(1), Shared.DIGITS);
    Statement statement = connection.createStatement();
    Future<Integer> insert =
        Shared.inBackground(
            () ->
                statement.executeUpdate(
                    "INSERT INTO sensor (time, temp) SELECT max(time), sum(sin(a.n + b.n + c.n + d.n)) FROM sensor, digits a, digits b, digits c, digits d"));
    server.awaitRunning(1);
    statement.cancel();
    assertThatThrownBy(insert::get).cause().hasFieldOrPropertyWithValue("SQLState", "57014");
  }

  @Test
  void anInstantIsTheSameInEveryZone() throws SQLException {
    // This hour does not exist on the clocks of Berlin.
    Instant instant = Instant.parse("2024-03-31T02:30:00.123Z");
    LocalDateTime utc = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO sensor (time) VALUES (?)")) {
      for (Object value :
          List.of(
              instant,
              utc,
              instant.atOffset(ZoneOffset.ofHours(8)),
              instant.atZone(ZoneId.of("Europe/Berlin")),
              Timestamp.from(instant),
              "2024-03-31 02:30:00.123")) {
        insert.setObject(1, value);
        insert.executeUpdate();
      }
    }
    ResultSet rows = connection.createStatement().executeQuery("SELECT DISTINCT time FROM sensor");
    rows.next();
    assertThat(
            List.of(
                rows.getTimestamp(1).toInstant(),
                rows.getObject(1, Instant.class),
                rows.getObject(1, OffsetDateTime.class).toInstant()))
        .containsOnly(instant);
    assertThat(rows.getObject(1, LocalDateTime.class)).isEqualTo(utc);
    assertThat(rows.getDate(1)).isEqualTo(Date.valueOf("2024-03-31"));
    assertThat(
            rows.getTimestamp(1, Calendar.getInstance(TimeZone.getTimeZone("Asia/Shanghai")))
                .toInstant())
        .isEqualTo(instant.minus(Duration.ofHours(8)));
    assertThat(rows.next()).isFalse();
  }

  @Test
  void aLocalZoneMakesATimestampReadAsItIsStored() throws SQLException {
    try (Connection local =
            DriverManager.getConnection(
                (client == Client.THIN ? server.jdbcUrl() : "jdbc:tufa:") + ";timeZone=local");
        ResultSet rows =
            local.createStatement().executeQuery("VALUES TIMESTAMP '2024-01-01 08:00:00'")) {
      rows.next();
      assertThat(rows.getTimestamp(1)).isEqualTo(Timestamp.valueOf("2024-01-01 08:00:00"));
    }
  }

  @Test
  void valuesConvertOrAreRefusedButNeverWrap() throws SQLException {
    ResultSet rows =
        connection
            .createStatement()
            .executeQuery(
                "SELECT 5000000000 AS big, '12' AS digits, 2.9e0, ARRAY[1e0, 2e0], ROW(1, 'a')");
    assertThatThrownBy(() -> rows.getInt(1)).hasMessageContaining("no current row");
    rows.next();
    assertThatThrownBy(() -> rows.getInt("big"))
        .isInstanceOf(SQLDataException.class)
        .hasMessageContaining("'big'");
    assertThatThrownBy(() -> rows.getInt("bog")).hasMessageContaining("big, digits");
    assertThat(List.of(rows.getInt(2), rows.getInt(3))).containsExactly(12, 2);
    assertThat((Double[]) rows.getArray(4).getArray()).containsExactly(1.0, 2.0);
    assertThat(((Struct) rows.getObject(5)).getAttributes()).containsExactly(1, "a");
  }

  @Test
  void aStatementOfTheWrongKindIsNotRun() throws SQLException {
    assertThatThrownBy(() -> connection.createStatement().executeQuery(Shared.reading(1)))
        .hasMessageContaining("executeUpdate");
    assertThat(server.sql("SELECT * FROM sensor")).isEmpty();
  }

  @Test
  void aPreparedInsertFollowsAReplacedStream() throws SQLException {
    PreparedStatement insert =
        connection.prepareStatement("INSERT INTO sensor (time, temp) VALUES (?, ?)");
    server.sql("DROP STREAM sensor", "CREATE STREAM sensor (time TIMESTAMP, temp INTEGER)");
    insert.setLong(1, 0);
    insert.setDouble(2, 7);
    insert.executeUpdate();
    assertThat(server.sql("SELECT temp FROM sensor")).containsExactly("7");
  }

  @Test
  void aLateRowAndAnEmptyRollbackGiveWarnings() throws SQLException {
    server.sql(
        "CREATE DETECTOR hot ON sensor WINDOW 1 SECOND METRICS (avg(temp) > 65)",
        "INSERT INTO sensor VALUES (TIMESTAMP '2024-01-01 00:00:09', 'a', 1)");
    connection.setAutoCommit(false);
    Statement statement = connection.createStatement();
    statement.executeUpdate(Shared.reading(1));
    assertThat(statement.getWarnings().getMessage()).contains("late");
    connection.rollback();
    assertThat(connection.getWarnings().getMessage()).contains("Nothing was rolled back");
  }

  @Test
  void aSettingThatHasNoEffectGivesOneWarning() throws SQLException {
    connection.setSchema("PUBLIC");
    connection.createStatement(ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_READ_ONLY).close();
    assertThat((Object) connection.getWarnings()).isNull();
    connection.setSchema("sys");
    connection
        .createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)
        .close();
    connection
        .prepareStatement("VALUES 1", ResultSet.TYPE_FORWARD_ONLY, ResultSet.CONCUR_UPDATABLE)
        .close();
    assertThat((Iterable<Throwable>) connection.getWarnings())
        .satisfiesExactly(
            first -> assertThat(first).hasMessageContaining("schema stays public"),
            second -> assertThat(second).hasMessageContaining("forward-only"));
  }

  @Test
  void theMetadataListsFunctionsAndAnswersEveryCall() throws Exception {
    DatabaseMetaData metadata = connection.getMetaData();
    assertThat(metadata.getDatabaseProductName()).isEqualTo("Tufa");
    assertThat(metadata.getDatabaseProductVersion()).matches("\\d+\\.\\d+.*");
    assertThat(Sql.lines(metadata.getFunctions(null, null, "%\\_window"), "FUNCTION_NAME"))
        .containsExactly("changepoint_window", "outlier_window");
    assertThat(
            Sql.lines(metadata.getFunctionColumns(null, null, "outlier_window", null), "REMARKS"))
        .containsExactly("null", "null", "optional", "optional");
    for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
      Object[] arguments =
          Stream.of(method.getParameterTypes())
              .map(com.google.common.base.Defaults::defaultValue)
              .toArray();
      assertThat(method.invoke(metadata, arguments)).as(method.getName()).isNotNull();
    }
  }
}
