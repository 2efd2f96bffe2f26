package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeduplicationTest {
  private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0);

  @TempDir Path root;

  private static String stream(String key) {
    return "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE) WITH (deduplicate_by = '%s')"
        .formatted(key);
  }

  @Test
  void aRepeatIsCountedAndReachesNoRule() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(stream("time, k"), "CREATE DETECTOR hot ON s PARTITION BY k METRICS (v > 5)");
      assertThat(site.add("10:00:00", "a", 9)).isEmpty();
      site.crash();
      assertThat(site.add("10:00:00", "a", 8))
          .containsExactly("1 row was left out, since s already has a row with the same time, k.");
      site.crash();
      assertThat(site.rows("SELECT row_count, duplicate_rows FROM sys.streams"))
          .containsExactly("1|1");
      assertThat(site.rows("SELECT count(*) FROM hot")).containsExactly("1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"time, k", "k", "time"})
  void theFirstRowOfEachKeyStays(String key) throws SQLException {
    Random random = new Random(key.length());
    try (Site site = new Site(root.resolve("data"))) {
      site.run(stream(key));
      Set<String> keys = new HashSet<>();
      List<String> expected = new ArrayList<>();
      List<List<List<Object>>> sent = new ArrayList<>();
      int count = 0;
      for (int step = 0; step < 60; step++) {
        List<List<Object>> rows = new ArrayList<>();
        for (int left = random.nextInt(30); left > 0; left--) {
          int back = step % 3 == 0 ? random.nextInt(100) : 0;
          back = random.nextInt(300) == 0 ? -1_000_000_000 : back; // A wrong date.
          int k = random.nextInt(key.equals("k") ? 400 : 12);
          rows.add(
              Arrays.asList(START.plusSeconds(count / 3 - back), k == 0 ? null : "k" + k, count++));
        }
        sent.add(rows);
        for (List<List<Object>> batch : List.of(rows, sent.get(random.nextInt(sent.size())))) {
          new Sql(site.connection()).insert("s", batch);
          for (List<Object> row : batch) {
            if (keys.add(
                (key.contains("time") ? row.get(0) : "")
                    + " "
                    + (key.contains("k") ? row.get(1) : ""))) {
              expected.add(expected.size() + "|" + row.get(2));
            }
          }
        }
        switch (random.nextInt(15)) {
          case 0 -> site.crash();
          case 1 -> site.maintain();
          default -> {}
        }
      }
      assertThat(site.rows("SELECT _offset, CAST(v AS INTEGER) FROM s")).isEqualTo(expected);
    }
  }

  @Test
  void aSecondLoadOfMoreKeysThanTheHeapHoldsChangesNothing() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(stream("time, k"), "CREATE TABLE n (i INTEGER)");
      site.run(
          "INSERT INTO n VALUES "
              + String.join(",", IntStream.range(0, 300).mapToObj(i -> "(" + i + ")").toList()));
      String load =
          "INSERT INTO s SELECT TIMESTAMP '2024-01-01 00:00:00' + a.i / 100 * INTERVAL '1' SECOND,"
              + " 'k' || (a.i % 100 * 300 + b.i), 1 FROM n AS a, n AS b, (VALUES 1, 2)";
      site.run(load, load);
      site.maintain();
      site.restart();
      site.run(load);
      assertThat(site.rows("SELECT row_count, duplicate_rows FROM sys.streams"))
          .containsExactly("90000|450000");
    }
  }

  @Test
  void aLoadThatLeavesTheStoredOrderStoresJustWhatIsNew() {
    try (Site site = new Site(root.resolve("data"))) {
      String load =
          "INSERT INTO s SELECT to_timestamp(i / 10), %s, i FROM generate_series(0, %d) AS i";
      String key = "'k' || (i % 10)";
      site.run(stream("time, k"), load.formatted(key, 139_999));
      site.maintain();
      site.run(load.formatted("if(i IN (40000, 139999), NULL, " + key + ")", 149_999));
      site.run("DELETE FROM s WHERE v = 70000", load.formatted(key, 149_999));
      assertThat(site.rows("SELECT k, v FROM s WHERE k IS NULL OR _offset > 150001"))
          .containsExactly("null|40000.0", "null|139999.0", "k0|70000.0");
      assertThat(site.rows("SELECT row_count, duplicate_rows FROM sys.streams"))
          .containsExactly("150002|289997");
    }
  }

  @Test
  void writersThatSendTheSameRowsStoreThemOnce() throws SQLException {
    try (Sql tufa = Sql.inFolder(root)) {
      tufa.run(stream("time, k"));
      List<Thread> writers =
          IntStream.range(0, 4).mapToObj(i -> new Thread(this::sendForty)).toList();
      writers.forEach(Thread::start);
      writers.forEach(Uninterruptibles::joinUninterruptibly);
      assertThat(tufa.text("SELECT row_count, duplicate_rows FROM sys.streams"))
          .isEqualTo("40, 120");
    }
  }

  private void sendForty() {
    try (Sql tufa = Sql.inFolder(root)) {
      for (int i = 0; i < 40; i++) {
        tufa.insert("s", List.of(List.of(START.plusSeconds(i), "a", 1)));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Test
  void aRowThatRetentionHasDroppedMayComeAgain() {
    try (Site site = new Site(root.resolve("data"))) {
      site.run(stream("time, k"), "ALTER STREAM s SET (retention = 1 HOUR)");
      site.add("10:00:00", "a", 1);
      site.add("10:00:00", "a", 2);
      site.pass(Duration.ofHours(2));
      site.maintain();
      site.add("10:00:00", "a", 3);
      site.add("10:00:00", "a", 4);
      assertThat(site.rows("SELECT _offset, v FROM s")).containsExactly("1|3.0");
    }
  }

  @Test
  void keysOfEveryTypeAreEqualAsInGroupBy() {
    try (Site site = new Site(null)) {
      site.run(
          "CREATE STREAM s (d DOUBLE, n DECIMAL(30, 2), a INTEGER ARRAY, t VARCHAR)"
              + " WITH (deduplicate_by = '*')",
          "INSERT INTO s VALUES (0e0, 1.5, ARRAY[1], ''), (-0e0, 1.50, ARRAY[1], ''),"
              + " (0e0, 1.5, ARRAY[1], NULL), (0e0, 1.5, ARRAY[2], ''), (NULL, 1.5, ARRAY[1], '')");
      assertThat(site.rows("SELECT row_count, duplicate_rows FROM sys.streams"))
          .containsExactly("4|1");
      assertThatThrownBy(() -> site.run(stream("time, host").replace(" s ", " t ")))
          .hasMessageContainingAll("deduplicate_by", "'host'");
    }
  }
}
