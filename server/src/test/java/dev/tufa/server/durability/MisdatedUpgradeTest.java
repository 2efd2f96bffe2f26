package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gates of format 1 stood elsewhere in a rule, and their keys go on in today's. */
class MisdatedUpgradeTest {
  private static final LocalDateTime START = LocalDateTime.of(2025, 3, 1, 10, 0);
  private static final InstantSource CLOCK = () -> Instant.parse("2025-03-01T10:00:00Z");

  @Test
  void aRowThatWaitedCountsAndAKeyThatWasBlindSeesAgain(@TempDir Path root) throws Exception {
    Path data = new StoredFolder("1-misdated", CLOCK).unpack(root);
    try (Engine engine = Engine.open(EngineConfig.inMemory().withData(data).withClock(CLOCK));
        Sql tufa = new Sql(EmbeddedDriver.connect(engine))) {
      // A replay from the first row would take the rows from 2100 for stray, and hide a fault.
      assertThat(tufa.lines("SELECT snapshot_offset, late_count FROM sys.detectors"))
          .containsExactly("4, 0", "4, 0");
      for (int second = 10; second <= 130; second += 10) {
        tufa.insert(
            "s",
            List.of(
                List.of(START.plusHours(8).plusSeconds(second), "ahead", 95.0),
                List.of(START.plusSeconds(second - 10), "blind", 95.0)));
      }
      String added = " WHERE time > '2025-03-01 10:00:00' AND year(time) = 2025";
      for (String key : List.of("ahead", "blind")) {
        String rows = added + " AND k = '" + key + "'";
        assertThat(tufa.lines("SELECT details FROM counted" + rows))
            .containsExactly("{\"count(*)\":6}", "{\"count(*)\":6}");
        assertThat(tufa.lines("SELECT details FROM mixed" + rows + " AND anomaly_type = 0"))
            .hasSize(2)
            .allMatch(details -> details.endsWith(":576.0}"));
        assertThat(tufa.lines("SELECT minute(time), second(time), state FROM hot" + rows))
            .containsExactly("2, 0, RAISED");
        assertThat(tufa.lines("SELECT * FROM pairs" + rows)).hasSize(key.equals("ahead") ? 13 : 12);
      }
    }
  }
}
