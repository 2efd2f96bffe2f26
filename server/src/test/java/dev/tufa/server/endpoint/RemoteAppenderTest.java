package dev.tufa.server.endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.client.driver.RemoteAppender;
import dev.tufa.server.fixture.Client;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Sql;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RemoteAppenderTest {
  private final TestServer server = new TestServer();
  private Sql sql;

  @BeforeEach
  void connect() throws SQLException {
    sql = new Sql(server.connect(Client.THIN));
    sql.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, n INTEGER)");
  }

  @AfterEach
  void stop() throws SQLException {
    sql.close();
    server.close();
  }

  @Test
  void rowsAreStoredInOrderAndABadOneAloneIsDropped() throws SQLException {
    try (RemoteAppender rows = RemoteAppender.open(sql.connection(), "S")) {
      for (int i = 0; i < 500_000; i++) {
        rows.append(i).append("k" + i % 7).append(i).endRow();
      }
      assertThatThrownBy(() -> rows.appendRow(1L, "a", "many"))
          .isInstanceOf(SQLException.class)
          .hasMessageContaining("Column n");
      rows.appendRow(Instant.ofEpochMilli(500_000), null, 500_000);
      rows.flush();
      assertThat(rows.storedRows()).isEqualTo(500_001);
      assertThat(
              sql.text(
                  "SELECT count(*), count(k) FROM s WHERE n = _offset AND n = unix_millis(time)"))
          .isEqualTo("500001, 500000");
    }
  }

  @Test
  void longTextsStayWithinTheLimitOfARequest() throws SQLException {
    String text = "x".repeat(100_000);
    try (RemoteAppender rows = RemoteAppender.open(sql.connection(), "s")) {
      for (int i = 0; i < 700; i++) {
        rows.appendRow(i, i + text, i);
      }
    }
    assertThat(sql.text("SELECT count(*) FROM s")).isEqualTo("700");
  }

  @Test
  void afterAFailureNothingMoreIsSent() throws SQLException {
    RemoteAppender rows = RemoteAppender.open(sql.connection(), "s");
    rows.appendRow(1, "a", 1);
    rows.flush();
    sql.run("DROP STREAM s");
    rows.appendRow(2, "a", 2);
    assertThatThrownBy(rows::flush).hasMessageContaining("after storing its first 1 rows");
    sql.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, n INTEGER)");
    rows.appendRow(3, "a", 3);
    assertThatThrownBy(rows::close).isInstanceOf(SQLException.class);
    assertThat(sql.text("SELECT count(*) FROM s")).isEqualTo("0");
    assertThatThrownBy(() -> RemoteAppender.open(sql.connection(), "s\" --"))
        .hasMessageContaining("s\" --");
  }
}
