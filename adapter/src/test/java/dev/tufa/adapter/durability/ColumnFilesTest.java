package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What compaction looks like from SQL. */
class ColumnFilesTest {
  private static final String COLUMNS = " (time TIMESTAMP, site VARCHAR, meter INTEGER, v DOUBLE)";

  @TempDir Path root;

  /** Meters that each count up from a value of their own. */
  private static List<List<Object>> readings() {
    double[] totals = new Random(1).ints(20, 0, 1_000_000_000).asDoubleStream().toArray();
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < 10_000; i++) {
      LocalDateTime time = LocalDateTime.of(2024, 1, 1, 0, 0).plusSeconds(i / 20);
      rows.add(List.of(time, "north", i % 20, totals[i % 20] += i % 3));
    }
    return rows;
  }

  @Test
  void aSeriesKeyMakesRowsSmallerAndChangesNoAnswer() throws SQLException {
    List<String> before;
    try (Sql tufa = Sql.inFolder(root)) {
      tufa.run(
          "CREATE STREAM keyed" + COLUMNS + " WITH (series_key = 'site, METER')",
          "CREATE STREAM plain" + COLUMNS + " WITH (series_key = 'site')");
      tufa.insert("keyed", readings());
      tufa.insert("plain", readings());
      before = tufa.lines("SELECT _offset, * FROM keyed");
    }
    try (Sql tufa = Sql.inFolder(root)) {
      assertThat(tufa.lines("SELECT _offset, * FROM keyed")).isEqualTo(before);
      assertThat(tufa.lines("SELECT _offset, * FROM plain")).isEqualTo(before);
      List<String> sizes = tufa.lines("SELECT size_bytes FROM sys.streams ORDER BY name");
      assertThat(Long.parseLong(sizes.get(0))).isLessThan(Long.parseLong(sizes.get(1)) / 2);
    }
  }

  @Test
  void aSeriesKeyThatNamesNoColumnIsRefused() throws SQLException {
    try (Sql tufa = Sql.inMemory()) {
      for (String key : List.of("", "host", "site,", "site meter", "site, site")) {
        assertThatThrownBy(
                () -> tufa.run("CREATE STREAM s" + COLUMNS + " WITH (series_key = '" + key + "')"))
            .hasMessageContainingAll("series_key", "The columns are: time, site, meter, v");
      }
    }
  }

  @Test
  void aRetentionBySizeKeepsThatManyBytesOnDisk() throws SQLException {
    try (Site site = new Site(root)) {
      site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)");
      site.addSeries(Duration.ofSeconds(1), new Random(1).doubles(5000));
      site.run("ALTER STREAM s SET (retention = 10 KB)");
      site.restart();
      site.maintain();
      long onDisk =
          Stream.of(root.resolve("columns").toFile().listFiles()).mapToLong(File::length).sum();
      assertThat(onDisk).isBetween(10_000L, 12_000L);
      assertThat(site.rows("SELECT size_bytes, next_offset FROM sys.streams"))
          .containsExactly(onDisk + "|5000");
      assertThat(site.rows("SELECT count(*), min(_offset) FROM s"))
          .isEqualTo(site.rows("SELECT row_count, first_offset FROM sys.streams"));
    }
  }

  @Test
  void aCompactionThatFailsIsATroubleUntilItWorks() throws Exception {
    try (Site site = new Site(root)) {
      site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)");
      Path inTheWay = Files.createFile(root.resolve("columns"));
      site.add("10:00:00", "a", 1);
      site.maintain();
      String troubles =
          "SELECT name, status, severity, cause FROM sys.troubles WHERE kind = 'compaction'";
      assertThat(site.rows(troubles))
          .anyMatch(row -> row.startsWith("s|degraded|warning|") && row.contains("columns"));
      assertThat(site.rows("SELECT v FROM s")).containsExactly("1.0");
      Files.delete(inTheWay);
      site.maintain();
      assertThat(site.rows(troubles)).isEmpty();
    }
  }

  @Test
  void aTableAndARuleGoOnFromCompactedLogs() throws SQLException {
    try (Site site = new Site(root)) {
      site.run(
          "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)",
          "CREATE TABLE limits (k VARCHAR, high DOUBLE)",
          "INSERT INTO limits VALUES ('a', 1), ('b', 2), ('c', 3)",
          "CREATE DETECTOR d ON s PARTITION BY k METRICS (v > prev(v))");
      site.add("10:00:00", "a", 1);
      site.add("10:00:01", "a", 2);
      site.run("UPDATE limits SET high = 9 WHERE k = 'b'", "DELETE FROM limits WHERE k = 'c'");
      site.maintain();
      assertThat(root.resolve("columns").toFile().list()).hasSizeGreaterThanOrEqualTo(3);
      site.restart();
      site.add("10:00:02", "a", 3);
      assertThat(site.rows("SELECT * FROM limits ORDER BY k")).containsExactly("a|1.0", "b|9.0");
      assertThat(site.rows("SELECT _offset FROM d")).containsExactly("0", "1");
    }
  }
}
