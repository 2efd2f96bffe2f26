package dev.tufa.adapter.rule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rules and live queries on a pump's pressure and its valve. */
class SeveralStreamsTest {
  private static final String JOINED =
      "p.time, p.pump, bar, state FROM pressure p ASOF LEFT JOIN valves v ON p.pump = v.pump AND p.time >= v.time";
  private static final String ALERT =
      "CREATE OR REPLACE ALERT blocked ON pumps PARTITION BY pump WHEN bar > %d AND state = 'shut'";

  @TempDir Path folder;
  private ClockedEngine engine;

  @BeforeEach
  void open() {
    engine = new ClockedEngine(folder);
    engine.run(
        """
        CREATE STREAM pressure (time TIMESTAMP, pump VARCHAR, bar DOUBLE);
        CREATE STREAM valves (time TIMESTAMP, pump VARCHAR, state VARCHAR);
        CREATE VIEW pumps AS SELECT
        """
            + JOINED);
  }

  @AfterEach
  void close() {
    engine.close();
  }

  private Store store() {
    return engine.engine().catalog().store();
  }

  private void send(String stream, long millisAgo, String value) {
    engine.run(
        "INSERT INTO %s (time, pump, %s) VALUES ('%s', 'a', %s)"
            .formatted(
                stream,
                stream.equals("valves") ? "state" : "bar",
                Values.format(DataType.TIMESTAMP, engine.clock.get() - millisAgo),
                value));
  }

  private void pass(long millis) {
    engine.clock.addAndGet(millis);
    store().runTimers();
  }

  private List<String> alerts() {
    return engine.run("SELECT state FROM blocked");
  }

  @Test
  void aValveThatSpokeYesterdayDelaysAnAlertByUnderTwoSeconds() {
    engine.run(ALERT.formatted(9));
    send("valves", 0, "'shut'");
    pass(86_400_000);
    send("pressure", 0, "9.5");
    pass(1000);
    assertThat(alerts()).isEmpty();
    pass(750);
    assertThat(alerts()).containsExactly("RAISED");
  }

  @Test
  void aValveThatComesAfterTheWaitIsListedAsLateAndCountsFromThenOn() {
    engine.run(ALERT.formatted(9));
    send("pressure", 0, "9.5");
    pass(3000);
    send("valves", 4000, "'shut'");
    assertThat(alerts()).isEmpty();
    assertThat(engine.run("SELECT source, row_offset, content FROM sys.late_rows"))
        .singleElement()
        .asString()
        .startsWith("pressure, valves|0|")
        .contains("shut")
        .doesNotContain("null");
    send("pressure", 0, "9.6");
    pass(2000);
    assertThat(alerts()).containsExactly("RAISED");
  }

  @Test
  void rowsWaitWhileTheOtherInputIsCutOff() {
    engine.run(ALERT.formatted(9));
    send("valves", 0, "'shut'");
    pass(1000);
    StreamLog valves =
        ((StreamRelation) engine.engine().catalog().scope().relation("valves")).log();
    try (Interruption unused = valves.interrupt()) {
      for (int i = 0; i < 5; i++) {
        pass(2000);
        send("pressure", 0, "9.5");
      }
      send("valves", 9000, "'open'");
    }
    pass(5000);
    assertThat(engine.run("SELECT row_count, late_count FROM sys.alerts")).containsExactly("7|0");
    assertThat(alerts()).isEmpty();
  }

  @Test
  void aLatenessIsWaitedFor() {
    engine.run(
        """
        CREATE STREAM slow (time TIMESTAMP, pump VARCHAR, state VARCHAR) WITH (lateness = 5 SECONDS);
        CREATE MATERIALIZED VIEW seen AS SELECT
        """
            + JOINED.replace("valves", "slow"));
    send("pressure", 0, "9.5");
    pass(2000);
    engine.run("INSERT INTO slow VALUES ('2030-01-01 00:00:02', 'a', 'open')");
    pass(2000);
    engine.run("INSERT INTO slow VALUES ('2029-12-31 23:59:59', 'a', 'shut')");
    pass(3000);
    assertThat(engine.run("SELECT state FROM seen")).containsExactly("shut");
  }

  @Test
  void aWindowStaysOpenWhileItsRowsWaitAtTheJoin() {
    engine.run(
        """
        CREATE STREAM switches (time TIMESTAMP, pump VARCHAR, state VARCHAR) WITH (idle_timeout = 0);
        CREATE STREAM quick (time TIMESTAMP, pump VARCHAR, bar DOUBLE) WITH (idle_timeout = 0);
        CREATE VIEW both_feeds AS SELECT %s;
        CREATE DETECTOR counted ON both_feeds PARTITION BY pump WINDOW 1 SECOND METRICS (count(*) > 0);
        INSERT INTO quick VALUES ('2030-01-01 00:00:00', 'a', 1), ('2030-01-01 00:00:00.2', 'a', 2);
        INSERT INTO switches VALUES ('2030-01-01 00:00:00.1', 'a', 'shut')
        """
            .formatted(JOINED.replace("pressure", "quick").replace("valves", "switches")));
    for (int i = 0; i < 24; i++) {
      pass(250);
    }
    assertThat(engine.run("SELECT details FROM counted")).containsExactly("{\"count(*)\":2}");
  }

