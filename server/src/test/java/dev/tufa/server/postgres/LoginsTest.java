package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.server.cli.Main;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.server.security.UsersFile;
import dev.tufa.testing.Sql;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same users, roles, limits and TLS as for the other protocols. */
class LoginsTest {
  private static final String PASSWORD = "pass:wörd 1";

  /** As the first version wrote it. */
  private static final String RELEASED_USER =
      "reader read pbkdf2-sha256$600000$cryUB_LiZyby_Am9_hI7Hg$wNtFCBqDZmOaYdUoaPhOU-005MZFoB6QxvorOjw0S28\n";

  @TempDir static Path data;
  private static TestServer server;

  @BeforeAll
  static void start() throws Exception {
    InputStream typed = new ByteArrayInputStream((PASSWORD + "\n").getBytes(UTF_8));
    Main.run(
        typed,
        OutputStream.nullOutputStream(),
        System.err,
        "secure",
        "--data",
        data.toString(),
        "localhost");
    Files.writeString(
        data.resolve("users"), RELEASED_USER, java.nio.file.StandardOpenOption.APPEND);
    server = new TestServer(data, Limits.DEFAULT);
    server.sql(Shared.SENSOR);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static String psql(String user, String password, String sslMode, String... commands)
      throws IOException {
    ProcessBuilder psql = Clients.psql(server, user, password, commands);
    psql.environment().put("PGSSLMODE", sslMode);
    psql.environment().put("PGSSLROOTCERT", data.resolve("tls/certificate.pem").toString());
    return Clients.output(psql, "");
  }

  @Test
  void aUserOfTheFirstVersionLogsInByScramAndKeepsTheRole() throws IOException {
    assertThat(
            psql(
                "reader",
                PASSWORD,
                "verify-ca",
                "SELECT user_name FROM sys.queries",
                Shared.reading(1),
                "COPY sensor FROM STDIN"))
        .isEqualTo(
            """
            reader
            ERROR:  INSERT needs the role write, and yours is read.
            ERROR:  COPY needs the role write, and yours is read.
            """);
  }

  @Test
  void aWrongPasswordAndAnUnknownUserLookAlike() throws IOException {
    assertThat(psql("admin", "wrong", "require", "SELECT 1"))
        .endsWith("FATAL:  The user or the password is wrong.\n")
        .isEqualTo(psql("nobody", PASSWORD, "require", "SELECT 1"));
    assertThatThrownBy(
            () ->
                Clients.pgjdbc(server, "user", "admin", "password", "wrong", "sslmode", "require"))
        .hasFieldOrPropertyWithValue("SQLState", "28P01");
  }

  @Test
  void nothingIsServedInTheClear() throws IOException {
    assertThat(psql("admin", PASSWORD, "disable", "SELECT 1")).contains("This server needs TLS");
  }

  @Test
  void aRemovedUserIsOutAtOnce(@TempDir Path other) throws Exception {
    Files.copy(data.resolve("users"), other.resolve("users"));
    try (TestServer plain = new TestServer(other, Limits.DEFAULT);
        Connection idle = Clients.pgjdbc(plain, "user", "reader", "password", PASSWORD);
        Connection following = Clients.pgjdbc(plain, "user", "reader", "password", PASSWORD)) {
      plain.sql(Shared.SENSOR);
      Future<List<String>> live =
          Shared.inBackground(() -> Sql.lastLines(following, "SELECT STREAM * FROM sensor"));
      plain.awaitRunning(1);
      new UsersFile(other).remove("reader");
      assertThatThrownBy(live::get).hasMessageContaining("cancelled");
      assertThatThrownBy(() -> Sql.lastLines(idle, "SELECT 1"))
          .hasMessageContaining("Log in again");
    }
  }

  @Test
  void theLimitsOnConnectionsAndRequestsHold() throws SQLException {
    try (TestServer small = new TestServer(null, new Limits(1, 1, 20_000, Duration.ofMinutes(1)));
        Connection first = Clients.pgjdbc(small)) {
      assertThatThrownBy(() -> Clients.pgjdbc(small))
          .hasFieldOrPropertyWithValue("SQLState", "53300");
      assertThatThrownBy(() -> Sql.lastLines(first, "SELECT '" + "x".repeat(20_000_000) + "'"))
          .hasMessageContaining("over the limit of 20000 bytes");
    }
  }
}
