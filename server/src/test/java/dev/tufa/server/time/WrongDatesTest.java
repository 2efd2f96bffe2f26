package dev.tufa.server.time;

import static dev.tufa.server.time.Plant.DAY;
import static dev.tufa.server.time.Plant.HOUR;
import static dev.tufa.server.time.Plant.MINUTE;
import static dev.tufa.server.time.Plant.SECOND;
import static dev.tufa.server.time.Plant.START;
import static dev.tufa.server.time.Plant.YEAR_2100;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.server.time.Plant.Reading;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WrongDatesTest {
  private static final String MEAN =
      "CREATE DETECTOR mean ON s PARTITION BY k WINDOW 1 MINUTE METRICS (avg(v) > 90)";
  private static final String HOT =
      "CREATE ALERT hot ON s PARTITION BY k WHEN v > 90 FOR 2 MINUTES";
  private static final String DEAD =
      "CREATE ALERT dead ON s PARTITION BY k WHEN SILENT FOR 1 MINUTE";
  private static final String COUNT =
      "CREATE DETECTOR counted ON s PARTITION BY k WINDOW 1 MINUTE METRICS (count(*) > 0)";
  private static final String FORECAST =
      "CREATE FORECAST ahead ON s PARTITION BY k PREDICT v STEP 10 SECONDS HORIZON 1"
          + " WITH (train_steps = 25)";

  @TempDir Path root;
  private Plant plant;

  @AfterEach
  void close() throws SQLException {
    plant.close();
  }

  private void open(String... rules) throws SQLException {
    plant = new Plant(null, "");
    plant.sql.run(rules);
  }

  /** One every ten seconds. */
  private static List<Reading> rows(long from, int count, double value) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Reading(from + i * 10L * SECOND, "a", value))
        .toList();
  }

  /** Sends each row when the wall clock is so far behind its date. */
  private void sendLive(List<Reading> rows, long aheadMillis) throws SQLException {
    for (Reading row : rows) {
      plant.waitUntil(row.time() - aheadMillis);
      plant.send(List.of(row));
    }
  }

  /** Each row's time in seconds from an origin, and more columns. */
  private List<String> found(String rule, long origin, String columns) throws SQLException {
    return plant.sql.lines(
        "SELECT TIMESTAMPDIFF(SECOND, %s, time)%s FROM %s WHERE time BETWEEN %s AND %s"
            .formatted(
                Plant.literal(origin),
                columns,
                rule,
                Plant.literal(origin),
                Plant.literal(origin + HOUR / 2)));
  }

  private int count(String from) throws SQLException {
    return Integer.parseInt(plant.sql.text("SELECT count(*) FROM " + from));
  }

  private int strays(String rule) throws SQLException {
    return count("sys.late_rows WHERE kind = 'stray' AND name = '" + rule + "'");
  }

  private static long wrongDate(String kind) {
    return kind.equals("1970") ? 0 : kind.equals("2100") ? YEAR_2100 : START + HOUR;
  }

  @ParameterizedTest
  @CsvSource({
    "2100, 2, false", "2100, 1000, false", "hour, 2, false", "hour, 1000, false",
    "1970, 2, false", "1970, 1000, false", "2100, 2, true", "2100, 1000, true",
    "hour, 2, true", "hour, 1000, true", "1970, 2, true", "1970, 1000, true"
  })
  void tenHotMinutesAfterWrongDatesAreAllSeen(String kind, int wrong, boolean first)
      throws SQLException {
    open(MEAN, HOT, DEAD, FORECAST);
    plant.send(first ? List.of() : rows(START - 30 * SECOND, 3, 20));
    plant.send(rows(wrongDate(kind), wrong, 20));
    sendLive(rows(START, 60, 95), 0);
    assertThat(found("mean", START, "")).hasSize(9).startsWith("60").endsWith("540");
    assertThat(found("hot", START, ", state")).containsExactly("120, RAISED");
    assertThat(count("dead")).isZero();
    assertThat(found("ahead", START, "")).hasSizeGreaterThan(30).endsWith("580");
    for (String rule : List.of("mean", "hot", "dead", "ahead")) {
      assertThat(strays(rule)).as(rule).isEqualTo(wrong);
    }
    assertThat(count("sys.late_rows WHERE kind = 'late'")).isZero();

    List<String> before = plant.sql.lines("SELECT * FROM mean");
    plant.sql.run("DROP DETECTOR mean", MEAN);
    assertThat(plant.sql.lines("SELECT * FROM mean")).isEqualTo(before);
  }

  @Test
  void aDeviceThatBootsIn1970RaisesNothing() throws SQLException {
    open(HOT, DEAD);
    plant.send(rows(5 * SECOND, 1, 95));
    sendLive(rows(START, 6, 95), 0);
    assertThat(count("hot") + count("dead")).isZero();
    assertThat(plant.sql.lines("SELECT kind, year(time) FROM sys.late_rows WHERE name = 'hot'"))
        .containsExactly("stray, 1970");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2100", "hour", "1970"})
  void aBadDeviceSpoilsNothingOfItsSite(String kind) throws SQLException {
    open(COUNT);
    for (int i = 0; i < 120; i++) {
      plant.waitUntil(START + i * 10L * SECOND);
      List<Reading> both = new ArrayList<>(rows(wrongDate(kind) + i * 10L * SECOND, 1, 1));
      both.addAll(rows(START + i * 10L * SECOND, 1, 1));
      plant.send(both);
    }
    assertThat(plant.sql.lines("SELECT details FROM counted"))
        .hasSize(19)
        .containsOnly("{\"count(*)\":6}");
    assertThat(strays("counted")).isEqualTo(120);
  }

  @ParameterizedTest
  @ValueSource(longs = {8 * HOUR, 400 * DAY})
  void aFeedThatIsSteadilyAheadWorksAtOnceAndIsGuardedToo(long ahead) throws SQLException {
    open(COUNT);
    List<Reading> rows = new ArrayList<>(rows(START + ahead, 9, 1));
    rows.addAll(rows(YEAR_2100, 3, 1));
    rows.addAll(rows(0, 3, 1));
    rows.addAll(rows(START + ahead + 90 * SECOND, 10, 1));
    plant.send(rows);
    assertThat(plant.sql.lines("SELECT details FROM counted"))
        .hasSize(3)
        .containsOnly("{\"count(*)\":6}");
    assertThat(strays("counted")).isEqualTo(6);
  }

  @Test
  void aClockThatIsPutForwardForGoodIsBelievedAfterFiveMinutesWithNoRowLost() throws SQLException {
    open(COUNT);
    sendLive(rows(START, 6, 1), 0);
    sendLive(rows(START + HOUR + MINUTE, 30, 1), HOUR);
    assertThat(found("counted", START + HOUR, "")).isEmpty();
    sendLive(rows(START + HOUR + 6 * MINUTE, 1, 1), HOUR);
    assertThat(found("counted", START + HOUR, ", details"))
        .hasSize(5)
        .allMatch(row -> row.endsWith(":6}"));
    assertThat(count("sys.late_rows")).isZero();
  }

  @Test
  void aClockThatWasBelievedAndIsPutBackGoesOnFromItsOldState() throws SQLException {
    open("CREATE DETECTOR rise ON s PARTITION BY k METRICS (v > prev(v))", COUNT);
    sendLive(rows(START, 6, 1), 0);
    sendLive(rows(START + HOUR + MINUTE, 60, 9), HOUR);
    sendLive(rows(START + 11 * MINUTE, 7, 2), 0);
    assertThat(found("rise", START, ", details"))
        .containsExactly("660, {\"v\":2.0,\"prev(v)\":1.0}");
    assertThat(found("counted", START, ", details")).contains("720, {\"count(*)\":6}");
    assertThat(strays("rise")).isEqualTo(60);
  }

  @Test
  void anIncidentThatWrongDatesRaisedIsClearedByTheRightOnes() throws SQLException {
    plant = new Plant(root, "");
    plant.sql.run(
        HOT, "CREATE ALERT warm ON s PARTITION BY k WINDOW 1 MINUTE WHEN avg(v) > 90", DEAD);
    sendLive(rows(START + HOUR, 18, 95), HOUR);
    plant.restart();
    plant.waitUntil(START + 10 * MINUTE);
    assertThat(count("sys.open_alerts")).isEqualTo(3);
    sendLive(rows(START + 10 * MINUTE, 7, 20), 0);
    assertThat(count("sys.open_alerts")).isZero();
    for (String rule : List.of("hot", "warm")) {
      assertThat(plant.sql.lines("SELECT state FROM " + rule)).containsExactly("RAISED", "CLEARED");
      assertThat(plant.sql.lines("SELECT DISTINCT since FROM " + rule)).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 2 * HOUR, -5 * HOUR})
  void aDeviceThatWasOffForAWeekCountsFromItsFirstRow(long ahead) throws SQLException {
    open(COUNT);
    sendLive(rows(START + ahead, 6, 1), ahead);
    sendLive(rows(START + ahead + 7 * DAY, 7, 1), ahead);
    assertThat(plant.sql.lines("SELECT details FROM counted"))
        .containsExactly("{\"count(*)\":6}", "{\"count(*)\":6}");
    assertThat(count("sys.late_rows")).isZero();
  }

  @Test
  void aBackfillWithRealGapsIsJudgedAtOnce() throws SQLException {
    open(COUNT);
    List<Reading> rows = new ArrayList<>();
    for (long start : List.of(-900 * DAY, -899 * DAY, -500 * DAY, -7 * DAY, -HOUR)) {
      rows.addAll(rows(START + start, 12, 1));
    }
    plant.send(rows);
    assertThat(count("counted")).isEqualTo(9);
    assertThat(count("sys.late_rows")).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {-20 * DAY, 0, 8 * HOUR})
  void sparseRowsMayBeReplayedIntoTheFuture(long from) throws SQLException {
    open(COUNT);
    plant.send(
        IntStream.range(0, 30).mapToObj(i -> new Reading(START + from + i * DAY, "a", 1)).toList());
    assertThat(count("counted")).isEqualTo(29);
    assertThat(count("sys.late_rows")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"2, 9", "1000, 9", "2, 0", "1000, 0"})
  void inOldDataALeapIsTakenBackWhenTheDatesReturn(int wrong, int before) throws SQLException {
    plant = new Plant(root, "");
    plant.sql.run(COUNT, HOT);
    long old = START - 30 * DAY;
    plant.send(rows(old, before, 95));
    plant.send(rows(old + HOUR, wrong, 20));
    List<Reading> rest = rows(old + before * 10L * SECOND, 25 - before, 95);
    plant.send(rest.subList(0, 1));
    plant.restart();
    plant.send(rest.subList(1, rest.size()));
    assertThat(found("counted", old, ", details"))
        .filteredOn(row -> row.endsWith(":6}"))
        .hasSize(4)
        .doesNotHaveDuplicates();
    assertThat(found("hot", old, ", state")).containsExactly("120, RAISED");
    assertThat(strays("hot")).isEqualTo(Math.min(wrong, 1000));
  }

  @Test
  void inOldDataABadDeviceIsKeptOutOnceItsLeapHasBeenTakenBack() throws SQLException {
    open(COUNT);
    long old = START - 30 * DAY;
    List<Reading> rows = new ArrayList<>(rows(old, 6, 1));
    for (Reading right : rows(old + MINUTE, 55, 1)) {
      rows.add(right);
      rows.add(new Reading(right.time() + HOUR, "a", 1));
    }
    plant.send(rows);
    assertThat(found("counted", old, ", details"))
        .filteredOn(row -> !row.startsWith("120, "))
        .hasSize(9)
        .allMatch(row -> row.endsWith(":6}"));
    assertThat(found("counted", old, ", details")).contains("120, {\"count(*)\":6}");
  }

  @Test
  void aBacklogBehindALiveKeyIsLateAndUndoesNothing() throws SQLException {
    open(COUNT);
    sendLive(rows(START, 3, 1), 0);
    plant.send(rows(START - HOUR, 20, 1));
    sendLive(rows(START + 30 * SECOND, 4, 1), 0);
    assertThat(plant.sql.lines("SELECT details FROM counted")).containsExactly("{\"count(*)\":6}");
    assertThat(count("sys.late_rows WHERE kind = 'late'")).isEqualTo(20);
  }
}
