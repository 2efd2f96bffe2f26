package dev.tufa.bench.soak;

import dev.tufa.bench.harness.Report;
import dev.tufa.bench.io.Program;
import dev.tufa.testing.servers.Loopback;
import dev.tufa.testing.servers.Mosquitto;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * Prometheus and MQTT feed a server with 200 rules and their sinks, while a dashboard queries it.
 *
 * <p>It goes in rounds. Those of the first two thirds end in a kill; the rest are one process's, so
 * that a leak has time to show. Rows are checked when they are old enough to have met compaction
 * and a kill, and before retention may drop them.
 */
final class Soak {
  private static final int ROUND_MINUTES = 2;
  private static final int LEAST_ROUNDS = 3;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long CHECKED_AFTER_MILLIS = 75_000;
  private static final int LAST_WINDOWS_MILLIS = 2 * Sensors.WINDOW_SECONDS * 1000;

  private final Plant plant;
  private final Pager pager;
  private final Faults faults = new Faults();
  private final Vitals sinceRetention = new Vitals("since retention began");
  private final Vitals sinceLastKill = new Vitals("since the last kill");
  private long checkedMillis = System.currentTimeMillis();
  private int kills;

  Soak(Plant plant, Pager pager) {
    this.plant = plant;
    this.pager = pager;
  }

  void run(Mosquitto broker, Program exporter, int minutes, Report report) throws Exception {
    plant.run(definitions(broker));
    try (Scraper scraper = new Scraper(exporter, plant.server);
        Sensors sensors = new Sensors(broker.port())) {
      long began = System.currentTimeMillis();
      int rounds = Math.max(LEAST_ROUNDS, (minutes + ROUND_MINUTES - 1) / ROUND_MINUTES);
      for (int round = 1; round <= rounds; round++) {
        long millis = minutes * 60_000L * round / rounds;
        double refreshMillis = Dashboard.watch(plant, began + millis);
        checkRows(sensors, scraper, System.currentTimeMillis() - CHECKED_AFTER_MILLIS);
        Map<String, Double> figures =
            Vitals.take(plant, refreshMillis, pager.takeMedianDelayMillis());
        System.err.printf("Minute %.1f: %s%n", (double) millis / 60_000, figures);
        boolean settled = millis > Plant.RETENTION_MINUTES * 60_000L;
        if (settled) {
          sinceRetention.add(figures);
        }
        checkHealth(settled);
        if (3 * round <= 2 * rounds) {
          kill();
        } else if (settled) {
          sinceLastKill.add(figures);
        }
      }
      long end = System.currentTimeMillis();
      awaitDeliveries(end + LAST_WINDOWS_MILLIS);
      checkRows(sensors, scraper, end);
      new Deliveries(plant, sensors, pager, faults, end).check(kills);
      sensors.stop();
    }
    report.alone("Soak of %d minutes, kills".formatted(minutes), kills);
    sinceRetention.report(report);
    sinceLastKill.report(report);
    faults.report(report);
  }

  private List<String> definitions(Mosquitto broker) {
    List<String> sql = new ArrayList<>(List.of(Plant.readings("readings"), Plant.metrics()));
    for (Rule rule : Rule.all()) {
      sql.add(rule.sql("readings"));
      sql.add(rule.sinkSql());
    }
    sql.add(
        "CREATE SINK pager FROM ALL ALERTS WITH (type = 'webhook', url = '%s')"
            .formatted(pager.url()));
    sql.add(
        "CREATE SOURCE field INTO readings WITH (type = 'mqtt', port = %d, topic = 'plant/{device}')"
            .formatted(broker.port()));
    return sql;
  }

  /** The pause puts the kill at any point of the feeds' cycles. */
  private void kill() throws IOException, InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(3000));
    long began = System.nanoTime();
    plant.server.killAndRestart();
    kills++;
    System.err.printf(
        "Killed, and ready after %d ms%n", Duration.ofNanos(System.nanoTime() - began).toMillis());
  }

  private void checkRows(Sensors sensors, Scraper scraper, long toMillis)
      throws IOException, SQLException {
    if (toMillis <= checkedMillis) {
      return;
    }
    String span =
        " WHERE time >= TIMESTAMP '%s' AND time < TIMESTAMP '%s'"
            .formatted(literal(checkedMillis), literal(toMillis));
    faults.compare(
        "MQTT's readings, exactly once",
        "readings",
        sensors.rows(checkedMillis, toMillis),
        plant.rows("SELECT unix_millis(time), device, level FROM readings" + span));
    faults.compare(
        "Prometheus's samples, exactly once",
        "metrics",
        scraper.rows(checkedMillis, toMillis),
        plant.rows("SELECT unix_millis(time), name, labels, value FROM metrics" + span));
    checkedMillis = toMillis;
  }

  private static String literal(long millis) {
    return Instant.ofEpochMilli(millis).toString().replace('T', ' ').replace("Z", "");
  }

  private void checkHealth(boolean settled) throws SQLException, IOException {
    List<String> wrong = new ArrayList<>(plant.rows("SELECT * FROM sys.troubles"));
    for (String table : List.of("trouble_incidents", "rejected_rows", "late_rows")) {
      wrong.addAll(plant.rows("SELECT * FROM sys." + table));
    }
    if (settled) {
      long overdue = System.currentTimeMillis() - (Plant.RETENTION_MINUTES + 3) * 60_000L;
      for (String stream : List.of("readings", "metrics")) {
        if (plant.number("SELECT unix_millis(min(time)) FROM " + stream) < (double) overdue) {
          wrong.add("Retention has left old rows in " + stream);
        }
      }
      try (Stream<?> files = Files.list(plant.data().resolve("columns"))) {
        if (files.findAny().isEmpty()) {
          wrong.add("Nothing has been compacted");
        }
      }
    }
    faults.add("checks of health, retention and compaction", 1, "The server has troubles", wrong);
  }

  /** Waits until both feeds are past a moment, and then for each rule and sink to catch up. */
  private void awaitDeliveries(long millis) throws InterruptedException, SQLException {
    for (String stream : List.of("readings", "metrics")) {
      Loopback.eventually(
          PATIENCE,
          () ->
              require(
                  plant.number("SELECT unix_millis(max(time)) FROM " + stream) > (double) millis));
    }
    plant.countRulesRows();
    List<String> behind = new ArrayList<>(plant.rows("SELECT name FROM sys.connectors"));
    Loopback.eventually(
        PATIENCE,
        () -> {
          behind.retainAll(plant.rows("SELECT name FROM sys.connectors WHERE lag_rows > 0"));
          require(behind.isEmpty());
        });
  }

  private static void require(boolean caughtUp) {
    if (!caughtUp) {
      throw new IllegalStateException("The server is behind");
    }
  }
}
