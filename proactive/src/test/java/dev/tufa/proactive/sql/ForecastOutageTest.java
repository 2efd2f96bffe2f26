package dev.tufa.proactive.sql;

import static dev.tufa.proactive.sql.Database.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.storage.log.Interruption;
import dev.tufa.storage.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ForecastOutageTest {
  @Test
  void noStepOfAnOutageIsTakenForZeroBeforeTheBacklogComes() {
    AtomicLong now = new AtomicLong(30 * MINUTE);
    try (Database live =
        new Database(EngineConfig.inMemory().withClock(() -> Instant.ofEpochMilli(now.get())))) {
      Store store = live.engine().catalog().store();
      live.run(
          "CREATE STREAM flows (time TIMESTAMP, pipe VARCHAR, flow DOUBLE)",
          "CREATE FORECAST ahead ON flows PARTITION BY pipe PREDICT COUNT(*) STEP 1 MINUTE HORIZON 1"
              + " WITH (train_steps = 25, model = 'last_value')");
      live.feed("flows", 0, 31, List.of("inlet"), (minute, pipe) -> 1.0);
      try (Interruption unused = store.interrupt()) {
        now.addAndGet(10 * MINUTE);
      }
      now.addAndGet(MINUTE);
      store.maintain();
      live.feed("flows", 31, 42, List.of("inlet"), (minute, pipe) -> 1.0);
      assertThat(live.query("SELECT DISTINCT expected FROM ahead")).containsExactly(List.of(1.0));

      now.addAndGet(3 * MINUTE);
      store.maintain();
      assertThat(live.number("SELECT min(expected) FROM ahead")).isZero();
    }
  }
}
