package dev.tufa.adapter.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Scores of ratios, through SQL. */
class RatioFunctionsTest {
  private static final String STREAM =
      "CREATE STREAM s (t TIMESTAMP, k VARCHAR, n INT, failed INT, requests BIGINT)";
  private static final String W = " OVER (PARTITION BY k ORDER BY t)";

  /**
   * A row a minute, at 0.2% failures. Row 500 is one failure in three, and 700 to 740 an outage.
   */
  private static void fill(ClockedEngine engine, int from, int to) {
    try (Appender rows = engine.engine().appender("s")) {
      for (int n = from; n < to; n++) {
        SplittableRandom random = new SplittableRandom(n);
        boolean isDown = n >= 700 && n < 740;
        for (String key : List.of("busy", "quiet")) {
          int requests = key.equals("busy") ? 10_000 : random.nextInt(8);
          double rate = !isDown ? 0.002 : key.equals("busy") ? 0.02 : 0.8;
          long failed = random.doubles(requests).filter(draw -> draw < rate).count();
          rows.appendRow(n * 60_000L, key, n, n == 500 ? 1 : failed, n == 500 ? 3 : requests);
        }
      }
    }
  }

  private static List<String> firstFlags(ClockedEngine engine, String flag) {
    return engine.run(
        "SELECT k, min(n) / 10 * 10, max(n) < 740 FROM (SELECT k, n FROM s QUALIFY %s) GROUP BY k ORDER BY k"
            .formatted(flag));
  }

  @Test
  void oneFailureInThreeIsNoAnomalyAndAnOutageIs() {
    try (ClockedEngine engine = new ClockedEngine(null)) {
      engine.run(STREAM);
      fill(engine, 0, 1000);
      for (String flag :
          List.of(
              "is_ratio_anomaly(failed, requests, t)" + W,
              "is_ratio_anomaly(failed, requests)" + W,
              "ratio_anomaly_score(requests - failed, requests, t, 1, 'down')" + W + " >= 0.5")) {
        assertThat(firstFlags(engine, flag)).containsExactly("busy|700|true", "quiet|700|true");
      }
      assertThat(firstFlags(engine, "is_ratio_anomaly(failed, requests, t, 1, 'up', 0.1)" + W))
          .containsExactly("quiet|700|true");
      assertThat(
              firstFlags(
                  engine,
                  "requests = 0 AND is_ratio_anomaly(failed, requests)" + W + " IS NOT NULL"))
          .isEmpty();
      assertThatThrownBy(() -> firstFlags(engine, "is_ratio_anomaly(requests, failed, t)" + W))
          .hasMessageContaining("the part must be from 0 to the whole");
    }
  }

  @Test
  void anAlertHoldsThroughTheOutageAndARestart(@TempDir Path folder) {
    try (ClockedEngine engine = new ClockedEngine(folder)) {
      engine.run(STREAM);
      engine.run(
          """
          CREATE ALERT a ON s PARTITION BY k WHEN is_ratio_anomaly(failed, requests, t)
          WITH (snapshot_every = 50, time_zone = 'Europe/Berlin')""");
      for (int from : List.of(0, 360, 720)) {
        fill(engine, from, from + 360);
        engine.restart();
      }
      assertThat(engine.run("SELECT k, unix_millis(t) / 600000 * 10, state FROM a ORDER BY k, t"))
          .containsExactly(
              "busy|700|RAISED", "busy|740|CLEARED", "quiet|700|RAISED", "quiet|740|CLEARED");
    }
  }
}
