package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Heavy queries in a small heap, beside a feed. The full size is {@code -Dkeys=20000000}. */
class QueriesBesideRulesIT {
  private static final int KEYS = Integer.getInteger("keys", 500_000) / 1000 * 1000;
  private static final int DEVICES = 200;
  private static final LocalDateTime START = LocalDateTime.of(2020, 1, 1, 0, 0);

  private record Fed(int seconds, Duration slowest) {}

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void theyFinishAndTheFeedDoesNotNotice(@TempDir Path root) throws Exception {
    try (ServerProcess server = new ServerProcess(root.resolve("data"), "-Xmx256m");
        Sql tufa = server.connect();
        Sql devices = server.connect()) {
      tufa.run(
          "CREATE TABLE numbers (n INT)",
          "CREATE STREAM big (time TIMESTAMP, k VARCHAR, n INT)",
          "CREATE STREAM s (time TIMESTAMP, k INT, v INT)",
          "CREATE DETECTOR rising ON s PARTITION BY k METRICS (v > prev(v))",
          "CREATE ALERT odd ON s PARTITION BY k WINDOW 1 SECOND WHEN mod(max(v), 2) = 0");
      tufa.insert(
          "numbers", IntStream.range(0, Math.max(1000, KEYS / 1000)).mapToObj(List::of).toList());
      tufa.run(
          ("INSERT INTO big SELECT TIMESTAMP '2020-01-01 00:00:00', concat('request-', b.n, '-', a.n),"
                  + " a.n * 1000 + b.n FROM numbers a, numbers b WHERE a.n < %d AND b.n < 1000")
              .formatted(KEYS / 1000));
      send(devices, 0);

      CompletableFuture<Void> queried = new CompletableFuture<>();
      FutureTask<Fed> feed = new FutureTask<>(() -> feed(devices, queried));
      new Thread(feed).start();
      try {
        for (Map.Entry<String, String> query : queries().entrySet()) {
          long began = System.nanoTime();
          assertThat(tufa.lines(query.getKey())).containsExactly(query.getValue());
          System.out.printf("%d ms: %s%n", since(began).toMillis(), query.getKey());
        }
      } finally {
        queried.complete(null);
      }
      Fed fed = feed.get();
      System.out.println(fed);

      assertThat(tufa.lines("SELECT count(*) FROM s")).containsExactly("" + DEVICES * fed.seconds);
      for (String rule : List.of("rising", "odd")) {
        assertThat(tufa.lines("SELECT count(*) FROM " + rule))
            .containsExactly("" + DEVICES * (fed.seconds - 1));
      }
      String status = "SELECT status, last_error FROM sys.";
      assertThat(tufa.lines(status + "detectors UNION " + status + "alerts"))
          .containsExactly("running, null");
      assertThat(fed.slowest).isLessThan(Duration.ofSeconds(1));
    }
  }

  /** With their answers. */
  private static Map<String, String> queries() {
    String last =
        IntStream.range(0, KEYS / 1000)
            .mapToObj(a -> "request-999-" + a)
            .max(String::compareTo)
            .orElseThrow();
    String countAndSum = KEYS + ", " + (long) KEYS * (KEYS - 1) / 2;
    Map<String, String> queries = new LinkedHashMap<>();
    queries.put("SELECT k FROM big ORDER BY k OFFSET " + (KEYS - 1), last);
    queries.put(
        "SELECT count(*), sum(n) FROM (SELECT k, max(n) AS n FROM big GROUP BY k)", countAndSum);
    queries.put("SELECT count(*), sum(b.n) FROM big a JOIN big b ON a.k = b.k", countAndSum);
    queries.put(
        "SELECT count(*) FROM (SELECT k FROM big INTERSECT SELECT k FROM big WHERE n > 0)",
        "" + (KEYS - 1));
    return queries;
  }

  private static Fed feed(Sql devices, CompletableFuture<Void> until) throws Exception {
    Duration slowest = Duration.ZERO;
    int second = 1;
    for (; !until.isDone(); second++) {
      long began = System.nanoTime();
      send(devices, second);
      Duration took = since(began);
      slowest = took.compareTo(slowest) > 0 ? took : slowest;
      Thread.sleep(20); // The feed's pace.
    }
    return new Fed(second, slowest);
  }

  private static void send(Sql devices, int second) throws SQLException {
    devices.insert(
        "s",
        IntStream.range(0, DEVICES)
            .mapToObj(device -> List.of(START.plusSeconds(second), device, second))
            .toList());
  }

  private static Duration since(long nanos) {
    return Duration.ofNanos(System.nanoTime() - nanos);
  }
}
