package dev.tufa.server.time;

import static dev.tufa.server.time.Plant.DAY;
import static dev.tufa.server.time.Plant.MINUTE;
import static dev.tufa.server.time.Plant.SECOND;
import static dev.tufa.server.time.Plant.START;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.server.time.Plant.Reading;
import dev.tufa.testing.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DisorderTest {
  private static final String THIN =
      "CREATE DETECTOR thin ON s PARTITION BY k WINDOW 10 SECONDS METRICS (count(*) < 20)";
  private static final String EVERY_ROW =
      "CREATE DETECTOR seen ON s PARTITION BY k METRICS (mavg(v, 1) > 0)";

  private static List<Reading> at(long origin, long... seconds) {
    return Arrays.stream(seconds).mapToObj(s -> new Reading(origin + s * SECOND, "a", 1)).toList();
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "WITH (lateness = 0 SECONDS), 9"})
  void twoDevicesThreeSecondsApartFillTheirWindows(String options, int falseAnomalies)
      throws SQLException {
    try (Plant plant = new Plant(null, options)) {
      plant.sql.run(THIN);
      for (int second = 0; second < 100; second++) {
        plant.waitUntil(START + second * SECOND);
        plant.send(second < 3 ? at(START, second) : at(START, second, second - 3));
      }
      assertThat(plant.sql.lines("SELECT * FROM thin")).hasSize(falseAnomalies);
    }
  }

  @Test
  void devicesThatAreMinutesApartAreWaitedForOnceThatHasRecurred() throws SQLException {
    try (Plant plant = new Plant(null, "")) {
      plant.sql.run(THIN);
      for (int second = 0; second < 900; second += 10) {
        List<Reading> rows = new ArrayList<>();
        LongStream.range(second, second + 10).forEach(s -> rows.addAll(at(START, s + 240, s)));
        plant.waitUntil(START + second * SECOND);
        plant.send(rows);
      }
      assertThat(plant.sql.lines("SELECT * FROM thin")).isEmpty();
      assertThat(plant.sql.text("SELECT late_count FROM sys.detectors")).isEqualTo("240");
    }
  }

  @Test
  void aFeedInOrderWaitsForNothingAndNeitherDoesOneWithAStraggler() throws SQLException {
    try (Plant plant = new Plant(null, "")) {
      plant.sql.run(EVERY_ROW);
      plant.send(at(START, -400, -300, -200, -100, -350, -349, -348, -347, -2, -1));
      assertThat(plant.sql.lines("SELECT * FROM seen")).hasSize(10);
    }
  }

  @Test
  void theWaitEndsOnceTheDisorderHasStopped() throws SQLException {
    try (Plant plant = new Plant(null, "")) {
      plant.sql.run(EVERY_ROW);
      long old = START - DAY;
      plant.send(at(old, 5, 0));
      plant.send(at(old, LongStream.range(6, 600).toArray()));
      assertThat(plant.sql.lines("SELECT * FROM seen")).hasSize(596 - 5);
      plant.send(at(old, LongStream.range(600, 610).toArray()));
      assertThat(plant.sql.lines("SELECT * FROM seen")).hasSize(606);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 30 * DAY})
  void theLastRowsAreJudgedWhenTheKeyIsIdleAndAPlainMetricNeverWaits(long age) throws SQLException {
    try (Plant plant = new Plant(null, "")) {
      plant.sql.run(EVERY_ROW, "CREATE DETECTOR plain ON s PARTITION BY k METRICS (v > 0)");
      plant.send(at(START - age, 5, 0, 6, 7));
      assertThat(plant.sql.lines("SELECT * FROM plain")).hasSize(4);
      plant.waitUntil(START + 29 * SECOND);
      assertThat(plant.sql.lines("SELECT * FROM seen")).hasSize(2);
      plant.waitUntil(START + 30 * SECOND);
      assertThat(plant.sql.lines("SELECT * FROM seen")).hasSize(4);
    }
  }

  @Test
  void aLiveOverTakesRowsInOrder() throws SQLException {
    String query =
        " time, count(*) OVER (PARTITION BY k ORDER BY time) FROM s QUALIFY"
            + " count(*) OVER (PARTITION BY k ORDER BY time) > 2";
    try (Plant plant = new Plant(null, "");
        Statement statement = plant.sql.connection().createStatement();
        ResultSet live = statement.executeQuery("SELECT STREAM" + query)) {
      plant.send(at(START, 3, 0, 6, 4, 7, 5, 10, 8, 9, 20));
      assertThat(Sql.lines(live, 7))
          .isEqualTo(plant.sql.lines("SELECT" + query + " ORDER BY time LIMIT 7"));
    }
  }

  /** The valve reports only its changes, each of which is overtaken by a reading. */
  @Test
  void aValveThatIsBehindThePressureStillRaisesEachAlertThatHistoryShows() throws SQLException {
    try (Plant plant = new Plant(null, "")) {
      plant.sql.run(
          "CREATE STREAM pipe (time TIMESTAMP, pressure DOUBLE, valve VARCHAR)",
          """
          CREATE VIEW state AS SELECT time,
              last_value(pressure) IGNORE NULLS OVER (ORDER BY time) AS pressure,
              last_value(valve) IGNORE NULLS OVER (ORDER BY time) AS valve
            FROM pipe""",
          "CREATE ALERT blocked ON state WHEN pressure > 8 AND valve = 'shut'");
      for (int second = 0; second < 40; second++) {
        long time = START + second * SECOND;
        plant.waitUntil(time);
        plant.sql.run(
            "INSERT INTO pipe VALUES (%s, %d, NULL)"
                .formatted(Plant.literal(time), second % 10 == 5 ? 9 : 1));
        if (second % 5 == 0 && second > 0) {
          plant.sql.run(
              "INSERT INTO pipe VALUES (%s, NULL, '%s')"
                  .formatted(Plant.literal(time - 100), second % 10 == 5 ? "shut" : "open"));
        }
      }
      plant.waitUntil(START + 2 * MINUTE);
      List<String> history =
          plant.sql.lines(
              "SELECT time FROM state WHERE pressure > 8 AND valve = 'shut' ORDER BY 1");
      List<String> live = plant.sql.lines("SELECT time FROM blocked WHERE state = 'RAISED'");
      assertThat(live).hasSameSizeAs(history).hasSize(4);
      // Nothing had shown any disorder before the first, so that one has the valve's time.
      assertThat(live.get(0)).contains("10:00:04.9");
      assertThat(live.subList(1, 4)).isEqualTo(history.subList(1, 4));
    }
  }
}
