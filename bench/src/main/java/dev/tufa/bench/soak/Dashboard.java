package dev.tufa.bench.soak;

import com.google.common.math.Quantiles;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Panels that are refreshed through PostgreSQL's protocol. */
final class Dashboard {
  private static final long PAUSE_MILLIS = 2000;
  private static final int SHOWN_SECONDS = 180;
  private static final List<String> PANELS =
      List.of(
          """
          SELECT time_bucket('10 seconds', time) AS t, avg(level), max(level) FROM readings
          WHERE time >= ? GROUP BY 1 ORDER BY 1""",
          "SELECT device, last(level, time) FROM readings WHERE time >= ? GROUP BY device",
          """
          SELECT time_bucket('30 seconds', time) AS t, labels, rate(value, time) FROM metrics
          WHERE name = 'node_cpu_seconds_total' AND time >= ? GROUP BY 1, labels""",
          "SELECT * FROM incident_8 WHERE time >= ? ORDER BY time DESC LIMIT 20",
          "SELECT name, key, message FROM sys.open_alerts WHERE since >= ?");

  private Dashboard() {}

  /** Refreshes until a moment, and returns the median milliseconds that a refresh took. */
  static double watch(Plant plant, long untilMillis) throws SQLException, InterruptedException {
    List<Double> millis = new ArrayList<>();
    try (Connection connection = plant.connect()) {
      do {
        long began = System.nanoTime();
        for (String panel : PANELS) {
          refresh(connection, panel);
        }
        millis.add((double) (System.nanoTime() - began) / 1e6);
        Thread.sleep(PAUSE_MILLIS);
      } while (System.currentTimeMillis() < untilMillis);
    }
    return Quantiles.median().compute(millis);
  }

  private static void refresh(Connection connection, String panel) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(panel)) {
      query.setTimestamp(1, Timestamp.from(Instant.now().minusSeconds(SHOWN_SECONDS)));
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          rows.getObject(1);
        }
      }
    }
  }
}
