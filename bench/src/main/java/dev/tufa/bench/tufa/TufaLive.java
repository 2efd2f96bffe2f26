package dev.tufa.bench.tufa;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Workload;
import dev.tufa.streaming.batch.Batch;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * A live query on a new engine in memory. One thread appends the events, and another runs the query
 * and reads its results; the time runs from the first event to the last result.
 */
public final class TufaLive implements Contender {
  private static final long WAIT_MILLIS = 1000;

  private static final Executor WRITER = Executors.newSingleThreadExecutor();

  private final Function<Workload, String> queries;

  public TufaLive() {
    this(PlainRules.FRAME_ROWS);
  }

  public TufaLive(int frameRows) {
    this(workload -> TufaRules.query(workload, frameRows));
  }

  public TufaLive(Function<Workload, String> queries) {
    this.queries = queries;
  }

  @Override
  public boolean supports(Workload workload) {
    return true;
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) {
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Session session = engine.session(Access.OWNER)) {
      session.execute(TufaRules.STREAM);
      if (workload == Workload.W6) {
        session.execute(TufaRules.PATTERN);
      }
      String sql = queries.apply(workload).replaceFirst("SELECT", "SELECT STREAM");
      try (Cursor cursor = ((Result.Rows) session.execute(sql)).cursor()) {
        long began = System.nanoTime();
        CompletableFuture<Void> appended =
            CompletableFuture.runAsync(
                () -> {
                  TufaRules.append(engine, events);
                  if (workload == Workload.W6) {
                    awaitRule(session, "dips");
                  }
                },
                WRITER);
        follow(cursor, appended, answer);
        return System.nanoTime() - began;
      }
    }
  }

  /** Returns when a rule has seen every event so far, as any plain SELECT from it does. */
  private static void awaitRule(Session session, String rule) {
    try (Cursor cursor =
        ((Result.Rows) session.execute("SELECT 1 FROM " + rule + " LIMIT 1")).cursor()) {
      cursor.next(WAIT_MILLIS);
    }
  }

  /** Reads until the input has ended and the query has worked through it. */
  public static void follow(Cursor cursor, CompletableFuture<Void> appended, Answer answer) {
    while (true) {
      boolean ended = appended.isDone();
      long began = System.nanoTime();
      Batch rows = requireNonNull(cursor.next(ended ? 0 : 1));
      TufaRules.collect(rows, answer);
      // A cursor also returns nothing after some 50 ms of work without a result.
      if (ended && rows.size() == 0 && System.nanoTime() - began < 20_000_000) {
        appended.join();
        return;
      }
    }
  }

  @Override
  public long runLimits(double[] limits, int frameRows, Events events, Answer answer) {
    String value = frameRows == 1 ? "v" : "mavg(v, " + frameRows + ")";
    try (Detectors detectors =
        new Detectors(
            Arrays.stream(limits)
                .mapToObj(limit -> "METRICS (" + value + " > " + limit + ")")
                .toList())) {
      return detectors.time(events, answer);
    }
  }
}
