package dev.tufa.bench.durable;

import static com.google.common.base.Verify.verify;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Queries;
import dev.tufa.bench.workload.Workload;
import dev.tufa.testing.Sql;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** What deduplication and a rollup cost, and a change to one row of a large table; all durable. */
public final class LivingBenchmark implements Benchmark {
  private static final int ROWS = Integer.getInteger("bench.rows", Events.USUAL_COUNT);
  private static final int TABLE_ROWS = Math.min(ROWS, 1_000_000);
  private static final int CHANGES = 2_000;
  private static final String DEDUPLICATED = TufaRules.STREAM + " WITH (deduplicate_by = 't, k')";

  private interface Work {
    long run(Engine engine, Sql sql) throws Exception;
  }

  private interface Change {
    void run(int number) throws SQLException;
  }

  @Override
  public String name() {
    return "living";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    List<String> chosen = choices.among(List.of("deduplication", "rollup", "table"));
    if (chosen.contains("deduplication")) {
      deduplication(Events.Shape.STANDARD, report);
      deduplication(Events.Shape.MANY_KEYS, report);
    }
    if (chosen.contains("rollup")) {
      rollups(report);
    }
    if (chosen.contains("table")) {
      inNewFolder((engine, sql) -> tableChanges(engine, sql, report));
    }
  }

  private static long inNewFolder(Work work) throws Exception {
    try (Scratch scratch = Scratch.create();
        Engine engine = Engine.open(EngineConfig.inMemory().withData(scratch.folder()));
        Sql sql = new Sql(EmbeddedDriver.connect(engine))) {
      long nanos = work.run(engine, sql);
      sql.run("DROP STREAM events CASCADE"); // So that the stop has nothing to compact.
      return nanos;
    }
  }

  private static double rate(Work round) throws Exception {
    return Rounds.bestRate(ROWS, () -> inNewFolder(round));
  }

  private static void deduplication(Events.Shape shape, Report report) throws Exception {
    Events events = Events.generate(shape, ROWS);
    Map<String, Double> plain = Map.of("without", rate(load(TufaRules.STREAM, events, 1)));
    report.rates(
        "Durable append with deduplicate_by, %s, M rows/s".formatted(shape.label()),
        rate(load(DEDUPLICATED, events, 1)),
        plain,
        2.0 / 3);
    if (shape == Events.Shape.STANDARD) {
      report.rates(
          "The same rows again, all left out, M rows/s",
          rate(load(DEDUPLICATED, events, 2)),
          plain,
          Report.NO_TARGET);
    }
  }

  /** Times the last of the loads. */
  private static Work load(String create, Events events, int loads) {
    return (engine, sql) -> {
      sql.run(create);
      long nanos = 0;
      for (int i = 0; i < loads; i++) {
        long began = System.nanoTime();
        TufaRules.append(engine, events);
        nanos = System.nanoTime() - began;
      }
      String counts = sql.text("SELECT row_count, duplicate_rows FROM sys.streams");
      verify(counts.equals(ROWS + ", " + (loads - 1) * ROWS), "The stream has %s", counts);
      return nanos;
    };
  }

  private static void rollups(Report report) throws Exception {
    Events events = Events.generate(Events.Shape.STANDARD, ROWS);
    Answer expected = PlainRules.answer(Workload.W2, events);
    String rollup =
        """
        CREATE MATERIALIZED VIEW kept AS SELECT window_end AS t, k, avg(v) AS mean
        FROM TABLE(HOP(TABLE events, DESCRIPTOR(t), INTERVAL '10' SECOND, INTERVAL '60' SECOND))
        GROUP BY k, window_start, window_end""";
    String detector =
        "CREATE DETECTOR kept ON events PARTITION BY k WINDOW 60 SECONDS STEP 10 SECONDS METRICS (avg(v) > 60)";
    Map<String, Double> peer = Map.of("the detector", rate(follow(detector, "", events, expected)));
    report.rates(
        "Durable append with W2 as a materialized view, M rows/s",
        rate(follow(rollup + " HAVING avg(v) > 60", "", events, expected)),
        peer,
        1);
    report.rates(
        "Durable append with a rollup that keeps all of W2's windows, M rows/s",
        rate(follow(rollup, " WHERE mean > 60", events, expected)),
        peer,
        1);
  }

  /** From the first event until the last anomaly has been read. */
  private static Work follow(String create, String where, Events events, Answer expected) {
    return (engine, sql) -> {
      sql.run(TufaRules.STREAM, create);
      Answer found = expected.blank();
      long began = System.nanoTime();
      TufaRules.append(engine, events);
      Queries.time(sql.connection(), "SELECT t, k FROM kept" + where, found);
      long nanos = System.nanoTime() - began;
      expected.check(found, "Tufa");
      return nanos;
    };
  }

  private static long tableChanges(Engine engine, Sql sql, Report report) throws SQLException {
    sql.run(
        TufaRules.STREAM,
        "CREATE STREAM commits (n INTEGER)",
        "CREATE TABLE limits (k VARCHAR PRIMARY KEY, high INTEGER)",
        "CREATE VIEW limited AS SELECT t, k, v, high FROM events JOIN limits USING (k)",
        "CREATE DETECTOR too_high ON limited PARTITION BY k METRICS (v > high)");
    try (Appender table = engine.appender("limits")) {
      for (int i = 0; i < TABLE_ROWS; i++) {
        table.appendRow(keyOf(i), 0);
      }
    }
    TufaRules.append(engine, Events.generate(Events.Shape.STANDARD, 1_000));
    double commit = medianMillis(i -> sql.run("INSERT INTO commits VALUES (" + i + ")"));
    report.alone("A commit of one row to a stream, median, ms", commit);
    IntFunction<String> spread = i -> keyOf((int) ((long) i * TABLE_ROWS / CHANGES));
    List<String> statements =
        List.of(
            "UPDATE limits SET high = high + 1 WHERE k = ?",
            "INSERT INTO limits VALUES (?, 1) ON CONFLICT DO UPDATE SET high = high + 1",
            "UPSERT INTO limits VALUES (?, 3)",
            "DELETE FROM limits WHERE k = ?");
    for (int done = 0; done < statements.size(); done++) {
      String text = statements.get(done);
      try (PreparedStatement change = sql.connection().prepareStatement(text)) {
        double millis =
            medianMillis(
                i -> {
                  change.setString(1, spread.apply(i));
                  verify(change.executeUpdate() == 1);
                });
        report.bounded(
            "One row of %,d by its key, %s, median, ms"
                .formatted(
                    TABLE_ROWS, text.contains("CONFLICT") ? "ON CONFLICT" : text.substring(0, 6)),
            millis,
            commit + 1);
      }
      long sum = Long.parseLong(sql.text("SELECT sum(high) FROM limits"));
      verify(
          sum == (done + 1) % statements.size() * (long) CHANGES,
          "After %s the sum is %s",
          text,
          sum);
    }
    return 0;
  }

  private static String keyOf(int number) {
    return "sensor-" + number;
  }

  private static double medianMillis(Change change) throws SQLException {
    long[] nanos = new long[CHANGES];
    for (int i = 0; i < nanos.length; i++) {
      long began = System.nanoTime();
      change.run(i);
      nanos[i] = System.nanoTime() - began;
    }
    Arrays.sort(nanos);
    return nanos[CHANGES / 2] / 1e6;
  }
}
