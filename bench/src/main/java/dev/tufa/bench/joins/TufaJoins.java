package dev.tufa.bench.joins;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.bench.tufa.TufaLive;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A live query on two streams in memory, timed as {@link TufaLive} is. */
public final class TufaJoins implements TimeJoin.Live {
  static final List<String> FEEDS = List.of("a", "b");

  static String create(String feed) {
    return TufaRules.STREAM.replace("events", feed);
  }

  @Override
  public long run(TimeJoin join, Events events, Answer answer) {
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Session session = engine.session(Access.OWNER)) {
      FEEDS.forEach(feed -> session.execute(create(feed)));
      String sql = join.sql.replaceFirst("SELECT", "SELECT STREAM");
      try (Cursor cursor = ((Result.Rows) session.execute(sql)).cursor()) {
        long began = System.nanoTime();
        TufaLive.follow(cursor, CompletableFuture.runAsync(() -> append(engine, events)), answer);
        return System.nanoTime() - began;
      }
    }
  }

  private static void append(Engine engine, Events events) {
    try (Appender a = engine.appender("a");
        Appender b = engine.appender("b")) {
      for (int event = 0; event < events.count(); event++) {
        TufaRules.append(TimeJoin.isOfB(events, event) ? b : a, events, event);
      }
      // A last row of each key ends the waits, as the end of the input does for the peers.
      for (int key = 0; key < events.keyCount(); key++) {
        b.append(events.time(events.count())).append("sensor-" + key).append(0.0).endRow();
      }
    }
  }
}
