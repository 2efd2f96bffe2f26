package dev.tufa.adapter.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.rule.Derived;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StateIdsTest {
  private final ClockedEngine sql = new ClockedEngine(null);

  @AfterEach
  void close() {
    sql.close();
  }

  /** Snapshots hold these texts. */
  @Test
  void aStateIsNamedForItsKeysAndWhatItRemembers() {
    assertThat(ids("ALERT r ON s PARTITION BY k WINDOW 2 MINUTES STEP 1 MINUTE WHEN max(v) > 1"))
        .contains(
            "windows of 2 steps by k: max(v)",
            "frames by k: model(v'+window_end)",
            "open incidents");
  }

  @Test
  void neitherWordingNorPositionChangesAnId() {
    List<String> first =
        ids(
            "DETECTOR r ON s PARTITION BY k WINDOW 1 MINUTE METRICS (avg(v) > 1, min(n) < 0, v > mavg(v, 5))");
    List<String> second =
        ids(
            "DETECTOR r ON s PARTITION BY k WINDOW 1 MINUTE METRICS (MAVG(s.v + 0, 5) < v AS up, 0 > min(abs(n)), avg(v) >= 2)");
    assertThat(second).containsExactlyInAnyOrderElementsOf(first);
    assertThat(ids("DETECTOR r ON s PARTITION BY k METRICS (v > mavg(n, 5), v > mavg(v, 6))"))
        .filteredOn(id -> id.startsWith("frames"))
        .isNotEmpty()
        .doesNotContainAnyElementsOf(first);
  }

  private List<String> ids(String rule) {
    sql.run(
        "CREATE STREAM IF NOT EXISTS s (time TIMESTAMP, k VARCHAR, v DOUBLE, n INT); CREATE OR REPLACE "
            + rule);
    Derived made = (Derived) sql.engine().catalog().scope().find("r").orElseThrow().object();
    return List.copyOf(made.factory().create(new HashMap<>()).pipeline().statesById().keySet());
  }
}
