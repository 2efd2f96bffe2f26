package dev.tufa.bench.peers;

import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Workload;
import io.questdb.DefaultTelemetryConfiguration;
import io.questdb.TelemetryConfiguration;
import io.questdb.cairo.CairoEngine;
import io.questdb.cairo.DefaultCairoConfiguration;
import io.questdb.cairo.TableWriter;
import io.questdb.cairo.security.AllowAllSecurityContext;
import io.questdb.cairo.sql.Record;
import io.questdb.cairo.sql.RecordCursor;
import io.questdb.cairo.sql.RecordCursorFactory;
import io.questdb.griffin.SqlException;
import io.questdb.griffin.SqlExecutionContext;
import io.questdb.griffin.SqlExecutionContextImpl;
import io.questdb.mp.WorkerPool;
import io.questdb.mp.WorkerPoolUtils;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;

/** QuestDB's embedded engine, with a worker for every core and its keys as symbols. */
public final class QuestDb implements Contender {
  private static final int MICROS_PER_MILLI = 1000;

  static {
    // By default it logs each query.
    System.setProperty("out", "/questdb-log.conf");
  }

  private final Scratch scratch = Scratch.create();
  private final Path folder = scratch.folder();
  private final CairoEngine engine;
  private final WorkerPool workers;
  private final SqlExecutionContext context;
  private boolean loaded;

  public QuestDb() throws IOException {
    engine =
        new CairoEngine(
            new DefaultCairoConfiguration(folder.toString()) {
              @Override
              public TelemetryConfiguration getTelemetryConfiguration() {
                return new DefaultTelemetryConfiguration() {
                  @Override
                  public boolean getEnabled() {
                    return false;
                  }
                };
              }
            });
    int cores = Runtime.getRuntime().availableProcessors();
    workers = new WorkerPool(() -> cores);
    WorkerPoolUtils.setupQueryJobs(workers, engine);
    workers.start();
    context = new SqlExecutionContextImpl(engine, cores).with(AllowAllSecurityContext.INSTANCE);
  }

  @Override
  public boolean supports(Workload workload) {
    return EnumSet.of(Workload.W1, Workload.W2, Workload.W3, Workload.W5).contains(workload);
  }

  private static String sql(Workload workload) {
    return switch (workload) {
      case W1 -> "SELECT t, k FROM events WHERE v > 80";
      case W2 ->
          """
          SELECT dateadd('s', 10, t), k FROM (
            SELECT t, k, sum(s) OVER w AS s, sum(n) OVER w AS n FROM (
              SELECT t, k, sum(v) AS s, count(v) AS n FROM events
              SAMPLE BY 10s ALIGN TO FIRST OBSERVATION)
            WINDOW w AS (PARTITION BY k ORDER BY t RANGE 50 SECONDS PRECEDING))
          WHERE s / n > 60""";
      case W3 ->
          """
          SELECT t, k FROM (
            SELECT t, k, v, count(v) OVER w AS n, sum(v) OVER w AS s, sum(v * v) OVER w AS q
            FROM events
            WINDOW w AS (PARTITION BY k ORDER BY t ROWS BETWEEN 100 PRECEDING AND 1 PRECEDING))
          WHERE n > 1 AND v > s / n + 3 * sqrt((q - s * s / n) / (n - 1))""";
      case W5 ->
          """
          SELECT t, k FROM (
            SELECT t, k, sum(CASE WHEN v > 80 THEN 1.0 ELSE 0.0 END)
              OVER (PARTITION BY k ORDER BY t RANGE 60 SECONDS PRECEDING) AS n FROM events)
          WHERE n >= 10""";
      default -> throw new IllegalArgumentException(workload.name());
    };
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws SqlException {
    if (!loaded) {
      load(events);
      loaded = true;
    }
    return time(sql(workload), answer);
  }

  /** Gives a query's times and keys to {@code answer}, and returns the nanoseconds that it took. */
  public long time(String sql, Answer answer) throws SqlException {
    long began = System.nanoTime();
    try (RecordCursorFactory query = compile(sql);
        RecordCursor rows = open(query)) {
      Record row = rows.getRecord();
      while (rows.hasNext()) {
        answer.add(row.getTimestamp(0) / MICROS_PER_MILLI, row.getSymA(1).toString());
      }
      return System.nanoTime() - began;
    }
  }

  public void execute(String sql) throws SqlException {
    engine.execute(sql, context);
  }

  public TableWriter writer(String table) {
    return engine.getWriter(engine.verifyTableName(table), "load");
  }

  public RecordCursorFactory compile(String sql) throws SqlException {
    return engine.select(sql, context);
  }

  public RecordCursor open(RecordCursorFactory query) throws SqlException {
    return query.getCursor(context);
  }

  /** Makes the table {@code events}. */
  public void load(Events events) throws SqlException {
    execute(
        "CREATE TABLE events (t TIMESTAMP, k SYMBOL CAPACITY 2048, v DOUBLE)"
            + " TIMESTAMP(t) PARTITION BY DAY BYPASS WAL");
    try (TableWriter table = writer("events")) {
      for (int i = 0; i < events.count(); i++) {
        TableWriter.Row row = table.newRow(events.time(i) * MICROS_PER_MILLI);
        row.putSym(1, events.key(i));
        row.putDouble(2, events.value(i));
        row.append();
      }
      table.commit();
    }
  }

  @Override
  public void close() throws IOException {
    workers.halt();
    engine.close();
    scratch.close();
  }
}
