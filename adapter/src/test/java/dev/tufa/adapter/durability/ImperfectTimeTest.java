package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImperfectTimeTest {
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)";
  private static final String PER_MINUTE =
      "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 MINUTE METRICS (sum(v) > 0)";
  private static final String WINDOWS = "SELECT time, k, details FROM d";

  private final Site site = new Site(null);

  @AfterEach
  void close() {
    site.close();
  }

  private static String sum(String end, String key, double sum) {
    return end + "|" + key + "|{\"sum(v)\":" + sum + "}";
  }

  @Test
  void aFinishedWindowAppearsOnceWithNoFurtherRow() throws SQLException {
    site.run(STREAM, PER_MINUTE);
    try (Statement statement = site.connection().createStatement();
        ResultSet live =
            statement.executeQuery(
                "SELECT STREAM count(*) FROM s GROUP BY TUMBLE(time, INTERVAL '1' MINUTE)")) {
      for (int second = 0; second < 4; second++) {
        site.add("10:00:0" + second, "a", 1);
        site.pass(Duration.ofSeconds(1));
      }
      site.pass(Duration.ofSeconds(85));
      assertThat(site.rows(WINDOWS)).isEmpty();
      site.pass(Duration.ofSeconds(1));
      assertThat(site.rows(WINDOWS)).containsExactly(sum("10:01:00", "a", 4));
      assertThat(live.next()).isTrue();
      assertThat(live.getLong(1)).isEqualTo(4);
    }
    site.pass(Duration.ofHours(1));
    assertThat(site.rows(WINDOWS)).hasSize(1);
  }

  @Test
  void stepsThatStayedEmptyRemainOpenToABacklog() {
    site.run(STREAM, PER_MINUTE);
    site.add("10:00:00", "a", 1);
    site.pass(Duration.ofMinutes(10));
    assertThat(site.rows(WINDOWS)).hasSize(1);
    assertThat(site.add("10:03:00", "a", 2)).isEmpty();
    site.add("10:04:00", "a", 3);
    assertThat(site.rows(WINDOWS))
        .containsExactly(sum("10:01:00", "a", 1), sum("10:04:00", "a", 2));
  }

  @Test
  void oldDataIsNeverClosedByTheWallClock() {
    site.run(STREAM, PER_MINUTE);
    site.add("2024-02-01 10:00:00", "a", 1);
    site.pass(Duration.ofDays(1));
    assertThat(site.rows(WINDOWS)).isEmpty();
  }

  @Test
  void oneRowFromTomorrowIsSetAsideAndBlindsNothing() {
    site.run(
        STREAM,
        PER_MINUTE,
        "CREATE DETECTOR r ON s PARTITION BY k WINDOW 1 MINUTE METRICS (v > 50, sum(v) > 50)");
    site.add("10:00:00", "a", 1);
    site.add("2024-03-02 10:00:00", "a", 99);
    assertThat(site.rows("SELECT time, anomaly_type FROM r"))
        .containsExactly("2024-03-02 10:00:00|0");
    for (int minute = 1; minute <= 10; minute++) {
      site.pass(Duration.ofMinutes(1));
      site.add("10:%02d:00".formatted(minute), "a", 1);
    }
    assertThat(site.rows(WINDOWS)).hasSize(10).allMatch(row -> row.endsWith(":1.0}"));
    assertThat(site.rows("SELECT name, kind, time, content FROM sys.late_rows WHERE name = 'd'"))
        .containsExactly("d|stray|2024-03-02 10:00:00|a");
    assertThat(site.rows("SELECT late_count FROM sys.detectors")).containsExactly("1", "1");
    assertThat(site.rows("SELECT * FROM r")).hasSize(1);
  }

  @Test
  void aFeedThatIsSteadilyHoursAheadJustWorks() {
    site.run(STREAM, PER_MINUTE);
    for (int minute = 0; minute <= 3; minute++) {
      site.add("18:0" + minute + ":00", "a", 1);
      site.pass(Duration.ofMinutes(1));
    }
    assertThat(site.rows(WINDOWS)).hasSize(3);
    assertThat(site.rows("SELECT * FROM sys.late_rows")).isEmpty();
  }

  @Test
  void aLateRowReopensNoWindowAndItsInsertIsWarned() {
    site.run(STREAM, PER_MINUTE);
    site.add("10:00:10", "a", 1);
    site.add("10:02:00", "a", 2);
    assertThat(site.add("10:00:15", "behind", 8)).isEmpty();
    assertThat(site.add("10:00:20", "a", 4))
        .containsExactly("1 row came too late for the windows of 'd'. See sys.late_rows.");
    assertThat(site.rows(WINDOWS)).containsExactly(sum("10:01:00", "a", 1));
    assertThat(site.rows("SELECT late_count FROM sys.detectors")).containsExactly("1");
    assertThat(site.rows("SELECT name, kind, source, row_offset, content FROM sys.late_rows"))
        .containsExactly("d|late|s|3|time=10:00:20.000, k=a, v=4.0");
    assertThat(site.rows("SELECT * FROM s")).hasSize(4);
  }

  @Test
  void withLatenessARowWaitsForItsKeysClockOrForIdleness() {
    site.run(STREAM + " WITH (lateness = 5 SECONDS)", PER_MINUTE);
    site.add("10:00:10", "A", 10);
    site.add("10:00:40", "A", 20);
    site.add("10:01:02", "A", 1);
    assertThat(site.add("10:00:55", "A", 30)).isEmpty();
    assertThat(site.rows(WINDOWS)).isEmpty();
    site.add("10:01:06", "A", 2);
    assertThat(site.rows(WINDOWS)).containsExactly(sum("10:01:00", "A", 60));
    site.pass(Duration.ofMinutes(5));
    assertThat(site.rows(WINDOWS))
        .containsExactly(sum("10:01:00", "A", 60), sum("10:02:00", "A", 3));
  }

  @Test
  void aWindowStaysOpenWhileItsRowsWaitOutALongLateness() {
    site.run(STREAM + " WITH (lateness = 5 MINUTES)", PER_MINUTE);
    site.add("10:00:00", "a", 1);
    site.pass(Duration.ofSeconds(50));
    for (int second = 50; second < 360; second += 10) {
      assertThat(site.rows(WINDOWS)).isEmpty();
      site.add("10:%02d:%02d".formatted(second / 60, second % 60), "a", 2);
      site.pass(Duration.ofSeconds(10));
    }
    site.add("10:06:00", "a", 2);
    assertThat(site.rows(WINDOWS)).containsExactly(sum("10:01:00", "a", 3));
    site.pass(Duration.ofSeconds(89));
    assertThat(site.rows(WINDOWS)).hasSize(6);
    site.pass(Duration.ofSeconds(1));
    assertThat(site.rows(WINDOWS)).hasSize(7);
    assertThat(site.rows("SELECT * FROM sys.late_rows")).isEmpty();
  }

  @Test
  void withLatenessARowFromTomorrowIsStillTestedAtOnce() {
    site.run(
        STREAM + " WITH (lateness = 5 SECONDS)",
        "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 MINUTE"
            + " METRICS (v > 50, v > prev(v), sum(v - prev(v)) <> 0)");
    site.add("10:00:00", "a", 3);
    site.add("10:00:10", "a", 2);
    site.add("2024-03-02 10:00:00", "a", 99);
    String found = "SELECT time, anomaly_type FROM d";
    assertThat(site.rows(found)).containsExactly("2024-03-02 10:00:00|0", "2024-03-02 10:00:00|1");
    site.add("10:00:08", "a", 1);
    site.add("10:01:05", "a", 0);
    assertThat(site.rows(found)).hasSize(4).endsWith("10:00:10.000|1", "10:01:00|2");
    assertThat(site.rows("SELECT kind FROM sys.late_rows")).containsExactly("stray");
  }

  @Test
  void withLatenessAConfirmedRowIsTestedOnceAndCountsInItsWindow() {
    site.run(
        STREAM + " WITH (lateness = 5 SECONDS)",
        "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 MINUTE METRICS (v > 50, sum(v) = 100)");
    site.add("10:00:00", "a", 0);
    site.add("18:00:00", "a", 99);
    site.add("18:00:10", "a", 1);
    site.pass(Duration.ofMinutes(5));
    site.add("18:05:05", "a", 0);
    assertThat(site.rows("SELECT time, anomaly_type FROM d"))
        .containsExactly("18:00:00|0", "18:01:00|1");
    assertThat(site.rows("SELECT * FROM sys.late_rows")).isEmpty();
  }

  @Test
  void aFailingRowIsListedAndTheOtherMetricsStillSeeIt() {
    site.run(STREAM, "CREATE DETECTOR d ON s METRICS (CAST(k AS INTEGER) > 5, v > 5)");
    site.add("10:00:00", "x", 9);
    site.add("10:01:00", "7", 1);
    assertThat(site.rows("SELECT time, anomaly_type FROM d"))
        .containsExactly("10:00:00|1", "10:01:00|0");
    assertThat(site.rows("SELECT name, row_offset, cause FROM sys.rejected_rows"))
        .singleElement()
        .asString()
        .startsWith("d|0|")
        .contains("x");
    assertThat(site.rows("SELECT status FROM sys.detectors")).containsExactly("running");
  }

  private static String daily(String zone) {
    return "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 DAY METRICS (sum(v) > 0)"
        + " WITH (time_zone = '%s')".formatted(zone);
  }

  @Test
  void aDayFollowsTheCalendarOfItsZone() {
    site.run(STREAM, daily("Asia/Shanghai"));
    site.add("2023-05-01 23:59:00", "a", 1);
    site.add("2023-05-02 00:01:00", "a", 1);
    site.add("2023-05-02 16:00:00", "a", 1);
    assertThat(site.rows(WINDOWS)).containsExactly(sum("2023-05-02 16:00:00", "a", 2));
  }

  @ParameterizedTest
  @CsvSource({"2023-03-24T23:00, 23", "2023-10-27T22:00, 25"})
  void theDayOfADaylightSavingChangeIsShorterOrLonger(LocalDateTime midnight, int hours) {
    site.run(STREAM, daily("Europe/Berlin"));
    for (int hour = 0; hour < 75; hour++) {
      site.add(midnight.plusHours(hour).toString().replace('T', ' ') + ":00", "a", 1);
    }
    assertThat(site.rows("SELECT details FROM d"))
        .containsExactly("{\"sum(v)\":24.0}", "{\"sum(v)\":" + hours + ".0}", "{\"sum(v)\":24.0}");
  }
}