  @Test
  void aTableMayBeJoinedBeforeAnotherStream() {
    engine.run(
        """
        CREATE TABLE limits (pump VARCHAR, most DOUBLE);
        INSERT INTO limits VALUES ('a', 9), ('b', 9);
        CREATE VIEW limited AS SELECT p.time, p.pump, bar, most, state FROM pressure p JOIN limits l ON p.pump = l.pump
          ASOF JOIN valves v ON p.pump = v.pump AND p.time >= v.time;
        CREATE ALERT blocked ON limited PARTITION BY pump WHEN bar > most AND state = 'shut'
        """);
    send("valves", 0, "'shut'");
    send("pressure", 0, "9.5");
    pass(2000);
    engine.run("DELETE FROM limits WHERE pump = 'b'");
    assertThat(alerts()).containsExactly("RAISED");
    engine.run("DELETE FROM limits");
    assertThat(alerts()).containsExactly("RAISED", "CLEARED");
  }

  @Test
  void theCopyOfTheInputsIsTrimmedAndARuleMadeLaterStillSeesEveryRow() {
    engine.run(ALERT.formatted(9));
    send("valves", 0, "'shut'");
    send("pressure", 0, "8.5");
    pass(3_600_000);
    send("pressure", 0, "7");
    pass(120_000);
    store().maintain();
    StreamLog copy =
        ((Derived) engine.engine().catalog().scope().find("blocked").orElseThrow().object())
            .job()
            .source();
    assertThat(copy.startOffset()).isPositive();

    engine.run(ALERT.replace("blocked", "milder").formatted(8) + ";" + ALERT.formatted(6));
    assertThat(engine.run("SELECT state FROM milder")).containsExactly("RAISED", "CLEARED");
    engine.crash();
    send("pressure", 0, "9.5");
    pass(2000);
    assertThat(engine.run("SELECT state FROM milder"))
        .containsExactly("RAISED", "CLEARED", "RAISED");
    assertThat(alerts()).containsExactly("RAISED");
    engine.run("DROP VIEW pumps CASCADE; DROP STREAM valves; DROP STREAM pressure");
    engine.restart();
  }

  @Test
  void aStreamGainsAColumnUnderARule() {
    engine.run(ALERT.formatted(9));
    send("valves", 0, "'shut'");
    send("pressure", 0, "9.5");
    engine.run("ALTER STREAM pressure ADD COLUMN site VARCHAR");
    pass(2000);
    send("pressure", 0, "1");
    engine.crash();
    pass(2000);
    assertThat(alerts()).containsExactly("RAISED", "CLEARED");
  }

  @Test
  void patternsTablesAndOtherRulesGoWithAJoin() {
    engine.run(
        """
        CREATE TABLE limits (pump VARCHAR, most DOUBLE);
        INSERT INTO limits VALUES ('a', 9);
        CREATE VIEW limited AS SELECT time, pump, bar, most, state FROM pumps JOIN limits USING (pump);
        CREATE ALERT blocked ON limited PARTITION BY pump WHEN bar > most AND state = 'shut';
        CREATE PATTERN surge ON pumps PARTITION BY pump MATCH SEQ(calm, high) WITHIN 1 MINUTE
          DEFINE calm AS state = 'open', high AS state = 'shut' AND bar > 9;
        CREATE MATERIALIZED VIEW during AS SELECT p.time, bar
          FROM pressure p ASOF JOIN blocked b ON p.pump = b.pump AND p.time > b.time WHERE b.state = 'RAISED'
        """);
    for (String state : List.of("'open'", "'shut'", "'shut'")) {
      send("valves", 0, state);
      send("pressure", 0, "9.5");
      pass(3000);
      engine.restart();
    }
    engine.run("DELETE FROM limits");
    pass(2000);
    assertThat(alerts()).containsExactly("RAISED", "CLEARED");
    assertThat(engine.run("SELECT count(*) FROM surge")).containsExactly("2");
    assertThat(engine.run("SELECT time FROM during")).containsExactly("2030-01-01 00:00:06.000");
  }

  @Test
  void aLiveQueryLooksBackToRowsFromBeforeItBegan() {
    send("valves", 0, "'shut'");
    send("pressure", 0, "1");
    pass(60_000);
    try (Session session = engine.engine().session(Access.OWNER);
        Cursor live =
            ((Result.Rows) session.execute("SELECT STREAM bar, state FROM pumps")).cursor()) {
      send("pressure", 0, "2");
      assertThat(live.next(0).size()).isZero();
      pass(1750);
      assertThat(live.next(60_000).row(0)).containsExactly(2.0, "shut");
    }
  }

