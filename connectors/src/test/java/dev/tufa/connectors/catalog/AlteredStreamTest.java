package dev.tufa.connectors.catalog;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlteredStreamTest {
  @TempDir Path folder;

  private static void send(int port, String line) throws IOException {
    try (Socket socket = Loopback.connect(port)) {
      socket.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
    }
  }

  private static void awaitRows(Sql tufa, int count) throws Exception {
    eventually(() -> assertThat(tufa.text("SELECT count(*) FROM t")).isEqualTo("" + count));
  }

  @Test
  void sendersAndTargetsNeedNotKnowOfAChange() throws Exception {
    int csv = Loopback.freePort();
    int json = Loopback.freePort();
    Path data = folder.resolve("data");
    Path file = folder.resolve("out.csv");
    String database = "jdbc:sqlite:" + folder.resolve("out.db");
    String sink = "CREATE OR REPLACE SINK saved FROM %s WITH (type = file, path = '" + file + "')";
    try (Sql tufa = Sql.inFolder(data)) {
      tufa.run(
          "CREATE STREAM s (k VARCHAR, spare INT, v INT)",
          "CREATE SOURCE lines INTO s WITH (type = tcp, format = csv, port = %d)".formatted(csv),
          "CREATE SOURCE objects INTO s WITH (type = tcp, port = %d)".formatted(json),
          "ALTER STREAM s DROP spare",
          sink.formatted("s"),
          "CREATE SINK copied FROM s WITH (type = jdbc, url = '%s')".formatted(database),
          "INSERT INTO s VALUES ('a', 1)",
          "ALTER STREAM s ADD unit VARCHAR, RENAME v TO temp, ALTER temp TYPE DOUBLE, RENAME TO t",
          sink.formatted("t"));
      assertThatThrownBy(() -> tufa.run("ALTER STREAM t DROP k"))
          .hasMessageContainingAll("break the sink", "It sends the column k");
      send(csv, "b,0,2.5\nc,0,3,C");
      awaitRows(tufa, 3);
    }
    try (Sql tufa = Sql.inFolder(data);
        Sql copy = Sql.open(database)) {
      send(json, "{\"k\":\"d\",\"temp\":4,\"unit\":\"F\"}");
      awaitRows(tufa, 4);
      assertThat(tufa.lines("SELECT * FROM t"))
          .containsExactly("a, 1.0, null", "b, 2.5, null", "c, 3.0, C", "d, 4.0, F");
      eventually(
          () -> assertThat(Files.readString(file)).matches("k,v\na,1(.0)?\nb,2.5\nc,3.0\nd,4.0\n"));
      eventually(
          () ->
              assertThat(copy.lines("SELECT k FROM s WHERE v > 0"))
                  .containsExactly("a", "b", "c", "d"));
    }
  }
}
