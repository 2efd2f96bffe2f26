package dev.tufa.bench.tufa;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import dev.tufa.streaming.batch.Batch;
import java.util.List;
import java.util.stream.IntStream;

/** A new engine in memory, with the stream of events and some detectors on it. */
public final class Detectors implements AutoCloseable {
  private final Engine engine = Engine.open(EngineConfig.inMemory());
  private final Session session = engine.session(Access.OWNER);
  private final List<Prepared> reads;

  /** Each rule is the text that follows a detector's PARTITION BY. */
  public Detectors(List<String> rules) {
    this("", rules);
  }

  public Detectors(String streamOptions, List<String> rules) {
    session.execute(TufaRules.STREAM + " " + streamOptions);
    for (int i = 0; i < rules.size(); i++) {
      session.execute("CREATE DETECTOR d%d ON events PARTITION BY k %s".formatted(i, rules.get(i)));
    }
    reads =
        IntStream.range(0, rules.size())
            .mapToObj(i -> session.prepare("SELECT t, k FROM d" + i))
            .toList();
  }

  public Engine engine() {
    return engine;
  }

  /** The nanoseconds from appending the first event to reading the last anomaly. */
  public long time(Events events, Answer answer) {
    long began = System.nanoTime();
    TufaRules.append(engine, events);
    read(answer);
    return System.nanoTime() - began;
  }

  /** Waits until the detectors have seen every event, and gives their anomalies to an answer. */
  public void read(Answer answer) {
    for (Prepared read : reads) {
      try (Cursor cursor = ((Result.Rows) read.execute(List.of())).cursor()) {
        for (Batch rows = cursor.next(0); rows != null; rows = cursor.next(0)) {
          TufaRules.collect(rows, answer);
        }
      }
    }
  }

  /** The memory that the detectors' operators hold. */
  public long stateBytes() {
    String sql = "SELECT sum(memory_bytes) FROM sys.detectors";
    try (Cursor cursor = ((Result.Rows) session.execute(sql)).cursor()) {
      return requireNonNull(cursor.next(0)).longs(0).values[0];
    }
  }

  @Override
  public void close() {
    session.close();
    engine.close();
  }
}
