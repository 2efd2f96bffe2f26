package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.streaming.memory.MemoryBudget;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedTableTest {
  private static final String TABLE =
      "CREATE TABLE t (k VARCHAR PRIMARY KEY, n INTEGER, note VARCHAR)";
  private static final String[] JOINED = {
    TABLE,
    "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)",
    "CREATE MATERIALIZED VIEW seen AS SELECT k, n FROM s LEFT JOIN t USING (k)"
  };

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          UPSERT INTO t VALUES ('a', 5, NULL), ('c', 6, 'z'), ('c', 7, 'z') # a|5|null b|2|y c|7|z
          UPSERT INTO t (n, k) SELECT n + 10, k FROM t # a|11|x b|12|y
          INSERT INTO t VALUES ('a', 5, ''), ('c', 6, ''), ('c', 7, '') ON CONFLICT DO NOTHING # a|1|x b|2|y c|6|
          INSERT INTO t SELECT k, 0, 'w' FROM t ON CONFLICT (k) DO UPDATE SET note = excluded.note # a|1|w b|2|w
          INSERT INTO t (k, n) VALUES ('a', 5), ('a', 5) ON CONFLICT (K) DO UPDATE SET n = t.n + EXCLUDED.n # a|11|x b|2|y
          INSERT INTO t (k, n) VALUES ('a', 0), ('b', 9) ON CONFLICT DO UPDATE SET n = excluded.n, note = NULL WHERE excluded.n > n # a|1|x b|9|null
          UPDATE t SET k = CASE k WHEN 'a' THEN 'b' ELSE 'a' END # a|2|y b|1|x
          UPDATE t AS r SET k = 'c' WHERE 'a' = r.k # b|2|y c|1|x
          UPDATE t SET n = 9 WHERE k = 'a' AND n = 2 # a|1|x b|2|y
          UPDATE t SET n = 9 WHERE k = 'a' AND k = 'b' # a|1|x b|2|y
          UPDATE t SET n = (SELECT sum(n) FROM t) WHERE k = 'a' # a|3|x b|2|y
          DELETE FROM t WHERE k = 'b' # a|1|x
          TRUNCATE TABLE t # ""
          """)
  void aStatementDoesWhatItSays(String statement, String rows) {
    try (Site site = new Site(null)) {
      site.run(TABLE, "INSERT INTO t VALUES ('a', 1, 'x'), ('b', 2, 'y')", statement);
      assertThat(String.join(" ", site.rows("SELECT * FROM t ORDER BY k"))).isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          INSERT INTO t (k) VALUES ('c'), ('a') # two rows with the key k = a
          INSERT INTO t (k) VALUES ('c'), ('c') # two rows with the key k = c
          INSERT INTO t (n) VALUES (1), (2) # cannot be NULL
          UPSERT INTO t (n) VALUES (1) # cannot be NULL
          UPDATE t SET k = 'b' WHERE k = 'a' # two rows
          UPDATE t SET k = NULL # cannot be NULL
          UPDATE t SET n = 'many' WHERE k = 'a' # Column n
          INSERT INTO t (k) VALUES ('a') ON CONFLICT DO UPDATE SET k = 'b' # two rows
          INSERT INTO t (k) VALUES ('a') ON CONFLICT (n) DO NOTHING # which is (k)
          INSERT INTO t (k) VALUES ('a') ON CONFLICT DO UPDATE SET n = excluded.m # 'm' not found
          INSERT INTO t (k) VALUES ('a') ON CONFLICT DO # DO NOTHING or DO UPDATE
          UPSERT INTO plain VALUES (1) # Declare a PRIMARY KEY
          INSERT INTO s (k) VALUES ('a') ON CONFLICT DO NOTHING # deduplicate_by
          CREATE STREAM u (a INTEGER PRIMARY KEY) # deduplicate_by = 'a'
          CREATE TABLE u (a INTEGER PRIMARY KEY, b INTEGER PRIMARY KEY) # only one key
          CREATE TABLE u (a INTEGER, PRIMARY KEY (a, b)) # b, which is no column
          """)
  void aStatementThatFailsChangesNothing(String statement, String cause) {
    try (Site site = new Site(null)) {
      site.run(
          TABLE,
          JOINED[1],
          "CREATE TABLE plain (a INTEGER)",
          "INSERT INTO t (k) VALUES ('a'), ('b')");
      assertThatThrownBy(() -> site.run(statement)).hasMessageContaining(cause);
      assertThat(site.rows("SELECT k, n FROM t")).containsExactly("a|null", "b|null");
    }
  }

  @Test
  void parametersServeEveryPartOfAChange() throws SQLException {
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          "CREATE TABLE c (site VARCHAR, id INTEGER, n BIGINT, CONSTRAINT pk PRIMARY KEY (site, id))");
      assertThat(
              Sql.lines(
                  tufa.connection().getMetaData().getPrimaryKeys(null, null, "c"),
                  "COLUMN_NAME",
                  "KEY_SEQ"))
          .containsExactly("id, 2", "site, 1");
      try (PreparedStatement count =
          tufa.connection()
              .prepareStatement(
                  "INSERT INTO c VALUES ('x', ?, 1) ON CONFLICT (id, site) DO UPDATE SET n = n + ?")) {
        for (int i = 0; i < 6; i++) {
          count.setInt(1, i % 2);
          count.setInt(2, i);
          count.addBatch();
        }
        count.executeBatch();
      }
      assertThat(tufa.lines("SELECT id, n FROM c ORDER BY id")).containsExactly("0, 7", "1, 9");
      for (String set : List.of("?", "n + ?")) {
        try (PreparedStatement update =
            tufa.connection()
                .prepareStatement("UPDATE c SET n = " + set + " WHERE site = ? AND id = ?")) {
          update.setInt(1, 50);
          update.setString(2, "x");
          update.setInt(3, 1);
          assertThat(update.executeUpdate()).isOne();
          update.setObject(3, null);
          assertThat(update.executeUpdate()).isZero();
        }
      }
      assertThat(tufa.lines("SELECT id, n FROM c ORDER BY id")).containsExactly("0, 7", "1, 100");
    }
  }

  @Test
  void aRuleMeetsEachVersionAsItWasThoughOldOnesAreCompactedAway() throws SQLException {
    Random random = new Random(Long.getLong("seed", 3));
    Map<String, Integer> model = new TreeMap<>();
    List<String> expected = new ArrayList<>();
    try (Site site = new Site(root.resolve("data"))) {
      site.run(JOINED);
      for (int step = 0; step < 30; step++) {
        int base = random.nextInt(1000);
        List<List<Object>> rows =
            IntStream.range(0, 2000).mapToObj(i -> List.<Object>of("k" + i, base + i)).toList();
        upsert(site, rows);
        rows.forEach(row -> model.put((String) row.get(0), (Integer) row.get(1)));
        String gone = "k" + random.nextInt(5);
        site.run("DELETE FROM t WHERE k = '" + gone + "'");
        model.remove(gone);
        List<String> keys = random.ints(step % 2 * 600 + 3, 0, 5).mapToObj(i -> "k" + i).toList();
        new Sql(site.connection())
            .insert(
                "s",
                keys.stream().map(k -> List.of(LocalDateTime.of(2020, 1, 1, 0, 0), k, 0)).toList());
        keys.forEach(k -> expected.add(k + "|" + model.get(k)));
        if (step % 4 == 3) {
          site.maintain();
        } else if (step % 7 == 1) {
          site.crash();
        }
      }
      site.maintain();
      site.maintain();
      site.crash();
      assertThat(site.rows("SELECT * FROM seen")).isEqualTo(expected);
      assertThat(site.rows("SELECT k, n FROM t ORDER BY k"))
          .isEqualTo(
              model.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList());
      assertThat(storedChanges(site)).as("of 118,000").isLessThan(25_000);
    }
  }

  @Test
  void theVersionsThatAStoppedRuleHasYetToMeetAreKept() throws SQLException {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(
          TABLE,
          JOINED[1],
          "CREATE VIEW limited AS SELECT time, k, v, n FROM s JOIN t USING (k)",
          "CREATE DETECTOR rose ON limited PARTITION BY k METRICS (n > prev(n)) WITH (max_keys = 1)");
      for (int step = 0; step < 4; step++) {
        int n = step;
        upsert(site, IntStream.range(0, 6000).mapToObj(i -> List.<Object>of("k" + i, n)).toList());
        site.add("10:00:0" + step, "k1", 0);
        site.add("10:00:0" + step, "k2", 0);
        site.maintain();
      }
      site.restart();
      site.run("ALTER DETECTOR rose SET (max_keys = 10)");
      assertThat(site.rows("SELECT count(*) FROM rose")).containsExactly("6");
      site.maintain();
      site.maintain();
      assertThat(storedChanges(site)).isEqualTo(6000);
    }
  }

  @Test
  void whenTablesFillTheirShareOfTheHeapRowsCanOnlyBeRemoved() {
    try (Site site = new Site(null)) {
      site.run(TABLE, "CREATE TABLE other (n INTEGER)", "INSERT INTO t (k) VALUES ('a'), ('b')");
      site.store().holdForRules(site.store().entries().get(1), MemoryBudget.RULES.bytes());
      assertThatThrownBy(() -> site.run("UPSERT INTO t (k) VALUES ('c')"))
          .hasMessageContaining("no room");
      site.run("DELETE FROM t WHERE k = 'a'", "DROP TABLE other", "UPSERT INTO t (k) VALUES ('c')");
      assertThat(site.rows("SELECT k FROM t")).containsExactly("b", "c");
    }
  }

  private static long storedChanges(Site site) {
    return site.store().log(site.store().entries().get(0)).rowCount();
  }

  private static void upsert(Site site, List<List<Object>> rows) throws SQLException {
    try (PreparedStatement upsert =
        site.connection().prepareStatement("UPSERT INTO t (k, n) VALUES (?, ?)")) {
      for (List<Object> row : rows) {
        upsert.setObject(1, row.get(0));
        upsert.setObject(2, row.get(1));
        upsert.addBatch();
      }
      upsert.executeBatch();
    }
  }
}
