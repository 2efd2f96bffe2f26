package dev.tufa.adapter.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EmptyWindowsTest {
  private final Metrics metrics = new Metrics(null);

  @AfterEach
  void close() {
    metrics.close();
  }

  @Test
  void theClockClearsACountWhenTheRowsStop() {
    metrics.alert("WINDOW 1 MINUTE WHEN count(*) >= 2");
    metrics.live("1 h 1", "2 h 1");
    metrics.at(149);
    assertThat(metrics.transitions()).containsExactly("60 h RAISED 60");
    metrics.at(150);
    assertThat(metrics.transitions()).containsExactly("60 h RAISED 60", "120 h CLEARED 60");
    assertThat(metrics.sql.engine().catalog().store().runTimers()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void theClockRaisesACountThatStaysLow() {
    metrics.alert("WINDOW 1 MINUTE WHEN count(*) < 2 FOR 10 MINUTES");
    metrics.live("1 h 1", "2 h 1", "61 h 1");
    metrics.at(749);
    assertThat(metrics.transitions()).isEmpty();
    metrics.at(750);
    assertThat(metrics.transitions()).containsExactly("720 h RAISED 720");
    metrics.live("9001 h 1", "9002 h 1", "9061 h 1");
    assertThat(metrics.transitions()).containsExactly("720 h RAISED 720", "9060 h CLEARED 720");
  }

  @Test
  void theSumOfNoRowsIsZeroAndTheirMeanIsUnknown() {
    metrics.series(10, "95 95");
    metrics.insert("600 h 95", "660 h 95");
    metrics.alert("WINDOW 1 MINUTE WHEN avg(cpu) > 90 AND count(*) >= 0");
    assertThat(metrics.transitions()).containsExactly("60 h RAISED 60");
    for (String sum :
        List.of(
            "sum(cpu) > 90",
            "sum(cpu > 90) > 0",
            "sum(CAST(cpu AS DECIMAL(5, 2))) > 90",
            "coalesce(max(cpu), 0) > 90",
            "approx_count_distinct(cpu) > 0",
            "string_agg(host, ',') IS NOT NULL",
            "coalesce(cardinality(array_agg(cpu)), 0) > 0")) {
      metrics.sql.run("DROP ALERT a");
      metrics.alert("WINDOW 1 MINUTE WHEN " + sum);
      assertThat(metrics.transitions())
          .as(sum)
          .containsExactly("60 h RAISED 60", "120 h CLEARED 60", "660 h RAISED 660");
    }
  }

  @Test
  void prevOfAMeanStillReachesOverAGap() {
    metrics.alert("WINDOW 1 MINUTE WHEN avg(cpu) > prev(avg(cpu)) + 5");
    metrics.series(180, "10 20 20");
    assertThat(metrics.transitions()).containsExactly("240 h RAISED 240");
  }

  @Test
  void aGapOfTenYearsInMillisecondsCostsNoMoreThanAShortOne() {
    metrics.alert("WINDOW 1 MILLISECOND WHEN count(*) = 0 FOR 1 DAY");
    metrics.insert("-315360000 h 1", "0 h 1", "1 h 1");
    assertThat(metrics.transitions())
        .startsWith("-315273600 h RAISED -315273600", "0 h CLEARED -315273600");
  }

  @Test
  void aBacklogCountsInWindowsThatTheClockClosedEmpty() {
    metrics.alert("WINDOW 1 MINUTE WHEN sum(cpu) > 90 FOR 2 MINUTES");
    metrics.live("1 h 1");
    metrics.at(600);
    assertThat(metrics.transitions()).isEmpty();
    metrics.insert("61 h 95", "121 h 95", "181 h 95", "241 h 1", "599 h 1");
    assertThat(metrics.transitions()).containsExactly("240 h RAISED 240", "300 h CLEARED 240");
    assertThat(metrics.sql.run("SELECT late_count FROM sys.alerts")).containsExactly("0");
  }

  @Test
  void aBacklogClearsNoIncidentBeforeItBegan() {
    metrics.alert("WINDOW 1 MINUTE WHEN count(*) = 0 FOR 2 MINUTES");
    metrics.live("1 h 1");
    metrics.at(280);
    assertThat(metrics.transitions()).containsExactly("240 h RAISED 240");
    metrics.insert("61 h 1", "121 h 1", "181 h 1", "241 h 1");
    assertThat(metrics.transitions()).containsExactly("240 h RAISED 240", "240 h CLEARED 240");
  }

  @Test
  void aWindowMayClearWhatARowRaised() {
    metrics.alert("WINDOW 1 MINUTE WHEN cpu > 90 CLEAR WHEN count(*) = 0 FOR 1 MINUTE");
    metrics.insert("1 h 95", "500 h 95");
    assertThat(metrics.transitions())
        .containsExactly("1 h RAISED 1", "180 h CLEARED 1", "500 h RAISED 500");
  }

  @Test
  void calendarStepsCountToo() {
    metrics.alert("WINDOW 1 DAY WHEN count(*) = 0 FOR 2 DAYS");
    metrics.insert("-864000 h 1", "0 h 1");
    assertThat(metrics.transitions()).containsExactly("-518400 h RAISED -518400");
  }

  @Test
  void aDetectorSkipsThem() {
    metrics.series(600, "1 1 1");
    assertThat(
            metrics.sql.run(
                "CREATE DETECTOR d ON metrics WINDOW 1 MINUTE METRICS (count(*) < 1); SELECT * FROM d"))
        .isEmpty();
  }

  @Test
  void hopYieldsThemOnlyInGroups() {
    metrics.series(300, "1 1");
    String from = " FROM TABLE(TUMBLE(TABLE metrics, DESCRIPTOR(time), INTERVAL '1' MINUTE, 2))";
    assertThat(
            metrics.sql.run(
                "SELECT minute(window_end), count(*), sum(cpu), max(cpu)"
                    + from
                    + " GROUP BY window_end"))
        .containsExactly(
            "1|1|1.0|1.0", "2|0|0.0|NULL", "3|0|0.0|NULL", "5|0|0.0|NULL", "6|1|1.0|1.0");
    assertThatThrownBy(() -> metrics.sql.run("SELECT *" + from)).hasMessageContaining("Group by");
  }

  /** The plain form has a row for every step, and aggregates that do not see the added ones. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "WINDOW 10 SECONDS WHEN count(cpu) >= 2",
        "WINDOW 10 SECONDS WHEN count(cpu) < 3 FOR 95 SECONDS",
        "WINDOW 30 SECONDS STEP 10 SECONDS WHEN count(cpu) < 4 FOR 2 MINUTES CLEAR WHEN count(cpu) > 4 FOR 20 SECONDS",
        "WINDOW 10 SECONDS WHEN count(cpu) > 2 CLEAR WHEN count(cpu) < 2 FOR 150 SECONDS",
        "WINDOW 10 SECONDS WHEN count(cpu) < 2 FOR 1 MINUTE IN 100 SECONDS SAMPLED EVERY 10 SECONDS",
        "WINDOW 10 SECONDS WHEN count(cpu) < 2 FOR 30 SECONDS IN 100 SECONDS SAMPLED EVERY 5 SECONDS",
        "WINDOW 10 SECONDS WHEN count(cpu) > 1 FOR 30 SECONDS IN 2 MINUTES SAMPLED EVERY 10 SECONDS",
        "WINDOW 10 SECONDS WHEN msum(count(cpu), 6) < 2 FOR 40 SECONDS",
        "WINDOW 10 SECONDS WHEN count(cpu) < prev(count(cpu), 3)",
        "WINDOW 10 SECONDS WHEN max(count(cpu)) OVER (RANGE INTERVAL '1' MINUTE PRECEDING) = 0"
      })
  void leavingMostOfThemOutChangesNothing(String clauses, @TempDir Path folder) {
    Random random = new Random(clauses.hashCode());
    List<String> rows = new ArrayList<>();
    List<String> padded = new ArrayList<>();
    for (int second = -900_000, gap = 0; second < -880_000; second += 10) {
      gap = gap > 0 ? gap - 1 : random.nextInt(6) == 0 && !rows.isEmpty() ? random.nextInt(30) : 0;
      for (int count = gap > 0 && second < -880_010 ? 0 : 1 + random.nextInt(4);
          count > 0;
          count--) {
        rows.add(second + " h 1");
        padded.add(second + " h 1");
      }
      padded.add(second + " h NULL");
    }
    metrics.alert(clauses);
    metrics.insert(padded.toArray(String[]::new));
    try (Metrics sparse = new Metrics(folder)) {
      sparse.alert(clauses);
      int cut = random.nextInt(rows.size());
      sparse.insert(rows.subList(0, cut).toArray(String[]::new));
      sparse.transitions();
      sparse.sql.restart();
      sparse.insert(rows.subList(cut, rows.size()).toArray(String[]::new));
      assertThat(sparse.transitions()).hasSizeGreaterThan(10).isEqualTo(metrics.transitions());
      List<String> stored = sparse.sql.run("SELECT * FROM a");
      assertThat(sparse.explained()).startsWith(stored.toArray(String[]::new));
    }
  }
}
