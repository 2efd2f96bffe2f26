package dev.tufa.adapter.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaterializedViewTest {
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)";

  @TempDir Path root;

  private static String sums(String source, int minutes) {
    return ("SELECT window_start AS time, k, sum(v) AS v FROM TABLE(TUMBLE(TABLE %s,"
            + " DESCRIPTOR(time), INTERVAL '%d' MINUTE)) GROUP BY window_start, k")
        .formatted(source, minutes);
  }

  @Test
  void rollupsOfRollupsEqualTheQueryOnHistoryAcrossCrashes() {
    Random random = new Random(5);
    try (Site site = new Site(root.resolve("data"))) {
      site.run(STREAM);
      for (int i = 0; i < 120; i++) {
        if (i == 20) {
          site.run(
              "CREATE MATERIALIZED VIEW m WITH (snapshot_every = 7) AS " + sums("s", 1),
              "CREATE MATERIALIZED VIEW five AS " + sums("m", 5),
              "CREATE DETECTOR high ON five PARTITION BY k METRICS (v > 45)");
        }
        String time = LocalTime.of(10, 0).plusSeconds(i * 15L).format(DateTimeFormatter.ISO_TIME);
        site.add(time, "k" + i % 2, random.nextInt(10));
        if (i % 37 == 36) {
          site.crash();
        }
      }
      for (int i = 0; i < 24; i++) {
        site.pass(Duration.ofSeconds(10));
        site.store().runTimers();
      }
      String order = " ORDER BY time, k";
      assertThat(site.rows("SELECT * FROM m" + order)).isEqualTo(site.rows(sums("s", 1) + order));
      assertThat(site.rows("SELECT * FROM five" + order))
          .hasSize(12)
          .isEqualTo(site.rows(sums("s", 5) + order));
      assertThat(site.rows("SELECT time, k FROM high" + order))
          .isNotEmpty()
          .isEqualTo(site.rows("SELECT time, k FROM five WHERE v > 45" + order));
    }
  }

  @Test
  void itOutlivesItsSourceAndNoReplacementLosesItsRows() {
    try (Site site = new Site(root.resolve("data"))) {
      String create = "CREATE OR REPLACE MATERIALIZED VIEW m WITH (retention = 1 YEAR) AS ";
      site.run(STREAM + " WITH (retention = 1 DAY)", create + "SELECT time, v FROM s");
      site.add("10:00:00", "a", 1);
      site.run(create + "SELECT time, k, v FROM s");
      site.pass(Duration.ofDays(2));
      site.maintain();
      site.run(create + "SELECT STREAM time, k, 10 * v AS v FROM s");
      site.add("10:00:01", "a", 2);
      site.restart();
      assertThatThrownBy(() -> site.run(create + "SELECT time FROM s"))
          .hasMessageContaining("would lose its rows");
      assertThat(site.rows("SELECT v FROM s")).containsExactly("2.0");
      assertThat(site.rows("SELECT v FROM m")).containsExactly("1.0", "20.0");
      assertThat(site.rows("SHOW MATERIALIZED VIEWS").get(0)).startsWith("m|running|null|time|2|");

      site.run("ALTER MATERIALIZED VIEW m SET (retention = 1 DAY)");
      site.maintain();
      assertThat(site.rows("SELECT v FROM m")).containsExactly("20.0");
      site.run("DROP MATERIALIZED VIEW m", "DROP STREAM s");
    }
  }

  @Test
  void madeAnewWithATableItJoinsOldRowsToTheTableAsItIs() {
    try (Site site = new Site(null)) {
      site.run(STREAM, "CREATE MATERIALIZED VIEW m AS SELECT time, v FROM s");
      site.add("10:00:00", "a", 1);
      site.run(
          "CREATE TABLE sites (k VARCHAR, site VARCHAR)",
          "INSERT INTO sites VALUES ('a', 'north')",
          "CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT time, site FROM s JOIN sites USING (k)",
          "TRUNCATE s");
      assertThatThrownBy(() -> site.run("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT v FROM s"))
          .hasMessageContaining("would lose its rows");
      assertThat(site.rows("SELECT site FROM m")).containsExactly("north");
    }
  }

  @Test
  void aRuleOnRowsThatHaveNotWaitedWaitsForThem() {
    try (Site site = new Site(null)) {
      site.run(
          STREAM + " WITH (lateness = 10 SECONDS)",
          "CREATE MATERIALIZED VIEW m (at_time, total) AS SELECT time, v FROM s WHERE v > 0",
          "CREATE DETECTOR d ON m WINDOW 1 MINUTE METRICS (sum(total) = 3)");
      site.add("10:00:10", "a", 1);
      site.add("10:01:01", "a", 5);
      site.add("10:00:55", "a", 2);
      site.add("10:01:20", "a", 5);
      assertThat(site.rows("SELECT at_time FROM d")).containsExactly("10:01:00");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '"',
      textBlock =
          """
          AS SELECT count(*) FROM s # never ends
          AS SELECT * FROM s LIMIT 1 # LIMIT
          AS SELECT 1 # needs a stream
          AS SELECT _offset FROM s # Rename that column
          AS SELECT time, rand() FROM s # other rows after a restart
          WITH (time_column = 'k') AS SELECT * FROM s # time_column
          WITH (lifetime = 1) AS SELECT * FROM s # lifetime
          """)
  void whatCannotBeKeptIsRefused(String rest, String cause) {
    try (Site site = new Site(null)) {
      site.run(STREAM);
      assertThatThrownBy(() -> site.run("CREATE MATERIALIZED VIEW m " + rest))
          .hasMessageContaining(cause);
    }
  }
}