  @Test
  void aLiveInnerJoinGivesEachPairAsSoonAsBothRowsHaveCome() {
    String query =
        "SELECT STREAM bar, state FROM pressure p JOIN valves v ON p.pump = v.pump AND v.time BETWEEN p.time - INTERVAL '1' SECOND AND p.time + INTERVAL '1' HOUR";
    try (Session session = engine.engine().session(Access.OWNER);
        Cursor live = ((Result.Rows) session.execute(query)).cursor()) {
      send("valves", 2000, "'too early'");
      send("valves", 1000, "'open'");
      pass(250);
      send("pressure", 250, "2");
      assertThat(live.next(60_000).row(0)).containsExactly(2.0, "open");
      pass(3_600_000);
      send("valves", 250, "'shut'");
      send("valves", 249, "'too late'");
      assertThat(live.next(60_000).row(0)).containsExactly(2.0, "shut");
      assertThat(live.next(0).size()).isZero();
    }
  }

  /** Each row is stored once for every column, and not once with every column. */
  @Test
  void aVeryWideRowIsUnpivoted() {
    List<String> names = IntStream.range(0, 600).mapToObj(i -> "c" + i).toList();
    engine.run(
        """
        CREATE STREAM wide (time TIMESTAMP, %s DOUBLE, n INTEGER);
        INSERT INTO wide (time, c7, n) SELECT TIMESTAMP '2024-01-01 00:00:00', n, 1 FROM TABLE(generate_series(1, 1000)) g (n);
        CREATE MATERIALIZED VIEW tall AS SELECT * FROM wide UNPIVOT (v FOR place IN (%s, n))
        """
            .formatted(String.join(" DOUBLE, ", names), String.join(", ", names)));
    assertThat(engine.run("SELECT place, sum(v) FROM tall GROUP BY place ORDER BY place"))
        .containsExactly("c7|500500.0", "n|1000.0");
  }

  @Test
  void theKeysOfAnIntervalJoinAreForgottenOnceTheyCanMatchNothing() {
    engine.run(
        """
        CREATE MATERIALIZED VIEW near AS SELECT p.time FROM valves v RIGHT JOIN pressure p
          ON p.pump = v.pump AND v.time BETWEEN p.time - INTERVAL '1' MINUTE AND p.time;
        INSERT INTO valves SELECT TIMESTAMP '2030-01-01 00:00:00', 'p' || n, 'shut' FROM TABLE(generate_series(1, 500)) g (n)
        """);
    send("pressure", 0, "1");
    pass(2000);
    assertThat(engine.run("SELECT row_count, key_count FROM sys.materialized_views"))
        .containsExactly("1|501");
    pass(700_000);
    assertThat(engine.run("SELECT key_count FROM sys.materialized_views")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "JOIN valves v ON p.pump = v.pump | would have to keep every row",
        "JOIN valves v ON p.time >= v.time | would have to keep every row",
        "JOIN valves v ON v.time BETWEEN p.time - INTERVAL '1' MONTH AND p.time | would have to keep",
        "ASOF JOIN valves v ON p.time <= v.time | looks ahead",
        "ASOF JOIN pressure v ON p.bar >= v.bar | anything but its streams' times",
        "FULL JOIN valves v ON p.time = v.time | FULL JOIN of streams"
      })
  void aJoinWhoseStateHasNoBoundIsRefused(String join, String reason) {
    assertThatThrownBy(() -> engine.run("SELECT STREAM p.bar FROM pressure p " + join))
        .hasMessageContaining(reason);
  }

  @Test
  void oneRuleWatchesEveryColumnOrItemOfARow() {
    engine.run(
        """
        CREATE STREAM wide (time TIMESTAMP, inlet DOUBLE, outlet DOUBLE, cells DOUBLE ARRAY);
        CREATE VIEW temps AS SELECT time, place, temp FROM wide UNPIVOT (temp FOR place IN (inlet, outlet));
        CREATE VIEW volts AS SELECT time, cell, volt FROM wide, UNNEST(cells) WITH ORDINALITY AS c (volt, cell);
        CREATE MATERIALIZED VIEW padded AS SELECT time, volt FROM wide LEFT JOIN UNNEST(cells) AS c (volt) ON TRUE;
        CREATE DETECTOR hot ON temps PARTITION BY place WINDOW 1 MINUTE METRICS (avg(temp) > 50);
        CREATE ALERT flat ON volts PARTITION BY cell WHEN volt < 3 FOR 10 SECONDS;
        INSERT INTO wide VALUES ('2024-01-01 00:00:00', 20, 60, ARRAY[3.7, 2.5]), ('2024-01-01 00:00:30', NULL, 70, ARRAY[3.7, 2.4])
        """);
    engine.crash();
    engine.run("INSERT INTO wide VALUES ('2024-01-01 00:01:00', 20, 20, NULL)");
    assertThat(engine.run("SELECT place, details FROM hot"))
        .containsExactly("outlet|{\"avg(temp)\":65.0}");
    assertThat(engine.run("SELECT cell, state FROM flat")).containsExactly("2|RAISED");
    assertThat(engine.run("SELECT volt FROM padded"))
        .containsExactly("3.7", "2.5", "3.7", "2.4", "NULL");
  }
}
