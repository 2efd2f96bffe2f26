package dev.tufa.adapter.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.storage.disk.Backups;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LookupJoinTest {
  private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0);
  private static final String[] PLANT = {
    "CREATE STREAM readings (time TIMESTAMP, tank VARCHAR, line INTEGER, v DOUBLE)",
    "CREATE TABLE limits (tank VARCHAR, line BIGINT, high DOUBLE)"
  };
  private static final String[] WATCH = {
    "CREATE VIEW checked AS SELECT r.time, r.tank, r.v, l.high FROM readings r JOIN limits l ON r.tank = l.tank",
    "CREATE DETECTOR breaches ON checked PARTITION BY tank METRICS (v > high AS too_high)"
  };

  @TempDir Path folder;
  private int seconds;

  private List<List<Object>> readings(Random random, int count) {
    List<List<Object>> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.add(
          Arrays.asList(
              START.plusSeconds(seconds++),
              random.nextInt(9) == 0 ? null : "T" + random.nextInt(6),
              random.nextInt(9) == 0 ? null : random.nextInt(3),
              (double) random.nextInt(100)));
    }
    return rows;
  }

  /** On history the join is Calcite's own, which makes it a second opinion. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "readings r JOIN limits l ON r.tank = l.tank",
        "readings r LEFT JOIN limits l ON r.tank = l.tank AND r.line = l.line",
        "readings r LEFT JOIN limits l ON r.tank = l.tank AND r.v > l.high",
        "readings r LEFT JOIN limits l ON r.tank = l.tank WHERE l.high IS NULL",
        "readings r LEFT JOIN (SELECT tank, high * 2 AS high FROM limits WHERE line = 1) l ON r.tank = l.tank",
        "limits l RIGHT JOIN readings r ON l.line = r.line",
        "limits l JOIN readings r USING (tank, line)",
        "readings r, limits l WHERE r.tank = l.tank AND r.v > l.high",
        "readings r JOIN limits l ON r.v = l.high",
        "readings r JOIN limits l ON upper(lower(r.tank)) = l.tank",
        "readings r JOIN limits l ON r.tank IS NOT DISTINCT FROM l.tank",
        "readings r CROSS JOIN limits l",
        "readings r JOIN limits k ON r.tank = k.tank LEFT JOIN limits l ON k.line = l.line AND l.tank = 'T1'"
      })
  void aLiveJoinGivesTheRowsOfHistory(String join) throws SQLException {
    String query = " r.time, r.tank, r.v, l.high FROM " + join;
    try (Sql tufa = Sql.inMemory();
        Statement statement = tufa.connection().createStatement()) {
      tufa.run(PLANT);
      tufa.run(
          "INSERT INTO limits VALUES ('T0', 0, 50), ('T1', 1, 20), ('T1', 1, 80), ('T2', NULL, 10), (NULL, 2, 30), ('T3', 2, NULL)");
      statement.setQueryTimeout(60);
      ResultSet live = statement.executeQuery("SELECT STREAM" + query);
      Random random = new Random(1);
      for (int count : new int[] {1, 700, 30, 600}) {
        tufa.insert("readings", readings(random, count));
      }
      List<String> history = tufa.lines("SELECT" + query);
      assertThat(history).isNotEmpty();
      assertThat(Sql.lines(live, history.size()).stream().sorted().toList())
          .isEqualTo(history.stream().sorted().toList());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "readings r LEFT JOIN (SELECT coalesce(tank, 'T1') AS tank FROM limits) l ON r.tank = l.tank",
        "readings r FULL JOIN limits l ON r.tank = l.tank",
        "limits l LEFT JOIN readings r ON r.tank = l.tank",
        "readings r JOIN readings l ON r.tank = l.tank"
      })
  void aJoinThatIsNoLookupIsRefused(String join) throws SQLException {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(PLANT);
      assertThatThrownBy(() -> tufa.run("SELECT STREAM r.v FROM " + join))
          .hasMessageContaining("table");
    }
  }

  @Test
  void rowsFromBeforeARuleSeeTheTableAsItWasWhenTheRuleWasMade() throws SQLException {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(PLANT);
      tufa.run(
          "INSERT INTO readings VALUES (TIMESTAMP '2024-01-01 00:00:00', 'T0', 0, 60)",
          "INSERT INTO limits VALUES ('T0', 0, 50)");
      tufa.run(WATCH);
      tufa.run(
          "UPDATE limits SET high = 70",
          "INSERT INTO readings VALUES (TIMESTAMP '2024-01-01 00:00:01', 'T0', 0, 60)");
      assertThat(tufa.lines("SELECT time FROM breaches"))
          .containsExactly("2024-01-01 00:00:00.000");
      assertThatThrownBy(() -> tufa.run("DROP TABLE limits")).hasMessageContaining("checked");
    }
  }

  /** A copy of the folder, taken while Tufa runs, is what a crash would leave. */
  @Test
  void recoveryGivesTheSameAnomaliesAfterTheTableHasChanged() throws Exception {
    String query = "SELECT time, tank FROM breaches";
    Random random = new Random(2);
    Map<Object, Integer> limits = new HashMap<>();
    List<String> expected = new ArrayList<>();
    Path data = folder.resolve("data0");
    try (Sql tufa = Sql.inFolder(data)) {
      tufa.run(PLANT);
      tufa.run(WATCH);
    }
    for (int life = 1; life <= 4; life++) {
      try (Sql tufa = Sql.inFolder(data)) {
        assertThat(tufa.lines(query)).isEqualTo(expected);
        for (int step = 0; step < 25; step++) {
          tufa.run(change(limits, random));
          List<List<Object>> rows = readings(random, 1 + random.nextInt(20));
          tufa.insert("readings", rows);
          for (List<Object> row : rows) {
            if ((double) row.get(3) > limits.getOrDefault(row.get(1), 100)) {
              expected.add("%tF %<tT.000, %s".formatted((LocalDateTime) row.get(0), row.get(1)));
            }
          }
        }
        tufa.run(change(limits, random));
        Path next = folder.resolve("data" + life);
        Backups.copy(data, next);
        data = next;
        assertThat(tufa.lines(query)).isEqualTo(expected);
      }
    }
    try (Sql tufa = Sql.inFolder(data)) {
      assertThat(tufa.lines(query)).hasSizeGreaterThan(100).isEqualTo(expected);
    }
  }

  /** Changes the limits, and gives the statement that does the same to the table. */
  private static String change(Map<Object, Integer> limits, Random random) {
    String tank = "T" + random.nextInt(6);
    int high = random.nextInt(100);
    if (random.nextInt(5) == 0) {
      limits.remove(tank);
      return "DELETE FROM limits WHERE tank = '%s'".formatted(tank);
    }
    return limits.put(tank, high) == null
        ? "INSERT INTO limits VALUES ('%s', 0, %d)".formatted(tank, high)
        : "UPDATE limits SET high = %d WHERE tank = '%s'".formatted(high, tank);
  }
}
