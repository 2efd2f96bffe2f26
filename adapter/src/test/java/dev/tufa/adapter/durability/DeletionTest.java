package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeletionTest {
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v INTEGER)";
  private static final LocalDateTime START = LocalDateTime.of(2020, 1, 1, 0, 0);

  @TempDir Path root;

  private record Row(int offset, String k, int v) {
    List<Object> values() {
      return List.of(START.plusSeconds(offset), k, v);
    }
  }

  /** A view of each row's key's running total, and the rows that it must have. */
  private static final class Totals {
    final Map<String, Integer> sums = new HashMap<>();
    final List<String> expected = new ArrayList<>();

    void see(Row row) {
      expected.add(row.offset + "|" + sums.merge(row.k, row.v, Integer::sum));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, true", "3, false"})
  void queriesRulesAndRecoveryAgreeWithAPlainModel(int seed, boolean isDurable)
      throws SQLException {
    Random random = new Random(seed + Long.getLong("seed", 0));
    List<Row> kept = new ArrayList<>();
    Map<String, Totals> views = new TreeMap<>();
    int next = 0;
    try (Site site = new Site(isDurable ? root.resolve("data") : null)) {
      site.run(STREAM);
      for (int step = 0; step < 40; step++) {
        List<Row> added = new ArrayList<>();
        for (int left = random.nextInt(60); left > 0; left--) {
          added.add(new Row(next++, "k" + random.nextInt(3), random.nextInt(10)));
        }
        new Sql(site.connection()).insert("s", added.stream().map(Row::values).toList());
        kept.addAll(added);
        views.values().forEach(view -> added.forEach(view::see));
        site.pass(Duration.ofMillis(random.nextInt(600)));
        if (random.nextInt(3) == 0) {
          delete(site, kept, random, next);
        }
        if (step % 14 == 7) {
          site.run(
              "CREATE MATERIALIZED VIEW m%d AS SELECT _offset AS at_offset, sum(v) OVER (PARTITION BY k ORDER BY time ROWS UNBOUNDED PRECEDING) AS total FROM s"
                  .formatted(step));
          kept.forEach(views.computeIfAbsent("m" + step, name -> new Totals())::see);
        }
        int fate = random.nextInt(10);
        if (fate < 3) {
          site.maintain();
        } else if (fate == 3 && isDurable) {
          site.crash();
        }
        assertThat(site.rows("SELECT _offset, k, v FROM s"))
            .isEqualTo(kept.stream().map(row -> row.offset + "|" + row.k + "|" + row.v).toList());
        assertThat(site.rows("SELECT count(*), coalesce(sum(v), 0), coalesce(max(v), -1) FROM s"))
            .containsExactly(
                "%d|%d|%d"
                    .formatted(
                        kept.size(),
                        kept.stream().mapToInt(Row::v).sum(),
                        kept.stream().mapToInt(Row::v).max().orElse(-1)));
        assertThat(site.rows("SELECT row_count, next_offset FROM sys.streams"))
            .containsExactly(kept.size() + "|" + next);
      }
      views.forEach(
          (name, view) -> assertThat(site.rows("SELECT * FROM " + name)).isEqualTo(view.expected));
    }
  }

  private static void delete(Site site, List<Row> kept, Random random, int end)
      throws SQLException {
    int from = random.nextInt(end + 1);
    int to = from + random.nextInt(200);
    int v = random.nextInt(10);
    List<Map.Entry<String, Predicate<Row>>> choices =
        List.of(
            Map.entry("DELETE FROM s WHERE v >= " + Math.max(7, v), row -> row.v >= Math.max(7, v)),
            Map.entry(
                "DELETE FROM s AS r WHERE r.k = 'k1' AND r.v < " + v,
                row -> row.k.equals("k1") && row.v < v),
            Map.entry(
                "DELETE FROM s WHERE _offset BETWEEN %d AND %d".formatted(from, to),
                row -> row.offset >= from && row.offset <= to),
            Map.entry("TRUNCATE s", row -> true));
    Map.Entry<String, Predicate<Row>> choice = choices.get(random.nextInt(10) / 3);
    int before = kept.size();
    kept.removeIf(choice.getValue());
    try (Statement statement = site.connection().createStatement()) {
      assertThat(statement.executeUpdate(choice.getKey())).isEqualTo(before - kept.size());
    }
  }

  private static void load(Site site) {
    site.run(
        "CREATE TABLE n (i INTEGER)",
        "INSERT INTO n VALUES "
            + String.join(",", IntStream.range(0, 550).mapToObj(i -> "(" + i + ")").toList()),
        "INSERT INTO s SELECT TIMESTAMP '2020-01-01 00:00:00' + (a.i * 550 + b.i) * INTERVAL '1' SECOND,"
            + " 'k' || (b.i % 5), CAST(rand() * 1e9 AS INTEGER) FROM n AS a, n AS b ORDER BY 1");
  }

  private static long size(Site site) {
    return Long.parseLong(site.rows("SELECT size_bytes FROM sys.streams").get(0));
  }

  @Test
  void rowsLeaveTheFilesOnceNoRuleNeedsThem() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(
          STREAM,
          "CREATE DETECTOR all_rows ON s PARTITION BY k METRICS (v >= prev(v) * 0) WITH (max_keys = 1)");
      load(site);
      site.maintain();
      long before = size(site);
      String left =
          "SELECT k, count(*), min(time), max(v), sum(_offset) FROM s %s GROUP BY k ORDER BY k";
      String gone = "k <> 'k3' OR _offset < 140000";
      List<String> expected = site.rows(left.formatted("WHERE NOT (" + gone + ")"));
      site.run("DELETE FROM s WHERE " + gone);
      site.maintain();
      assertThat(site.rows(left.formatted(""))).isEqualTo(expected);
      assertThat(size(site)).as("while the rule has stopped").isGreaterThan(before * 9 / 10);

      site.run("ALTER DETECTOR all_rows SET (max_keys = 10)");
      site.maintain();
      assertThat(size(site)).isLessThan(before / 4);
      site.restart();
      assertThat(site.rows(left.formatted(""))).isEqualTo(expected);
      assertThat(site.rows("SELECT count(*) FROM all_rows")).containsExactly("302495");
      site.run("CREATE DETECTOR later ON s METRICS (v >= 0)");
      assertThat(site.rows("SELECT count(*) FROM later")).containsExactly("32500");

      site.run("TRUNCATE STREAM s");
      site.maintain();
      assertThat(size(site)).isLessThan(20_000);
      assertThat(site.rows("SELECT row_count, next_offset FROM sys.streams"))
          .containsExactly("0|302500");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aQueryThatBeganBeforeADeletionSeesNoneOfIt(boolean isDurable) throws SQLException {
    try (Site site = new Site(isDurable ? root.resolve("data") : null)) {
      site.run(STREAM);
      load(site);
      try (Statement statement = site.connection().createStatement();
          ResultSet rows = statement.executeQuery("SELECT k FROM s UNION ALL SELECT k FROM s")) {
        assertThat(rows.next()).isTrue();
        site.run("DELETE FROM s WHERE k <> 'k3'");
        site.maintain();
        assertThat(site.rows("SELECT count(*) FROM s")).containsExactly("60500");
        int count = 1;
        while (rows.next()) {
          count++;
        }
        assertThat(count).isEqualTo(2 * 302_500);
      }
      long held = size(site);
      site.maintain();
      assertThat(size(site)).isLessThan(held / 2);
    }
  }

  @Test
  void retentionCountsOnlyTheRowsThatAreLeft() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(STREAM + " WITH (retention = 3 DAYS)");
      for (int day = 0; day < 4; day++) {
        IntStream.range(0, 4).forEach(v -> site.add("10:00:00", "a", v));
        site.run("DELETE FROM s WHERE v = 1");
        site.pass(Duration.ofHours(25));
        site.maintain();
        assertThat(site.rows("SELECT row_count FROM sys.streams"))
            .containsExactly("" + 3 * Math.min(2, day + 1));
      }
    }
  }

  @Test
  void aBadBatchCanBeDeletedAndLoadedAgain() throws SQLException {
    try (Site site = new Site(null);
        Statement statement = site.connection().createStatement()) {
      site.run(STREAM + " WITH (deduplicate_by = 'time, k')");
      site.add("10:00:00", "a", 99);
      site.add("10:00:00", "a", 1);
      site.run("DELETE FROM s WHERE v = (SELECT max(v) FROM s)");
      site.add("10:00:00", "a", 2);
      statement.setQueryTimeout(60);
      ResultSet live = statement.executeQuery("SELECT STREAM _offset, v FROM s WHERE _offset >= 0");
      assertThat(Sql.lines(live, 1)).containsExactly("1, 2");
    }
  }

  @Test
  void whatRulesHaveReportedCannotBeChanged() {
    try (Site site = new Site(null)) {
      site.run(STREAM, "CREATE DETECTOR d ON s METRICS (v > 0)");
      for (String sql : List.of("DELETE FROM d", "TRUNCATE d", "UPDATE s SET v = 1")) {
        assertThatThrownBy(() -> site.run(sql)).hasMessageContaining("never change");
      }
    }
  }
}
