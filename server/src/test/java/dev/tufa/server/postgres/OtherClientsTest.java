package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import dev.tufa.server.http.Limits;
import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** psql, Python's clients and the ODBC driver, on a server with users. */
class OtherClientsTest {
  private static final String PASSWORD = "a test's password";

  /** Debian's own, which has its packages whatever else is on the PATH. */
  private static final String PYTHON = "/usr/bin/python3";

  @TempDir static Path data;
  private static TestServer server;

  /** The hash has few iterations, since asyncpg works them out one by one in Python. */
  @BeforeAll
  static void start() throws Exception {
    byte[] hash =
        javax.crypto.SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
            .generateSecret(
                new javax.crypto.spec.PBEKeySpec(
                    PASSWORD.toCharArray(), "salt".getBytes(UTF_8), 4096, 256))
            .getEncoded();
    Files.writeString(
        data.resolve("users"),
        "# Tufa users, version 1\nana write pbkdf2-sha256$4096$salt$"
            + Base64.getUrlEncoder().withoutPadding().encodeToString(hash));
    server = new TestServer(data, Limits.DEFAULT);
    server.sql(Shared.DIGITS, Shared.SENSOR);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void pythonsClientsAndOdbcDoAllThatToolsNeed() throws IOException {
    Prerequisites.require(
        Files.exists(Path.of("/usr/lib/python3/dist-packages/asyncpg")),
        "Debian's Python clients of PostgreSQL are absent");
    String script = Resources.toString(Resources.getResource("postgres/clients.py"), UTF_8);
    assertThat(
            Clients.output(Clients.program(server, "ana", PASSWORD, List.of(PYTHON, "-")), script))
        .isEqualTo("psycopg2\npsycopg\nasyncpg\nsqlalchemy\nodbc\n");
  }

  @Test
  void psqlRunsAScript() throws IOException {
    String script =
        """
        CREATE STREAM typed (time timestamptz, "Device" text);
        \\set device 'it''s'
        INSERT INTO typed VALUES ('2024-05-01 10:00+02', :'device');
        COPY typed FROM STDIN CSV;
        2024-05-01T09:00:00Z,"two
        lines"
        \\.
        \\set FETCH_COUNT 1
        SELECT * FROM typed;
        \\unset FETCH_COUNT
        \\d typed
        SELECT 'é', nothing FROM typed;
        DROP STREAM typed;
        """;
    assertThat(Clients.output(Clients.psql(server, "ana", PASSWORD), script))
        .isEqualTo(
            """
            CREATE STREAM
            INSERT 0 1
            COPY 1
            2024-05-01 08:00:00+00|it's
            2024-05-01 09:00:00+00|two
            lines
            time|timestamp(3) with time zone||not null|
            Device|text|||
            ERROR:  Column 'nothing' not found in any table. The columns of typed are: time, Device.
            LINE 1: SELECT 'é', nothing FROM typed;
                                ^
            DROP STREAM
            """);
  }

  @Test
  void anInterruptInPsqlEndsALiveQuery() throws Exception {
    Process psql =
        Clients.psql(server, "ana", PASSWORD, "COPY (SELECT STREAM * FROM sensor) TO STDOUT")
            .start();
    try {
      server.awaitRunning(1);
      new ProcessBuilder("bash", "-c", "kill -INT " + psql.pid()).start().waitFor();
      assertThat(new String(psql.getInputStream().readAllBytes(), UTF_8))
          .contains("The statement was cancelled.");
    } finally {
      psql.destroy();
    }
    server.awaitRunning(0);
  }
}
