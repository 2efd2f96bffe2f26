package dev.tufa.bench.rules;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;

/**
 * A windowed rule on live keys that never repeat, in a heap that holds about one in a hundred of
 * them, beside a small rule. A number as the choice gives the millions of keys.
 */
public final class KeysBenchmark implements Benchmark {
  private static final String HEAP =
      "-Xms256m -Xmx256m -XX:-UseParallelGC -XX:+UseG1GC -XX:+ExitOnOutOfMemoryError";
  private static final int ANOMALY_EVERY = 1000;
  private static final int FLUSH_EVERY = 10_000;

  @Override
  public String name() {
    return "keys";
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(15);
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    System.setProperty("bench.jvm", HEAP + " " + System.getProperty("bench.jvm", ""));
    String millions = choices.words().isEmpty() ? "20" : choices.words().get(0);
    if (!Fork.run(KeysBenchmark.class, "", List.of(millions), limit(), System.out::println)) {
      report.failed(millions + " million keys that never repeat");
    }
  }

  /** Measures in this JVM's heap. The argument is the millions of keys. */
  public static void main(String[] arguments) throws Exception {
    long keys = Long.parseLong(arguments[0]) * 1_000_000;
    Report report = new Report(System.out::println);
    try (Scratch scratch = Scratch.create();
        Engine engine = Engine.open(EngineConfig.inMemory().withData(scratch.folder()));
        Connection connection = EmbeddedDriver.connect(engine);
        Statement sql = connection.createStatement()) {
      sql.execute(
          "CREATE STREAM s (t TIMESTAMP, k VARCHAR, v DOUBLE) WITH (idle_timeout = 2 SECONDS)");
      sql.execute("CREATE DETECTOR many ON s PARTITION BY k WINDOW 1 SECOND METRICS (sum(v) > 0)");
      sql.execute("CREATE DETECTOR small ON s METRICS (v > prev(v))");
      long began = System.nanoTime();
      long slowest = append(engine, keys);
      while (number(sql, "SELECT count(*) FROM many") < keys / ANOMALY_EVERY) {
        require(sql, "SELECT count(*) FROM sys.detectors WHERE status = 'running'", 2);
        Thread.sleep(500);
      }
      double seconds = (System.nanoTime() - began) / 1e9;
      require(sql, "SELECT count(DISTINCT k) FROM many", keys / ANOMALY_EVERY);
      require(sql, "SELECT count(*) FROM small", keys / ANOMALY_EVERY);
      require(sql, "SELECT key_count FROM sys.detectors WHERE name = 'many'", keys);
      report.alone(
          "A windowed rule on %s million keys that never repeat, in a %d MB heap, K keys/s"
              .formatted(arguments[0], Runtime.getRuntime().maxMemory() >> 20),
          (double) keys / seconds / 1000);
      report.bounded("The slowest append meanwhile, ms", (double) slowest / 1e6, 1000);
    }
  }

  /** Returns the nanoseconds of the slowest flush. */
  private static long append(Engine engine, long keys) {
    long slowest = 0;
    try (Appender appender = engine.appender("s")) {
      for (long first = 0; first < keys; first += FLUSH_EVERY) {
        long began = System.nanoTime();
        long now = System.currentTimeMillis();
        for (long key = first + 1; key <= first + FLUSH_EVERY; key++) {
          double value = key % ANOMALY_EVERY == 0 ? 1 : 0;
          appender.append(now).append("request-" + key).append(value).endRow();
        }
        appender.flush();
        slowest = Math.max(slowest, System.nanoTime() - began);
      }
    }
    return slowest;
  }

  private static long number(Statement sql, String query) throws SQLException {
    try (ResultSet rows = sql.executeQuery(query)) {
      return rows.next() ? rows.getLong(1) : -1;
    }
  }

  private static void require(Statement sql, String query, long expected) throws SQLException {
    long found = number(sql, query);
    if (found != expected) {
      throw new IllegalStateException("%s gave %d, not %d".formatted(query, found, expected));
    }
  }
}
