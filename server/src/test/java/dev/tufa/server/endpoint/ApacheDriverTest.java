package dev.tufa.server.endpoint;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.jdbc.Activity;
import dev.tufa.server.fixture.Client;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.testing.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The faults of Apache's driver that the server keeps from its users. */
@ParameterizedClass
@EnumSource(names = {"APACHE_JSON", "APACHE_1_23_PROTOBUF"})
class ApacheDriverTest {
  private static final Duration PAST_IDLE = Limits.DEFAULT.idleTime().plusSeconds(1);

  @org.junit.jupiter.params.Parameter Client client;
  private TestServer server;

  @BeforeEach
  void start() throws SQLException {
    server = new TestServer(null, new Limits(100, 200, 1 << 20, Limits.DEFAULT.idleTime()));
    server.sql(
        Shared.SENSOR,
        IntStream.range(0, 150)
            .mapToObj(i -> "('2024-01-01 00:00:00', 'a', " + i + ")")
            .collect(joining(", ", "INSERT INTO sensor VALUES ", "")));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void anyPathReachesTheServer() throws SQLException {
    try (Connection connection = client.connect(server.address() + "/druid/v2/sql/avatica/")) {
      assertThat(Sql.lastLines(connection, "SELECT count(*) FROM sensor")).containsExactly("150");
    }
  }

  @Test
  void waitMillisLetsAClientThatReadsAheadFollowWithoutLoss() throws Exception {
    server.sql("CREATE DETECTOR hot ON sensor METRICS (temp > 1000)");
    String sql = "SELECT STREAM _offset FROM hot WHERE _offset > ?";
    try (Connection connection = server.connect(client, "waitMillis", "50000");
        PreparedStatement follow = connection.prepareStatement(sql)) {
      for (long last = -1; last < 2; last++) {
        follow.setLong(1, last);
        Future<List<String>> burst = Shared.inBackground(() -> Sql.lines(follow.executeQuery()));
        server.awaitRunning(1);
        server.sql(Shared.reading(2000));
        assertThat(burst.get()).containsExactly(String.valueOf(last + 1));
      }
    }
    try (Connection connection = client.connect(server.address() + "/?waitMillis=1")) {
      assertThat(Sql.lastLines(connection, sql.replace("?", "2"))).isEmpty();
    }
  }

  @Test
  void anErrorInAPreparedStatementComesWithItsMessage() throws SQLException {
    try (Connection connection = server.connect(client);
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT tmep FROM sensor WHERE temp > ? AND device <> '?'");
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO sesnor VALUES (?, 'a', ?)")) {
      query.setInt(1, 5);
      assertThatThrownBy(query::executeQuery).hasMessageContaining("Column 'tmep' not found");
      insert.setTimestamp(1, new Timestamp(0));
      insert.setObject(2, 1.5);
      assertThatThrownBy(insert::executeUpdate).hasMessageContaining("nothing named sesnor");
      insert.addBatch();
      assertThatThrownBy(insert::executeBatch).hasMessageContaining("nothing named sesnor");
    }
  }

  @Test
  void aLiveQueryNeedsNoFullFrame() throws SQLException {
    try (Connection connection = server.connect(client);
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery("SELECT STREAM temp FROM sensor WHERE _offset >= 148")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getInt(1)).isEqualTo(148);
    }
    server.awaitRunning(0);
  }

  @Test
  void abandonedStatementsExpireAndNewClientsAreServed() throws SQLException {
    Connection abandoned = server.connect(client);
    for (int i = 0; i < 200; i++) {
      abandoned.createStatement().executeQuery("SELECT temp FROM sensor");
    }
    assertThatThrownBy(() -> Sql.lastLines(server.connect(client), "VALUES 1"))
        .hasMessageContaining("200 statements are running");
    server.pass(PAST_IDLE);
    assertThat(Sql.lastLines(server.connect(client), "SELECT count(*) FROM sys.queries"))
        .containsExactly("1");
    assertThat(Sql.lastLines(abandoned, "VALUES 1")).containsExactly("1");
  }

  @Test
  void anExpiredStatementFailsAndIsNotRunAgain() throws SQLException {
    Connection connection = server.connect(client);
    Statement writer = connection.createStatement();
    ResultSet rows = connection.createStatement().executeQuery("SELECT temp FROM sensor");
    long started = Activity.of(server.engine()).startedCount();
    server.pass(PAST_IDLE);
    assertThatThrownBy(() -> Sql.lines(rows)).hasMessageContaining("not run again");
    assertThat(Activity.of(server.engine()).startedCount()).isEqualTo(started);
    assertThat(writer.executeUpdate(Shared.reading(1))).isEqualTo(1);
    server.pass(Duration.ofDays(2));
    assertThatThrownBy(() -> writer.execute(Shared.reading(1)))
        .hasMessageContaining("not run again");
    assertThat(Activity.of(server.engine()).startedCount()).isEqualTo(started + 1);
  }

  @Test
  void aDriverThatIsToldToLogsInAgain() throws SQLException {
    try (Connection connection = server.connect(client, "transparent_reconnection", "true")) {
      server.pass(Duration.ofDays(2));
      assertThat(Sql.lastLines(connection, "VALUES 1")).containsExactly("1");
    }
  }

  @Test
  void idleLoginsMakeRoomForNewOnes() throws SQLException {
    for (int i = 0; i < 100; i++) {
      server.connect(client);
    }
    assertThatThrownBy(() -> server.connect(client)).hasMessageContaining("100 connections");
    server.pass(PAST_IDLE);
    assertThat(Sql.lastLines(server.connect(client), "VALUES 1")).containsExactly("1");
  }
}
