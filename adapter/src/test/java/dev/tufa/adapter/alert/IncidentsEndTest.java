package dev.tufa.adapter.alert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncidentsEndTest {
  private static final String JOINED = "SELECT time, k, v, high FROM s JOIN limits USING (k)";
  private static final String BY_MODEL =
      "SELECT time, s.k, v, high FROM s JOIN limits l ON l.k = model";
  private static final String LEFT_OUT = "{\"reason\":\"no longer joined\"}";

  private ClockedEngine sql;

  @BeforeEach
  void create(@TempDir Path folder) {
    sql = new ClockedEngine(folder);
    sql.run(
        """
        CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE, model VARCHAR);
        CREATE TABLE limits (k VARCHAR(9), high DOUBLE, enabled BOOLEAN, site VARCHAR);
        INSERT INTO limits VALUES ('a', 50, TRUE, 'north'), ('b', 50, TRUE, 'south')""");
  }

  @AfterEach
  void close() {
    sql.close();
  }

  private void alert(String view, String clauses) {
    sql.run("CREATE OR REPLACE VIEW checked AS " + view);
    sql.run("CREATE OR REPLACE ALERT hot ON checked " + clauses);
  }

  /** A second later, a reading of both keys. */
  private void send(double value) {
    long now = sql.clock.addAndGet(1000);
    sql.run(
        "INSERT INTO s VALUES (timestamp_millis(%1$d), 'a', %2$s, 'a'), (timestamp_millis(%1$d), 'b', %2$s, 'b')"
            .formatted(now, value));
  }

  private List<String> clears() {
    return sql.run("SELECT k, details FROM hot WHERE state = 'CLEARED'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      k, v, high FROM s JOIN limits USING (k)                                | DELETE FROM limits WHERE k = 'a'
      k, v, high FROM s JOIN limits USING (k)                                | UPDATE limits SET k = 'z' WHERE k = 'a'
      k, v, high FROM limits JOIN s USING (k)                                | DELETE FROM limits WHERE k = 'a'
      k, v, high FROM s LEFT JOIN limits USING (k)                           | DELETE FROM limits WHERE k = 'a'
      k, v, high FROM s JOIN limits USING (k) WHERE enabled AND v > 0        | UPDATE limits SET enabled = k <> 'a'
      l.k, v, high FROM s, limits l WHERE l.k = s.k                          | DELETE FROM limits WHERE k = 'a'
      l.k, v, high FROM s JOIN limits l ON l.k = model                       | DELETE FROM limits WHERE k = 'a'
      s.k, v, high FROM s JOIN limits l ON l.k = lower(s.k) AND v > high - 9 | DELETE FROM limits WHERE k = 'a'
      s.k, v, high FROM s JOIN limits l ON l.k = model                       | DELETE FROM limits WHERE k = 'a'
      s.k, v, high FROM s JOIN limits l ON upper(l.k) = upper(model)             | DELETE FROM limits WHERE k = 'a'
      s.k, v, high FROM s JOIN limits l ON l.k = model WHERE enabled         | UPDATE limits SET enabled = k <> 'a'
      s.k, v, high FROM s JOIN limits l ON l.k = model                       | UPDATE limits SET high = NULL WHERE k = 'a'
      s.k, v, m.high FROM s JOIN limits l ON model = l.k JOIN limits m ON l.site = m.site | UPDATE limits SET site = NULL WHERE k = 'a'
      s.k, v, high FROM s JOIN limits l ON s.k LIKE l.k                      | DELETE FROM limits WHERE k = 'a'
      s.k, v, 50 AS high FROM s LEFT JOIN limits l ON s.k = l.site WHERE l.site IS NULL | INSERT INTO limits (site) VALUES ('a')
      s.k, v, m.high FROM s JOIN limits l ON s.k = l.k JOIN limits m ON l.site = m.site | UPDATE limits SET site = NULL WHERE k = 'a'
      """)
  void aKeyThatDropsOutOfATableIsCleared(String view, String change) {
    alert("SELECT time, " + view, "PARTITION BY k WHEN v > high");
    send(60);
    sql.run("UPDATE limits SET high = 51");
    assertThat(clears()).isEmpty();
    sql.run(change);
    assertThat(clears()).containsExactly("a|" + LEFT_OUT);
    send(60);
    sql.crash();
    assertThat(sql.run("SELECT key FROM sys.open_alerts")).containsExactly("k=b");
    assertThat(sql.run("SELECT count(*) FROM hot")).containsExactly("3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WHEN v > high FOR 1 SECOND CLEAR WHEN v < high - 10",
        "WINDOW 1 SECOND WHEN avg(v) > max(high)",
        "WINDOW 1 SECOND WHEN count(*) < 5",
        "WINDOW 1 SECOND WHEN v > high CLEAR WHEN max(v - high) < 0",
        "WHEN mavg(v, 2) > high"
      })
  void aKeyThatComesBackStartsANewIncident(String clauses) {
    alert(JOINED, "PARTITION BY k " + clauses);
    send(60);
    send(60);
    sql.run("DELETE FROM limits WHERE k = 'a'");
    send(60);
    sql.clock.addAndGet(600_000);
    String states = "SELECT state FROM hot WHERE k = 'a'";
    assertThat(sql.run(states)).containsExactly("RAISED", "CLEARED");
    sql.run("INSERT INTO limits (k, high) VALUES ('a', 50)");
    send(60);
    send(60);
    assertThat(sql.run(states)).containsExactly("RAISED", "CLEARED", "RAISED");
  }

  @Test
  void aKeyThatHasLeftIsNotSilent() {
    alert(JOINED, "PARTITION BY k WHEN SILENT FOR 1 MINUTE");
    send(1);
    sql.run("DELETE FROM limits WHERE k = 'a'");
    sql.clock.addAndGet(600_000);
    assertThat(sql.run("SELECT k, state FROM hot")).containsExactly("b|RAISED");
    sql.run("DELETE FROM limits");
    assertThat(clears()).containsExactly("b|" + LEFT_OUT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      k, v, high FROM s LEFT JOIN limits USING (k)                       | v > coalesce(high, 55)
      k, v, coalesce(high, 55) AS high FROM s LEFT JOIN limits USING (k) | v > high
      k, v, high FROM s LEFT JOIN limits USING (k)                       | v > high CLEAR WHEN v < 10
      k, v, high FROM s LEFT JOIN limits USING (k)                       | v > 55
      s.k, v, high FROM s JOIN limits l ON l.k <> model                  | v > high
      """)
  void anIncidentThatCanStillEndByItselfStays(String view, String condition) {
    alert("SELECT time, " + view, "PARTITION BY k WHEN " + condition);
    send(60);
    sql.run("DELETE FROM limits WHERE k = 'a'");
    assertThat(sql.run("SELECT count(*) FROM sys.open_alerts")).containsExactly("2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      JOIN      | WHEN v > high                                  | high = NULL                 | true
      LEFT JOIN | WHEN v > high CLEAR WHEN v < high - 10         | high = NULL                 | true
      JOIN      | WINDOW 1 SECOND WHEN avg(v) > max(high)        | high = NULL                 | true
      JOIN      | WHEN v > high OR site = 'west'                 | high = NULL, site = NULL    | true
      JOIN      | WHEN round(abs(v - high), 1) > 5               | high = NULL                 | true
      JOIN      | WHEN v > high OR site = 'west'                 | site = NULL                 | false
      JOIN      | WHEN v > high                                  | site = NULL, enabled = NULL | false
      JOIN      | WHEN v > coalesce(high, 55)                    | high = NULL                 | false
      JOIN      | WHEN v > high OR high IS NULL                  | high = NULL                 | false
      JOIN      | WHEN v > high CLEAR WHEN v < 10                | high = NULL                 | false
      JOIN      | WINDOW 1 SECOND WHEN sum(v > high) >= 1        | site = NULL                 | false
      JOIN      | WHEN coalesce(mmax(high, 9), 0) < v            | high = NULL                 | false
      """)
  void anIncidentEndsWithItsLimit(String join, String clauses, String change, boolean ends) {
    alert(
        "SELECT time, k, v, high, site FROM s " + join + " limits USING (k)",
        "PARTITION BY k " + clauses);
    send(60);
    send(60);
    sql.run("UPDATE limits SET " + change + " WHERE k = 'a'");
    send(60);
    sql.crash();
    assertThat(clears()).isEqualTo(ends ? List.of("a|" + LEFT_OUT) : List.of());
    sql.run("UPDATE limits SET high = 50, site = 'east'");
    send(60);
    send(60);
    assertThat(sql.run("SELECT key FROM sys.open_alerts")).containsExactly("k=a", "k=b");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100})
  void aKeyStaysWhileAnyOfItsModelsIsJoined(int unlistedModels) {
    alert(BY_MODEL, "PARTITION BY k WHEN v > high");
    sendModel("a");
    sendModel("b");
    IntStream.range(0, unlistedModels).forEach(model -> sendModel("other " + model));
    sql.restart();
    sql.run("DELETE FROM limits WHERE k = 'b'");
    assertThat(clears()).isEmpty();

    sql.run("DELETE FROM limits WHERE k = 'a'");
    assertThat(clears()).isEqualTo(unlistedModels == 0 ? List.of("plant|" + LEFT_OUT) : List.of());
  }

  @Test
  void aModelThatAKeyHadLongAgoDoesNotKeepItsIncident() {
    alert(BY_MODEL, "PARTITION BY k WHEN v > high");
    sendModel("a");
    sql.run(
        "INSERT INTO s VALUES "
            + String.join(", ", Collections.nCopies(10_000, rowOfModel("b")))
            + "; DELETE FROM limits WHERE k = 'b'");
    assertThat(clears()).containsExactly("plant|" + LEFT_OUT);
  }

  private void sendModel(String model) {
    sql.run("INSERT INTO s VALUES " + rowOfModel(model));
  }

  private String rowOfModel(String model) {
    return "('%s', 'plant', 60, '%s')"
        .formatted(Values.format(DataType.TIMESTAMP, sql.clock.addAndGet(1000)), model);
  }

  @Test
  void aKeyMayComeFromTheTableOrBeNone() {
    alert(
        "SELECT time, site AS k, v, high FROM s JOIN limits USING (k)",
        "PARTITION BY k WHEN v > high");
    sql.run("CREATE ALERT any_hot ON checked WHEN v > high");
    send(60);
    sql.run("UPDATE limits SET site = 'south'");
    assertThat(clears()).containsExactly("north|" + LEFT_OUT);
    assertThat(sql.run("SELECT state FROM any_hot")).containsExactly("RAISED");
    assertThat(sql.run("DELETE FROM limits; SELECT state FROM any_hot"))
        .containsExactly("RAISED", "CLEARED");
  }

  @Test
  void aReplayLooksAtTheTableAsItWas() {
    alert(JOINED, "PARTITION BY k WHEN v > high");
    sql.run("ALTER ALERT hot SET (max_keys = 1)");
    send(60);
    sql.run("DELETE FROM limits WHERE k = 'a'");
    send(60);
    sql.run("INSERT INTO limits (k, high) VALUES ('a', 50); ALTER ALERT hot SET (max_keys = 9)");
    assertThat(clears()).containsExactly("a|" + LEFT_OUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " -- again\n", " WITH (severity = 'critical')"})
  void aReplacementRaisesNothingForRowsThatWereWithinTheirLimits(String difference) {
    String clauses = "PARTITION BY k WHEN v > high CLEAR WHEN v < high - 10";
    alert(JOINED, clauses);
    send(48);
    sql.run("UPDATE limits SET high = 45");
    send(40);
    alert(JOINED, clauses + difference);
    assertThat(sql.run("SELECT * FROM hot")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALERT r ON s PARTITION BY k WHEN v > 1",
        "DETECTOR r ON checked PARTITION BY k METRICS (v > prev(v))",
        "PATTERN r ON s MATCH SEQ(a, b) WITHIN 1 MINUTE DEFINE a AS v > 1, b AS v > 2"
      })
  void aRulesOwnTextLeavesItAlone(String rule) {
    sql.run("CREATE VIEW checked AS " + JOINED + "; CREATE " + rule);
    send(60);
    sql.run("UPDATE limits SET high = 1");
    sql.restart();
    CatalogObject before = object("r");
    sql.run("create or replace " + rule.replace(" ON ", "\n  ON "));
    assertThat(object("r")).isSameAs(before);
    sql.run("CREATE OR REPLACE " + rule.replace("v >", "v >="));
    assertThat(object("r")).isNotSameAs(before);
  }

  @Test
  void aRuleThatHasStoppedIsMadeAgain() {
    alert(JOINED, "PARTITION BY k WHEN v > high");
    sql.run("ALTER ALERT hot SET (max_keys = 1)");
    send(60);
    alert(JOINED, "PARTITION BY k WHEN v > high");
    assertThat(sql.run("SELECT status, open_count FROM sys.alerts")).containsExactly("running|2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDropClearsWhatSinksWereToldOfPastAnyShelf(boolean hasStopped) {
    alert(JOINED, "PARTITION BY k WHEN v > high");
    sql.run("ALTER ALERT hot SHELVE WHERE k = 'b' FOR 1 HOUR");
    send(60);
    sql.run("ALTER ALERT hot SHELVE FOR 1 HOUR; SELECT * FROM sys.open_alerts");
    if (hasStopped) {
      sql.run("ALTER ALERT hot SET (max_keys = 1)");
      send(60);
      assertThat(sql.run("SELECT status FROM sys.alerts")).containsExactly("stopped");
    }
    object("hot").windUp();
    List<String> told = new ArrayList<>();
    HistoryReader rows = object("hot").logForSinks().history();
    for (LogEntry entry = rows.next(); entry != null; entry = rows.next()) {
      for (int i = 0; i < entry.rows().size(); i++) {
        Object[] row = entry.rows().row(i);
        told.add(row[1] + " " + row[2] + " " + row[5]);
      }
    }
    assertThat(told)
        .containsExactly(
            "a RAISED {\"v\":60.0,\"high\":50.0}", "a CLEARED {\"reason\":\"dropped\"}");
  }

  @Test
  void forgetFindsItsStatesWhateverKeysAMetricHas() {
    alert(
        JOINED,
        "PARTITION BY k WHEN v > avg(v) OVER (PARTITION BY high) - 1 AND row_number() = 2 CLEAR WHEN FALSE");
    send(60);
    send(60);
    sql.run("ALTER ALERT hot FORGET WHERE k = 'a'");
    send(60);
    send(60);
    assertThat(sql.run("SELECT k, state FROM hot"))
        .containsExactly("a|RAISED", "b|RAISED", "a|CLEARED", "a|RAISED");
  }

  private CatalogObject object(String name) {
    return sql.engine().catalog().scope().find(name).orElseThrow().object();
  }
}
