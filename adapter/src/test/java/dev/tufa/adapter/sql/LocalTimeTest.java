package dev.tufa.adapter.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows and functions in a zone, against what the zone's clock shows. */
class LocalTimeTest {
  private static final long QUARTER = 900_000;

  /** Every quarter of an hour, from two days before each of the zone's changes in 2024. */
  private static List<Instant> times(ZoneId zone) {
    List<Instant> times = new ArrayList<>();
    for (String after : List.of("2024-01-01T00:00:00Z", "2024-07-01T00:00:00Z")) {
      ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.parse(after));
      Instant middle = change == null ? Instant.parse(after) : change.getInstant();
      IntStream.range(-200, 200).forEach(i -> times.add(middle.plusMillis(i * QUARTER)));
    }
    return times;
  }

  private static String text(Instant time) {
    return Values.format(DataType.TIMESTAMP, time.toEpochMilli());
  }

  private static Sql load(ZoneId zone) throws SQLException {
    Sql sql = Sql.inMemory();
    sql.run("CREATE STREAM s (time TIMESTAMP)");
    sql.insert("s", times(zone).stream().map(time -> List.of(text(time))).toList());
    return sql;
  }

  /** Walks back to where the clock last entered a step. */
  private static Instant start(Instant time, ZoneId zone, int stepMinutes, int offsetMinutes) {
    Function<Instant, Long> clock =
        at ->
            at.getEpochSecond() / 60
                + zone.getRules().getOffset(at).getTotalSeconds() / 60
                - offsetMinutes;
    // A long step is not left when the clocks go back.
    Function<Instant, Long> step =
        at ->
            IntStream.rangeClosed(0, 4)
                .mapToLong(
                    back -> Math.floorDiv(clock.apply(at.minusMillis(back * QUARTER)), stepMinutes))
                .max()
                .orElseThrow();
    Instant start = time;
    while (stepMinutes <= 60
        ? clock.apply(start) % stepMinutes != 0
        : step.apply(start.minusMillis(QUARTER)).equals(step.apply(start))) {
      start = start.minusMillis(QUARTER);
    }
    return start;
  }

  @ParameterizedTest
  @CsvSource({
    "Europe/Berlin, 480, 360", "Europe/Berlin, 120, 0", "Europe/Berlin, 240, 150",
        "Europe/Berlin, 60, 0",
    "Europe/Berlin, 30, 15", "Europe/Berlin, 1440, 150", "America/New_York, 720, 420",
        "America/New_York, 90, 0",
    "America/Santiago, 360, 0", "Asia/Kolkata, 60, 0", "Asia/Kathmandu, 60, 0",
        "Asia/Singapore, 60, 0",
    "Asia/Singapore, 480, 360", "Australia/Lord_Howe, 180, 0", "+05:30, 480, 360"
  })
  void queriesAndRulesCutWhereTheLocalClockDoes(ZoneId zone, int step, int offset)
      throws SQLException {
    Map<Instant, Long> counts = new TreeMap<>();
    times(zone).forEach(time -> counts.merge(start(time, zone, step, offset), 1L, Long::sum));
    String windows =
        " FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), INTERVAL '%d' MINUTE, INTERVAL '%d' MINUTE, '%s'))"
                .formatted(step, offset, zone)
            + " GROUP BY window_start, window_end ORDER BY window_start";
    try (Sql sql = load(zone)) {
      assertThat(sql.lines("SELECT window_start, count(*)" + windows))
          .isEqualTo(
              counts.entrySet().stream()
                  .map(each -> text(each.getKey()) + ", " + each.getValue())
                  .toList());
      sql.run(
          "CREATE DETECTOR d ON s WINDOW %d MINUTES METRICS (count(*) > 0) WITH (time_zone = '%s', offset = %d MINUTES)"
              .formatted(step, zone, offset));
      List<String> all = sql.lines("SELECT window_end, count(*)" + windows);
      assertThat(sql.lines("SELECT time, details ->> 'count(*)' FROM d"))
          .isEqualTo(all.subList(0, all.size() - 1));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "America/Santiago", "Asia/Kathmandu"})
  void theFunctionsAgreeWithTheWindows(ZoneId zone) throws SQLException {
    try (Sql sql = load(zone)) {
      for (String unit : List.of("HOUR", "DAY", "MONTH", "YEAR")) {
        assertThat(sql.lines("SELECT date_trunc('%s', time, '%s') FROM s".formatted(unit, zone)))
            .isEqualTo(
                sql.lines(
                    "SELECT window_start FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(time), INTERVAL '1' %s, '%s'))"
                        .formatted(unit, zone)));
      }
      assertThat(
              sql.lines(
                  "SELECT time AT TIME ZONE '%1$s', to_utc(time AT TIME ZONE '%1$s', '%1$s') FROM s"
                      .formatted(zone)))
          .isEqualTo(
              times(zone).stream()
                  .map(time -> time.atZone(zone))
                  .map(
                      time ->
                          text(time.toLocalDateTime().toInstant(ZoneOffset.UTC))
                              + ", "
                              + text(time.withEarlierOffsetAtOverlap().toInstant()))
                  .toList());
    }
  }

  @Test
  void aRuleKeepsItsZoneAcrossARestart(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(
          """
          CREATE STREAM s (time TIMESTAMP, v INT);
          CREATE DETECTOR d ON s WINDOW 8 HOURS METRICS (sum(v) > 0, v > max(v))
            WITH (time_zone = 'Europe/Berlin', origin = TIMESTAMP '2024-01-01 05:00:00');
          INSERT INTO s VALUES ('2024-07-10 03:30:00', 1);
          SELECT * FROM d
          """);
      engine.restart();
      assertThat(
              engine.run(
                  "INSERT INTO s VALUES ('2024-07-10 04:30:00', 2); SELECT time, anomaly_type FROM d"))
          .containsExactly("2024-07-10 04:00:00.000|0", "2024-07-10 04:30:00.000|1");
    }
  }
}
