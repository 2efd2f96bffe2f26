package dev.tufa.bench.durable;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Session;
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
import dev.tufa.storage.disk.Backups;
import dev.tufa.streaming.batch.Batch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Appends that return only when their rows are on disk, and the restart after a crash. */
public final class DurableBenchmark implements Benchmark {
  private static final String W2 =
      "CREATE DETECTOR w2 ON events PARTITION BY k WINDOW 60 SECONDS STEP 10 SECONDS"
          + " METRICS (avg(v) > 60)";

  /** About 64 KB. */
  private static final int SMALL_BATCH_ROWS = 4096;

  private static final double TARGET = 0.5;

  private interface InFolder {
    long run(Path folder) throws Exception;
  }

  @Override
  public String name() {
    return "durable";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Events events = Events.generate(Events.Shape.STANDARD, Events.USUAL_COUNT);
    Answer expected = PlainRules.answer(Workload.W2, events);
    List<String> chosen = choices.among(List.of("append", "restart"));
    for (int batchRows : List.of(Batch.PREFERRED_ROWS, SMALL_BATCH_ROWS)) {
      if (chosen.contains("append")) {
        BareSqlite sqlite = new BareSqlite(events, batchRows);
        report.rates(
            String.format(
                Locale.ROOT,
                "Durable append with W2, an fsync every %,d rows, M rows/s",
                batchRows),
            rate(events.count(), folder -> append(folder, events, batchRows, expected)),
            Map.of("SQLite, bare BLOBs", rate(events.count(), sqlite::write)),
            TARGET);
      }
    }
    for (int millions : List.of(2, 20)) {
      if (chosen.contains("restart")) {
        report.alone(
            "Restart with W2 after a crash, %d million rows stored, ms".formatted(millions),
            inNewFolder(folder -> restart(folder, millions * 1_000_000 + 500_000)) / 1e6);
      }
    }
  }

  private static double rate(int rows, InFolder round) throws Exception {
    return Rounds.bestRate(rows, () -> inNewFolder(round));
  }

  private static long inNewFolder(InFolder work) throws Exception {
    try (Scratch scratch = Scratch.create()) {
      return work.run(scratch.folder());
    }
  }

  private static Engine open(Path folder) {
    return Engine.open(EngineConfig.inMemory().withData(folder));
  }

  private static Engine create(Path folder) {
    Engine engine = open(folder);
    try (Session session = engine.session(Access.OWNER)) {
      session.execute(TufaRules.STREAM);
      session.execute(W2);
    }
    return engine;
  }

  /** From the first event until the detector's last result has been read. */
  private static long append(Path folder, Events events, int batchRows, Answer expected)
      throws SQLException {
    try (Engine engine = create(folder)) {
      long began = System.nanoTime();
      try (Appender appender = engine.appender("events")) {
        for (int from = 0; from < events.count(); from += batchRows) {
          for (int i = from; i < Math.min(from + batchRows, events.count()); i++) {
            TufaRules.append(appender, events, i);
          }
          appender.flush();
        }
      }
      check(engine, expected);
      return System.nanoTime() - began;
    }
  }

  /** From opening a copy of a running engine's folder until the last result has been read. */
  private static long restart(Path folder, int rows) throws SQLException {
    Events events = Events.generate(Events.Shape.STANDARD, rows);
    Answer expected = PlainRules.answer(Workload.W2, events);
    try (Engine engine = create(folder.resolve("data"))) {
      TufaRules.append(engine, events);
      check(engine, expected);
      Backups.copy(folder.resolve("data"), folder.resolve("crashed"));
    }
    long began = System.nanoTime();
    try (Engine engine = open(folder.resolve("crashed"))) {
      check(engine, expected);
      return System.nanoTime() - began;
    }
  }

  private static void check(Engine engine, Answer expected) throws SQLException {
    Answer found = expected.blank();
    try (Connection connection = EmbeddedDriver.connect(engine)) {
      Queries.time(connection, "SELECT t, k FROM w2", found);
    }
    expected.check(found, "Tufa");
  }
}
