package dev.tufa.adapter.durability;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BoundsTest {
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)";
  private static final String RULE =
      " ON s PARTITION BY v WINDOW 1 HOUR METRICS (v >= median(v), prev(v) = v)";

  private Site site;

  @BeforeEach
  void open(@TempDir Path root) {
    site = new Site(root.resolve("data"));
  }

  @AfterEach
  void close() {
    site.close();
  }

  @ParameterizedTest
  @CsvSource({"max_keys, 5, 100", "max_state_bytes, 1 KB, 1 GB", "max_frame_rows, 3, 1000"})
  void aDetectorPastALimitStopsAloneAndResumesWhenItIsRaised(String limit, String low, String high)
      throws SQLException {
    site.run(
        STREAM + " WITH (retention = 1 SECOND)",
        "CREATE DETECTOR bound" + RULE + " WITH (" + limit + " = " + low + ")",
        "CREATE DETECTOR unbound" + RULE);
    for (int i = 0; i < 3; i++) {
      site.addSeries(Duration.ofMinutes(1), IntStream.range(0, 100).mapToDouble(n -> n % 10));
    }
    site.pass(Duration.ofMinutes(1));
    site.maintain();
    assertThat(site.rows("SELECT name, status, last_error FROM sys.detectors ORDER BY name"))
        .satisfiesExactly(
            bound -> assertThat(bound).startsWith("bound|stopped|").contains(limit),
            free -> assertThat(free).isEqualTo("unbound|running|null"));
    assertThat(site.run("SELECT * FROM bound")).singleElement().asString().contains("has stopped");
    site.run("ALTER DETECTOR bound SET (" + limit + " = " + high + ")");
    assertThat(site.rows("SELECT * FROM bound"))
        .isNotEmpty()
        .isEqualTo(site.rows("SELECT * FROM unbound"));
    site.restart();
    site.add("10:00:00", "a", 1);
    assertThat(site.rows("SELECT status FROM sys.detectors")).containsOnly("running");
  }

  @Test
  void stateThatNoWindowCanReachIsFreed() {
    site.run(
        STREAM, "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 MINUTE METRICS (median(v) > 0)");
    for (int key = 0; key < 3; key++) {
      site.run(
          IntStream.range(0, 500)
              .mapToObj(n -> "(TIMESTAMP '2024-03-01 10:00:00', 'k', " + n + ")")
              .collect(joining(", ", "INSERT INTO s VALUES ", ""))
              .replace("'k'", "'k" + key + "'"));
    }
    String memory = "SELECT memory_bytes FROM sys.detectors";
    long before = Long.parseLong(site.rows(memory).get(0));
    site.pass(Duration.ofHours(1));
    assertThat(Long.parseLong(site.rows(memory).get(0))).isLessThan(before / 5);
  }

  @Test
  void anOffsetThatIsGoneIsAnErrorThatNamesTheOldest() throws SQLException {
    site.run(STREAM, "CREATE DETECTOR d ON s METRICS (v > 0) WITH (retention = '1 DAY, 1 GB')");
    site.addSeries(Duration.ofSeconds(1), DoubleStream.generate(() -> 1).limit(1000));
    site.pass(Duration.ofDays(2));
    site.addSeries(Duration.ofSeconds(1), DoubleStream.generate(() -> 1).limit(500));
    site.maintain();
    assertThat(site.rows("SELECT count(*) FROM s")).containsExactly("1500");
    assertThat(site.rows("SELECT min(_offset) FROM d")).containsExactly("1000");
    site.run("ALTER STREAM s SET (retention = 1 DAY)");
    site.restart();
    site.maintain();
    assertThat(site.rows("SELECT row_count, first_offset FROM sys.streams"))
        .containsExactly("500|1000");
    for (String select : List.of("SELECT", "SELECT STREAM")) {
      assertThatThrownBy(() -> site.rows(select + " * FROM s WHERE _offset >= 999"))
          .hasMessageContaining("The oldest offset is 1000");
    }
  }

  @Test
  void aBadSettingIsRefusedWithTheFormsThatWork() {
    site.run(STREAM, "CREATE DETECTOR d ON s METRICS (v > 0)");
    assertThatThrownBy(() -> site.run("ALTER STREAM s SET (retention = 7)"))
        .hasMessageContaining("7 DAYS");
    assertThatThrownBy(() -> site.run("ALTER STREAM s SET (latency = 1 SECOND)"))
        .hasMessageContainingAll("There is no option latency", "retention", "lateness");
    assertThatThrownBy(() -> site.run("ALTER DETECTOR d SET (max_state_bytes = 0)"))
        .hasMessageContaining("512 MB");
  }
}
