package dev.tufa.adapter.durability;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rule that does not watch says so. */
class TroubleTest {
  private static final String INCIDENTS =
      "SELECT kind, name, state, severity FROM sys.trouble_incidents";

  @TempDir Path root;
  private Site site;

  @BeforeEach
  void open() {
    site = new Site(root.resolve("data"));
    site.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE, w INTEGER)");
  }

  @AfterEach
  void close() {
    site.close();
  }

  /** One row a second, from this second of a day long past. */
  private void add(int fromSecond, int count, String values) {
    StringBuilder rows = new StringBuilder();
    for (int i = fromSecond; i < fromSecond + count; i++) {
      rows.append(rows.isEmpty() ? "" : ", ")
          .append(
              "(TIMESTAMP '2020-01-01 %02d:%02d:%02d', ".formatted(i / 3600, i / 60 % 60, i % 60))
          .append(values)
          .append(")");
    }
    site.run("INSERT INTO s VALUES " + rows);
  }

  private String status(String kind) {
    return site.rows("SELECT status, last_error FROM sys.%ss WHERE name = 'r'".formatted(kind))
        .get(0);
  }

  private List<String> incidentsAfter(int seconds) {
    for (int i = 0; i <= seconds; i++) {
      site.maintain();
      site.pass(ofSeconds(1));
    }
    return site.rows(INCIDENTS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          detector | ON s PARTITION BY k METRICS (w > 5, v > 5)
          detector | ON s WINDOW 1 MINUTE METRICS (avg("w") > 5)
          detector | ON s PARTITION BY w METRICS (v > 5)
          detector | ON renamed METRICS (doubled > 5)
          detector | ON filtered METRICS (v > 5)
          alert    | ON public.s PARTITION BY k WHEN s.w > 5 FOR 1 MINUTE
          pattern  | ON s PARTITION BY k MATCH SEQ(a, b) WITHIN 1 MINUTE DEFINE a AS v > 0, b AS w > 5
          """)
  void aColumnThatHasOnlyBeenNullDegradesTheRuleThatTestsIt(String kind, String rule) {
    site.run(
        "CREATE VIEW renamed AS SELECT time, v, 2 * w AS doubled FROM s",
        "CREATE VIEW filtered AS SELECT time, v FROM s WHERE w = 1",
        "CREATE %s r %s".formatted(kind, rule));
    assertThat(status(kind)).isEqualTo("running|null");
    add(0, 10, "'a', 1, NULL");
    assertThat(status(kind)).startsWith("degraded|").contains("NULL in 'w' of 's'");
    site.restart();
    assertThat(status(kind)).startsWith("degraded|");
    add(10, 1, "'a', 1, 1");
    add(11, 200, "'a', 1, NULL");
    assertThat(status(kind)).isEqualTo("running|null");
    site.restart();
    add(211, 10, "'a', 1, NULL");
    assertThat(status(kind)).isEqualTo("running|null");
  }

  @Test
  void nullDegradesNoRuleThatExpectsOrIgnoresIt() {
    site.run(
        "CREATE VIEW filled AS SELECT time, v, w, coalesce(w, 0) AS filled FROM s",
        "CREATE DETECTOR other ON s METRICS (v > 5, k = 'w')",
        "CREATE DETECTOR tests ON s METRICS (w IS NOT NULL, coalesce(w, 0) > 5)",
        "CREATE ALERT counts ON s WINDOW 1 MINUTE WHEN count(w) > 0",
        "CREATE ALERT silent ON s PARTITION BY k WHEN SILENT FOR 1 MINUTE",
        "CREATE DETECTOR viewed ON filled METRICS (v > 5, filled > 5)");
    add(0, 10, "'a', 1, NULL");
    assertThat(site.rows("SELECT * FROM sys.troubles")).isEmpty();
  }

  @Test
  void aRuleIsDegradedWhileMostOfItsRowsFail() {
    site.run("CREATE ALERT r ON s WHEN CAST(k AS INTEGER) > 5");
    add(0, 300, "'1', 1, 1");
    add(300, 20, "'one', 1, 1");
    assertThat(status("alert")).isEqualTo("running|null");
    for (int i = 0; i < 10; i++) {
      add(320 + 10 * i, 10, "'one', 1, 1");
    }
    assertThat(status("alert")).startsWith("degraded|Most of its recent rows fail").contains("one");
    add(420, 100, "'1', 1, 1");
    assertThat(status("alert")).isEqualTo("running|null");
  }

  @Test
  void aRuleIsDegradedWhileMostOfItsRowsAreLate() {
    site.run("CREATE DETECTOR r ON s WINDOW 1 SECOND METRICS (sum(v) > 5)");
    add(300, 100, "'a', 1, 1");
    for (int i = 0; i < 10; i++) {
      add(0, 10, "'a', 1, 1");
      add(400 + i, 1, "'a', 1, 1");
    }
    assertThat(status("detector")).startsWith("degraded|").contains("late");
    add(410, 100, "'a', 1, 1");
    assertThat(status("detector")).isEqualTo("running|null");
  }

  @Test
  void aStoppedRuleIsOneIncidentAcrossRestartsAndDegradesItsReaders() {
    site.run(
        "CREATE DETECTOR r ON s PARTITION BY k METRICS (v > prev(v)) WITH (max_keys = 1)",
        "CREATE ALERT reader ON r WHEN anomaly_type = 0");
    add(0, 1, "'a', 1, 1");
    add(1, 1, "'b', 1, 1");
    assertThat(site.rows("SELECT name, status, cause FROM sys.troubles"))
        .containsExactly(
            "r|stopped|It has more than 1 keys. Raise max_keys.",
            "reader|degraded|It gets no rows, because 'r' has stopped.");
    assertThat(incidentsAfter(0)).containsExactly("detector|r|RAISED|critical");
    List<String> raised = List.of("detector|r|RAISED|critical", "alert|reader|RAISED|warning");
    assertThat(incidentsAfter(6)).isEqualTo(raised);
    site.crash();
    assertThat(incidentsAfter(6)).isEqualTo(raised);
    site.run("ALTER DETECTOR r SET (max_keys = 2)", "DROP ALERT reader");
    site.restart();
    assertThat(incidentsAfter(6))
        .hasSize(4)
        .contains("detector|r|CLEARED|critical", "alert|reader|CLEARED|warning");
    assertThat(
            site.rows("SELECT count(DISTINCT since) FROM sys.trouble_incidents WHERE name = 'r'"))
        .containsExactly("1");
  }

  @Test
  void briefTroubleIsNoIncidentAndWorseTroubleIsANewOne() {
    site.run(
        "CREATE DETECTOR brief ON s METRICS (v > 5)",
        "CREATE DETECTOR r ON s PARTITION BY k METRICS (w > prev(w)) WITH (max_keys = 1)");
    add(0, 5, "'a', NULL, NULL");
    assertThat(incidentsAfter(2)).isEmpty();
    add(5, 1, "'a', 1, NULL");
    assertThat(incidentsAfter(6)).containsExactly("detector|r|RAISED|warning");
    add(6, 1, "'b', 1, NULL");
    assertThat(incidentsAfter(0))
        .containsExactly(
            "detector|r|RAISED|warning",
            "detector|r|CLEARED|warning",
            "detector|r|RAISED|critical");
  }
}
