package dev.tufa.adapter.durability;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RuleMemoryTest {
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE)";

  @Test
  void aJoinedTableCountsOnceForAllRules() {
    try (Site site = new Site(null)) {
      site.run(
          STREAM,
          "CREATE TABLE limits (k VARCHAR, high DOUBLE)",
          IntStream.range(0, 2000)
              .mapToObj(n -> "('k" + n + "', 5)")
              .collect(joining(", ", "INSERT INTO limits VALUES ", "")),
          "CREATE VIEW limited AS SELECT time, k, v, high FROM s JOIN limits USING (k)",
          "CREATE DETECTOR bound ON limited METRICS (v > high) WITH (max_state_bytes = 50 KB)",
          "CREATE DETECTOR unbound ON limited METRICS (v > high)");
      site.add("10:00:00", "k1", 9);
      assertThat(site.rows("SELECT name, status, memory_bytes < 5000 FROM sys.detectors"))
          .containsExactly("bound|running|true", "unbound|running|true");
      assertThat(site.store().heldForRules()).isBetween(100_000L, 400_000L);
      site.run("DROP TABLE limits CASCADE");
      assertThat(site.store().heldForRules()).isZero();
    }
  }

  @Test
  void aWriterThatIsInterruptedWhileItWaitsForRulesHasStillSucceeded() {
    try (Site site = new Site(null)) {
      site.run(STREAM, "CREATE DETECTOR d ON s WINDOW 1 MINUTE METRICS (sum(v) > 0)");
      site.add("10:05:00", "a", 1);
      var store = site.store();
      var job = store.job(store.entries().get(1));
      // The job can take no turn meanwhile, so the writer has to wait.
      var warnings =
          job.inspect(
              plan -> {
                Thread.currentThread().interrupt();
                try {
                  return site.add("10:00:00", "a", 1);
                } finally {
                  assertThat(Thread.interrupted()).isTrue();
                  assertThat(job.stats().rowCount()).isEqualTo(1);
                }
              });
      assertThat(warnings).hasValue(List.of());
      assertThat(site.rows("SELECT count(*) FROM s")).containsExactly("2");
      assertThat(site.add("10:00:01", "a", 1)).singleElement().asString().contains("too late");
    }
  }
}
