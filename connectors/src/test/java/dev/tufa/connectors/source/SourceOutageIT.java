package dev.tufa.connectors.source;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Mosquitto;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceOutageIT {
  private static final String STATUS = "SELECT status FROM sys.connectors";
  private static final String INCIDENTS = "SELECT kind, name, state FROM sys.trouble_incidents";

  private volatile Instant now = Instant.parse("2024-03-01T10:00:00Z");

  @Test
  void aBrokerThatIsDownIsOneIncidentAndNoDevicesSilence(@TempDir Path folder) throws Exception {
    try (Mosquitto broker = new Mosquitto(folder);
        Engine engine = Engine.open(EngineConfig.inMemory().withClock(() -> now));
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      tufa.run(
          "CREATE STREAM s (time TIMESTAMP, device VARCHAR)",
          "CREATE SOURCE field INTO s WITH (type = 'mqtt', topic = 't', port = %d)"
              .formatted(broker.port()),
          "CREATE ALERT dead ON s PARTITION BY device WHEN SILENT FOR 1 MINUTE",
          "INSERT INTO s VALUES ('2024-03-01 10:00:00', 'a')");
      broker.stop();
      eventually(() -> assertThat(tufa.lines(STATUS)).containsExactly("retrying"));
      pass(engine, 2, 60);
      assertThat(tufa.lines("SELECT * FROM dead")).isEmpty();
      assertThat(tufa.lines(INCIDENTS)).containsExactly("source, field, RAISED");

      broker.start();
      eventually(() -> assertThat(tufa.lines(STATUS)).containsExactly("running"));
      pass(engine, 2, 25);
      assertThat(tufa.lines("SELECT * FROM dead")).isEmpty();
      assertThat(tufa.lines(INCIDENTS)).hasSize(2).endsWith("source, field, CLEARED");
      pass(engine, 1, 25);
      assertThat(tufa.lines("SELECT device, state FROM dead")).containsExactly("a, RAISED");
    }
  }

  private void pass(Engine engine, int steps, long seconds) {
    for (int step = 0; step < steps; step++) {
      now = now.plusSeconds(seconds);
      engine.catalog().store().maintain();
    }
  }
}
