package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real server is frozen, and then killed, each for longer than its devices may be silent. */
class OutageIT {
  private static final long OUTAGE_MILLIS = 4_500;

  @TempDir Path root;

  private static void report(Sql tufa, int devices) throws SQLException {
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC);
    tufa.insert("s", IntStream.range(0, devices).mapToObj(n -> List.of(now, n)).toList());
  }

  private static void signal(String name, ServerProcess server)
      throws IOException, InterruptedException {
    String kill = Prerequisites.program("kill").toString();
    assertThat(new ProcessBuilder(kill, name, "" + server.pid()).start().waitFor()).isZero();
  }

  @Test
  @Timeout(120)
  void onlyTheDeviceThatHasStoppedIsRaised() throws Exception {
    Path data = root.resolve("data");
    try (ServerProcess server = ServerProcess.brief(data);
        Sql tufa = server.connect()) {
      tufa.run(
          "CREATE STREAM s (time TIMESTAMP, device INTEGER)",
          "CREATE ALERT dead ON s PARTITION BY device WHEN SILENT FOR 4 SECONDS");
      report(tufa, 101);
      signal("-STOP", server);
      Thread.sleep(OUTAGE_MILLIS);
      signal("-CONT", server);
      report(tufa, 101);
    }
    Thread.sleep(OUTAGE_MILLIS);
    try (ServerProcess server = ServerProcess.brief(data);
        Sql tufa = server.connect()) {
      do {
        report(tufa, 100);
        Thread.sleep(100);
      } while (tufa.lines("SELECT * FROM dead").isEmpty());
      assertThat(tufa.lines("SELECT device, state FROM dead")).containsExactly("100, RAISED");
    }
  }
}
