package dev.tufa.adapter.durability;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.operator.ColdTier;
import dev.tufa.streaming.operator.KeyedState;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A rule whose keys go to disk at any moment gives the rows of one whose keys never do. */
class ColdKeysTest {
  private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
  private static final LocalDateTime START = LocalDateTime.of(2024, 3, 1, 10, 0);
  private static final String STREAM = "CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE) ";
  private static final List<String> TWINS = List.of("warm", "cold");
  private static final List<String> RULES =
      List.of(
          "DETECTOR %s0 ON s PARTITION BY k WINDOW 20 SECONDS STEP 10 SECONDS"
              + " METRICS (median(v) > 3, v > avg(v))",
          "DETECTOR %s1 ON s PARTITION BY k METRICS (v > mavg(v, 3), v < prev(v))",
          "ALERT %s2 ON s PARTITION BY k WHEN v > 4 FOR 5 SECONDS",
          "ALERT %s3 ON s PARTITION BY k WHEN SILENT FOR 40 SECONDS",
          "ALERT %s4 ON s PARTITION BY k WINDOW 10 SECONDS WHEN count(*) < 1");

  @TempDir Path root;

  @ParameterizedTest
  @CsvSource({"1, ''", "2, WITH (lateness = 8 SECONDS)", "3, ''"})
  void theAnswersAreTheSame(long seed, String options) {
    Random random = new Random(seed);
    try (Site site = new Site(root.resolve("data"))) {
      site.run(STREAM + options);
      for (String rule : RULES) {
        TWINS.forEach(
            twin -> site.run("CREATE " + rule.formatted(twin) + " WITH (snapshot_every = 37)"));
      }
      long second = 0;
      long freedBytes = 0;
      for (int round = 1; round <= 60; round++) {
        site.run(someRows(random, second));
        Duration pause = Duration.ofSeconds(random.nextInt(8) == 0 ? 45 : random.nextInt(6));
        second += pause.toSeconds();
        freedBytes += moveOut(site, random::nextDouble);
        if (round % 25 == 10) {
          site.crashFor(pause);
        } else if (round % 25 == 20) {
          site.stopFor(pause);
        } else {
          site.pass(pause);
        }
        freedBytes += moveOut(site, random::nextDouble);
        if (round % 11 == 0) {
          int alert = 2 + round % 3;
          TWINS.forEach(twin -> site.run("ALTER ALERT " + twin + alert + " FORGET WHERE k < 'k2'"));
        }
      }
      assertThat(freedBytes).isPositive();
      for (int rule = 0; rule < RULES.size(); rule++) {
        assertThat(outcome(site, "cold" + rule))
            .containsExactlyElementsOf(outcome(site, "warm" + rule));
      }
    }
  }

  /** The twins are told to forget one after the other, so those rows have times of their own. */
  private static List<String> outcome(Site site, String rule) {
    List<String> outcome = new ArrayList<>(site.rows("SELECT * FROM " + rule));
    assertThat(outcome).isNotEmpty();
    outcome.replaceAll(
        row ->
            (row.contains("forgotten") ? row.substring(row.indexOf('|')) : row).replace(rule, ""));
    JobStats stats = jobsOf(site, rule).get(0).stats();
    outcome.add(stats.status() + " " + stats.keyCount() + " keys " + stats.lateCount() + " late");
    return outcome;
  }

  private static List<Job> jobsOf(Site site, String prefix) {
    Store store = site.store();
    return store.entries().stream()
        .filter(entry -> entry.definition().name().startsWith(prefix))
        .flatMap(entry -> store.findJob(entry).stream())
        .toList();
  }

  /** Some are out of order, some are late, and a few have wrong dates. */
  private static String someRows(Random random, long now) {
    return IntStream.range(0, 1 + random.nextInt(25))
        .mapToObj(
            row -> {
              int kind = random.nextInt(40);
              long ahead =
                  kind == 0
                      ? 86_400
                      : kind == 1 ? -1_700_000_000 : kind < 4 ? -100 : kind < 14 ? -kind : 0;
              int key = random.nextInt(1 + random.nextInt(40));
              return "(TIMESTAMP '%s', %s, %d)"
                  .formatted(
                      TIME.format(START.plusSeconds(now + ahead)),
                      key == 7 ? "NULL" : "'k" + key + "'",
                      random.nextInt(10));
            })
        .collect(joining(", ", "INSERT INTO s VALUES ", ""));
  }

  /** Returns the bytes that it freed. */
  private static long moveOut(Site site, DoubleSupplier share) {
    site.store().runTimers();
    long freed = 0;
    for (Job job : jobsOf(site, "cold")) {
      freed +=
          job.inspect(
                  plan -> {
                    long before = plan.pipeline().memoryBytes();
                    plan.pipeline().states().stream()
                        .map(KeyedState::coldTier)
                        .filter(Objects::nonNull)
                        .forEach(tier -> tier.moveOut(1.3 * share.getAsDouble()));
                    return before - plan.pipeline().memoryBytes();
                  })
              .orElse(0L);
    }
    return freed;
  }

  @Test
  void moreKeysThanATickServesAreAllServedInOneOrder() {
    List<String> expected = closeManyWindows(false);
    assertThat(expected).hasSizeGreaterThan(2 * ColdTier.KEYS_PER_TICK);
    assertThat(expected.stream().distinct().count()).isEqualTo(expected.size()).isEqualTo(81_920);
    assertThat(closeManyWindows(true).equals(expected)).isTrue();
  }

  private List<String> closeManyWindows(boolean movesKeys) {
    try (Site site = new Site(root.resolve("data" + movesKeys))) {
      site.run(
          STREAM, "CREATE DETECTOR cold ON s PARTITION BY k WINDOW 1 SECOND METRICS (sum(v) > 0)");
      site.run(
          IntStream.range(0, 320)
              .mapToObj(n -> "(" + n + ")")
              .collect(joining(", ", "CREATE TABLE t (n INT); INSERT INTO t VALUES ", ""))
              .split("; "));
      site.run(
          "INSERT INTO s SELECT TIMESTAMP '2024-03-01 10:00:00', concat(a.n, '/', b.n), 1"
              + " FROM t a, t b WHERE b.n < 256");
      if (movesKeys) {
        assertThat(moveOut(site, () -> 0.6)).isPositive();
      }
      site.pass(Duration.ofMinutes(1));
      return site.rows("SELECT k FROM cold");
    }
  }
}
