package dev.tufa.server.ruletest;

import com.google.common.collect.Iterators;
import com.google.common.math.LongMath;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.model.ModelFile;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.adapter.session.Session;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.LogReader;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.LongVector;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import dev.tufa.streaming.time.KeyClock;
import dev.tufa.streaming.time.TimeGate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An engine in memory whose rows arrive as they would have live: the clock moves forward to each
 * row's time, and otherwise stands still. It has no sources and no sinks.
 *
 * <p>Each statement runs first on a second engine, which shows what rows it writes to a stream.
 */
final class Playback implements AutoCloseable {
  private final AtomicLong clock = new AtomicLong();
  private final Engine staging;
  private final Engine engine;

  Playback(EngineConfig settings) {
    EngineConfig config = settings.withClock(() -> Instant.ofEpochMilli(clock.get()));
    ModelFile model =
        config.model() == null ? ModelFile.NONE : withoutConnectors(ModelFile.read(config.model()));
    staging = Engine.open(config, model);
    engine = Engine.open(config, model);
  }

  private static ModelFile withoutConnectors(ModelFile model) {
    Iterators.removeIf(
        model.operand().path("statements").elements(),
        statement -> isOnConnector(new SqlReader(statement.asText())));
    return model;
  }

  private static boolean isOnConnector(SqlReader reader) {
    return (reader.accept("CREATE", "OR", "REPLACE")
            || reader.accept("CREATE")
            || reader.accept("ALTER")
            || reader.accept("DROP"))
        && (reader.isAt("SOURCE") || reader.isAt("SINK"));
  }

  void run(Step step) {
    if (isOnConnector(step.reader())) {
      return;
    }
    Map<String, LogReader> streams = new HashMap<>();
    for (Listing listing : staging.catalog().scope().listings()) {
      if (listing.object() instanceof StoredStream stream) {
        streams.put(listing.name(), stream.relation().log().readFromEnd());
      }
    }
    execute(staging, step);
    if (step.reader().isAt("INSERT") || step.reader().isAt("COPY")) {
      streams.values().removeIf(rows -> rows.log().endOffset() == rows.position().offset());
      if (!streams.isEmpty()) {
        streams.forEach(this::play);
        return;
      }
    }
    execute(engine, step);
  }

  private static void execute(Engine target, Step step) {
    try (Session session = open(target, step)) {
      Prepared statement = session.prepare(step.sql());
      // A deployed script may end with a query, which has no effect and may never end.
      if (statement.kind() == Prepared.Kind.INSERT || statement.kind() == Prepared.Kind.COMMAND) {
        statement.execute(List.of());
      }
    }
  }

  private static Session open(Engine target, Step step) {
    return target.session(new Access("", Role.ADMIN, step::resolve));
  }

  private void play(String name, LogReader written) {
    Writable stream = (Writable) engine.catalog().scope().find(name).orElseThrow().object();
    long millisPerUnit = KeyClock.millisPerUnit(stream.schema().type(stream.timeColumn()));
    for (LogEntry entry = written.poll(); entry != null; entry = written.poll()) {
      Batch rows = entry.rows();
      LongVector times = rows.longs(stream.timeColumn());
      for (int from = 0, to = 1; from < rows.size(); from = to++) {
        long time = times.isNull(from) ? 0 : times.values[from] * millisPerUnit;
        // No test spans an era, so such a row is misdated, and arrives now.
        boolean hasBegun = clock.get() > TimeGate.ERA_MILLIS;
        advanceTo(hasBegun && time - clock.get() > TimeGate.ERA_MILLIS ? 0 : time);
        long now = clock.get();
        // The engine's clock moves in steps, so the rows of one step can go together.
        long stepEnd = now - now % StreamLog.CLOCK_STEP_MILLIS + StreamLog.CLOCK_STEP_MILLIS;
        while (to < rows.size()
            && (times.isNull(to) || times.values[to] * millisPerUnit < stepEnd)) {
          to++;
        }
        stream.write(List.of(rows.copy(from, to)), false);
      }
    }
  }

  void waitFor(long millis) {
    advanceTo(LongMath.saturatedAdd(clock.get(), millis));
    engine.catalog().store().maintain();
  }

  /** Stops at each timer on the way, since one may set the next by the time at which it fires. */
  private void advanceTo(long time) {
    while (clock.get() < time) {
      long timer = engine.catalog().store().runTimers();
      clock.set(Math.min(time, Math.max(timer, clock.get() + StreamLog.CLOCK_STEP_MILLIS)));
    }
  }

  /** Runs a query that ends. */
  Expectation.Rows query(Step step, String sql) {
    try (Session session = open(engine, step)) {
      Prepared query = session.prepare(sql);
      if (query.kind() != Prepared.Kind.QUERY) {
        throw new TufaException(
            ErrorCode.INVALID_QUERY, "EXPECT needs a query that ends. Leave out STREAM.");
      }
      Cursor cursor = ((Result.Rows) query.execute(List.of())).cursor();
      List<@Nullable Object[]> all = new ArrayList<>();
      for (Batch rows = cursor.next(0); rows != null; rows = cursor.next(0)) {
        IntStream.range(0, rows.size()).mapToObj(rows::row).forEach(all::add);
      }
      return new Expectation.Rows(cursor.columns(), all);
    }
  }

  /** A rule that has stopped would meet any expectation of no rows. */
  List<String> stoppedRules() {
    Store store = engine.catalog().store();
    return engine.catalog().scope().listings().stream()
        .flatMap(
            listing ->
                listing.object() instanceof Derived rule
                    ? store.catchUp(rule.relation().log(), () -> false).stream()
                    : Stream.empty())
        .distinct()
        .toList();
  }

  @Override
  public void close() {
    try (staging) {
      engine.close();
    }
  }
}
