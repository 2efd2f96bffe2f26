package dev.tufa.adapter.durability;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.log.Interruption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Time in which rows could not arrive is no device's silence. */
class OutageTest {
  private static final String SILENT = "ON s PARTITION BY k WHEN SILENT FOR 2 MINUTES";
  private static final String INCIDENTS = "SELECT time, k, state FROM a";

  @TempDir Path root;
  private Site site;

  /** Seconds since 10:00:00, as the site's clock has them. */
  private long now;

  enum Kind {
    STOP,
    CRASH,
    SOURCE
  }

  private void open(String streamOptions, String... rules) {
    site = new Site(root.resolve("data"));
    site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE) " + streamOptions);
    site.run(rules);
  }

  @AfterEach
  void close() {
    site.close();
  }

  private void pass(long seconds) {
    site.pass(ofSeconds(seconds));
    now += seconds;
    site.maintain();
  }

  private void outage(Kind kind, Duration length) {
    if (kind == Kind.SOURCE) {
      try (Interruption unused = site.store().interrupt()) {
        for (int part = 0; part < 10; part++) {
          site.pass(length.dividedBy(10));
          site.maintain();
        }
      }
    } else if (kind == Kind.CRASH) {
      site.crashFor(length);
    } else {
      site.stopFor(length);
    }
    now += length.toSeconds();
  }

  private void send(long second, double value, String... keys) {
    String time = "TIMESTAMP '2024-03-01 10:00:00' + INTERVAL '%d' SECOND(9)".formatted(second);
    site.run(
        "INSERT INTO s SELECT %s, k, %s FROM (VALUES %s) AS t (k)"
            .formatted(time, value, List.of(keys).stream().collect(joining("'), ('", "('", "')"))));
  }

  /** The keys send a row now, and again after each step. */
  private void report(int times, long stepSeconds, String... keys) {
    for (int i = 0; i < times; i++) {
      send(now, 1, keys);
      pass(stepSeconds);
    }
  }

  @ParameterizedTest
  @CsvSource({"STOP, true", "STOP, false", "CRASH, true", "SOURCE, true", "SOURCE, false"})
  void onlyTheDeviceThatHasStoppedIsRaised(Kind kind, boolean buffers) {
    open("", "CREATE ALERT a " + SILENT);
    String[] fleet = IntStream.range(0, 100).mapToObj(i -> "d" + i).toArray(String[]::new);
    for (int round = 0; round < 2; round++) {
      send(now, 1, "dead");
      report(1, 60, fleet);
    }
    outage(kind, ofMinutes(5));
    pass(50);
    assertThat(site.rows(INCIDENTS)).isEmpty();
    for (long second = 120; buffers && second < now; second += 60) {
      send(second, 1, fleet);
    }
    report(2, 55, fleet);
    List<String> raised = List.of("10:03:00|dead|RAISED");
    assertThat(site.rows(INCIDENTS)).isEqualTo(raised);

    site.run("CREATE ALERT replayed " + SILENT);
    site.crash();
    assertThat(site.rows(INCIDENTS)).isEqualTo(raised);
    assertThat(site.rows("SELECT time, k, state FROM replayed")).isEqualTo(raised);
  }

  @Test
  void aDeviceThatLostItsOneReportInAShortOutageIsNotRaised() {
    open("", "CREATE ALERT a " + SILENT);
    report(1, 100, "slow");
    report(1, 90, "slow");
    outage(Kind.STOP, ofSeconds(20));
    pass(90);
    report(1, 100, "slow");
    assertThat(site.rows(INCIDENTS)).isEmpty();
    pass(21);
    assertThat(site.rows(INCIDENTS)).containsExactly("10:07:00|slow|RAISED");
  }

  @ParameterizedTest
  @EnumSource
  void outagesThatComeAgainAndAgainHideNoSilence(Kind kind) {
    open("", "CREATE ALERT a " + SILENT);
    report(2, 10, "dead");
    for (int i = 0; i < 4; i++) {
      assertThat(site.rows(INCIDENTS)).isEmpty();
      outage(kind, ofSeconds(10));
      pass(35);
    }
    assertThat(site.rows(INCIDENTS)).containsExactly("10:02:10.000|dead|RAISED");
  }

  @ParameterizedTest
  @CsvSource({"0, ''", "-7200, ''", "7200, ''", "0, WITH (lateness = 5 SECONDS)"})
  void daysOfDowntimeAndWrongZonesChangeNothing(long skewSeconds, String options) {
    open(options, "CREATE ALERT a " + SILENT);
    for (int i = 0; i < 4; i++) {
      send(now + skewSeconds, 1, "back", "dead");
      pass(10);
    }
    outage(Kind.STOP, ofDays(3));
    pass(100);
    assertThat(site.rows(INCIDENTS)).isEmpty();
    for (int i = 0; i < 4; i++) {
      send(now + skewSeconds, 1, "back");
      pass(40);
    }
    assertThat(site.rows("SELECT k, state FROM a")).containsExactly("dead|RAISED");
  }

  @Test
  void aKeyThatIsHeardWhileASourceIsCutOffIsStillWatched() {
    open("", "CREATE ALERT a " + SILENT);
    report(2, 10, "behind the source", "inserted");
    try (Interruption unused = site.store().interrupt()) {
      pass(10);
      report(1, 121, "inserted");
      assertThat(site.rows("SELECT k FROM a")).containsExactly("inserted");
      pass(3600);
      assertThat(site.rows("SELECT k FROM a")).containsExactly("inserted");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anAlertOnARulesOutputHearsOfTheOutage(Kind kind) {
    open(
        "",
        "CREATE DETECTOR d ON s PARTITION BY k METRICS (v > 0)",
        "CREATE ALERT a " + SILENT.replace("ON s", "ON d"));
    report(2, 10, "back", "dead");
    outage(kind, ofMinutes(10));
    pass(60);
    assertThat(site.rows(INCIDENTS)).isEmpty();
    report(2, 45, "back");
    assertThat(site.rows("SELECT k, state FROM a")).containsExactly("dead|RAISED");
  }

  @ParameterizedTest
  @EnumSource
  void aPatternWaitsForTheRowThatWouldEndAnAbsence(Kind kind) {
    open(
        "",
        "CREATE PATTERN stuck ON s PARTITION BY k MATCH SEQ(opened, NOT closed) WITHIN 2 MINUTES"
            + " DEFINE opened AS v = 1, closed AS v = 0");
    report(1, 10, "sound", "jammed");
    outage(kind, ofDays(1));
    pass(120);
    site.crash();
    assertThat(site.rows("SELECT k FROM stuck")).isEmpty();
    send(60, 0, "sound");
    pass(40);
    assertThat(site.rows("SELECT time, k FROM stuck")).containsExactly("10:02:00|jammed");
  }

  @ParameterizedTest
  @CsvSource({
    "STOP, true, ''",
    "CRASH, false, ''",
    "SOURCE, true, ''",
    "SOURCE, false, ''",
    "STOP, false, WITH (lateness = 25 SECONDS)",
    "SOURCE, true, WITH (lateness = 25 SECONDS)"
  })
  void windowsThatAnOutageLeftEmptyRaiseNobody(Kind kind, boolean buffers, String options) {
    open(options, "CREATE ALERT a ON s PARTITION BY k WINDOW 1 MINUTE WHEN count(*) < 2");
    report(6, 20, "back", "dead");
    outage(kind, ofMinutes(10));
    pass(20);
    for (long second = 120; buffers && second < now; second += 20) {
      send(second, 1, "back");
    }
    assertThat(site.rows(INCIDENTS)).isEmpty();
    report(12, 20, "back");
    assertThat(site.rows("SELECT k, state FROM a")).containsExactly("dead|RAISED");
  }

  @Test
  void aShortRestartInEveryWindowHidesNoEmptyOne() {
    open("", "CREATE ALERT a ON s PARTITION BY k WINDOW 1 HOUR WHEN count(*) < 1");
    report(1, 1800, "dead");
    for (int hour = 0; hour < 3; hour++) {
      outage(Kind.STOP, ofSeconds(10));
      pass(3590);
    }
    assertThat(site.rows("SELECT k, state FROM a")).containsExactly("dead|RAISED");
  }

  @Test
  void aWindowWaitsForTheBacklogOfASourceThatWasCutOff() {
    open("", "CREATE DETECTOR d ON s PARTITION BY k WINDOW 1 MINUTE METRICS (sum(v) > 0)");
    report(1, 10, "back", "dead");
    outage(Kind.SOURCE, ofMinutes(10));
    pass(20);
    send(30, 2, "back");
    pass(70);
    assertThat(site.rows("SELECT k, details FROM d ORDER BY k"))
        .containsExactly("back|{\"sum(v)\":3.0}", "dead|{\"sum(v)\":1.0}");
  }
}
