package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rules whose state is larger than the heap. {@code bench/run keys} has 20 million keys. */
class ManyKeysIT {
  private static final String[] JAVA = {"-Xmx256m", "-XX:TieredStopAtLevel=1"};
  private static final int KEYS = 500_000;
  private static final String STATUS =
      "SELECT name, status, key_count, last_error FROM sys.detectors ORDER BY name";

  @Test
  void keysThatNeverRepeatStopNoRuleAndOutliveAKill(@TempDir Path root) throws Exception {
    Path data = root.resolve("data");
    List<String> well = List.of("many, running, " + KEYS + ", null", "small, running, 1000, null");
    try (ServerProcess server = new ServerProcess(data, JAVA);
        Sql tufa = server.connect()) {
      tufa.run(
          "CREATE TABLE numbers (n INT)",
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v INT)",
          "CREATE DETECTOR many ON s PARTITION BY k WINDOW 1 SECOND METRICS (sum(v) = 7)"
              + " WITH (snapshot_every = 200000)",
          "CREATE DETECTOR small ON s PARTITION BY v METRICS (v <> prev(v))");
      tufa.insert("numbers", IntStream.range(0, 1000).mapToObj(List::of).toList());
      addRows(tufa, "00:00:00", "TRUE");
      assertThat(tufa.lines("SELECT count(*) FROM many")).containsExactly("0");
      assertThat(tufa.lines(STATUS)).isEqualTo(well);
      server.kill();
    }
    try (ServerProcess server = new ServerProcess(data, JAVA);
        Sql tufa = server.connect()) {
      addRows(tufa, "00:00:05", "b.n < 10");
      assertThat(tufa.lines("SELECT count(*), count(DISTINCT k) FROM many"))
          .containsExactly("500, 500");
      assertThat(tufa.lines(STATUS)).isEqualTo(well);
    }
  }

  private static void addRows(Sql tufa, String time, String condition) throws SQLException {
    tufa.run(
        ("INSERT INTO s SELECT TIMESTAMP '2020-01-01 %s', concat('request-', a.n, '-', b.n), b.n"
                + " FROM numbers a, numbers b WHERE a.n < %d AND %s")
            .formatted(time, KEYS / 1000, condition));
  }
}
