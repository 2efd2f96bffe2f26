package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One plant's year of changes on a real server, which is killed between them and during one. */
class PlantYearIT {
  private static final LocalDateTime NEW_YEAR = LocalDateTime.of(2023, 1, 1, 0, 0);
  private static final int READINGS_A_DAY = 4;

  private record Reading(LocalDateTime time, String device, int temp) {}

  @TempDir Path root;

  private final Random random = new Random(19);
  private final List<Reading> stored = new ArrayList<>();
  private final List<String> transitions = new ArrayList<>();
  private final Map<String, Integer> limits = new HashMap<>(Map.of("boiler", 70, "pump", 60));
  private final Set<String> open = new HashSet<>();
  private String columns = "time TIMESTAMP, device VARCHAR, temp INTEGER";
  private String rollup = "";
  private int margin;
  private int day;
  private ServerProcess server;
  private Sql tufa;

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void noRowIncidentOrDeliveryIsLostOrDoubled() throws Exception {
    start();
    deploy();
    tufa.run("INSERT INTO limits VALUES ('boiler', 70), ('pump', 60)");
    load(50);

    columns += ", rpm DOUBLE";
    assertThat(deploy()).containsExactly("change, STREAM, sensor");
    load(50);
    tufa.run("UPDATE limits SET most = 50 WHERE device = 'pump'");
    limits.put("pump", 50);
    killAndStart();
    load(50);

    margin = 5;
    assertThat(deploy()).containsExactly("change, ALERT, hot");
    Path file = load(50);
    killAndStart();
    tufa.run("COPY sensor (time, device, temp) FROM '" + file + "'");
    load(50);

    tufa.run(
        "DELETE FROM sensor WHERE time >= TIMESTAMP '2023-03-01 00:00:00' AND time < TIMESTAMP '2023-04-01 00:00:00'");
    stored.removeIf(reading -> reading.time.getMonthValue() == 3);
    rollup =
        "CREATE MATERIALIZED VIEW daily AS SELECT window_start AS time, device, sum(temp) AS total FROM TABLE(TUMBLE(TABLE sensor, DESCRIPTOR(time), INTERVAL '1' DAY)) GROUP BY window_start, device;";
    columns += ", unit VARCHAR";
    killDuringDeployment();
    load(50);

    tufa.run("ALTER STREAM sensor DROP COLUMN rpm");
    columns = columns.replace(", rpm DOUBLE", "");
    killAndStart();
    assertThat(deploy()).isEmpty();
    load(65);
    checkEverything();
  }

  private void start() throws IOException, SQLException {
    server = ServerProcess.brief(root.resolve("data"));
    tufa = server.connect();
  }

  private void killAndStart() throws IOException, SQLException {
    server.kill();
    start();
  }

  /** Returns what was not left as it was. */
  @CanIgnoreReturnValue
  private List<String> deploy() throws SQLException {
    String script =
        """
        CREATE STREAM sensor (%s) WITH (deduplicate_by = 'time, device');
        CREATE TABLE limits (device VARCHAR PRIMARY KEY, most INTEGER);
        CREATE VIEW judged AS SELECT s.*, most FROM sensor AS s JOIN limits AS l ON s.device = l.device;
        CREATE ALERT hot ON judged PARTITION BY device WHEN temp > most + %d;
        CREATE SINK saved FROM hot WITH (type = file, path = '%s', format = csv);
        %s
        """
            .formatted(columns, margin, delivered(), rollup);
    return tufa.lines("APPLY " + SqlText.string(script)).stream()
        .filter(line -> !line.startsWith("leave"))
        .toList();
  }

  /** The kill comes as soon as the first of two changes shows, and the start finishes the other. */
  private void killDuringDeployment() throws Exception {
    FutureTask<List<String>> deployment = new FutureTask<>(this::deploy);
    try (Sql watcher = server.connect()) {
      new Thread(deployment).start();
      await()
          .pollInterval(Duration.ofMillis(1))
          .atMost(Duration.ofMinutes(2))
          .until(() -> watcher.text("DESCRIBE sensor").contains("unit"));
    }
    server.kill();
    await().atMost(Duration.ofMinutes(2)).until(deployment::isDone);
    start();
    assertThat(tufa.lines("SHOW TABLES")).contains("daily, MATERIALIZED VIEW");
  }

  /**
   * Each file ends with the boiler far too hot and the pump cold, so an incident spans each change.
   */
  @CanIgnoreReturnValue
  private Path load(int days) throws IOException, SQLException {
    List<String> lines = new ArrayList<>(List.of("time,device,temp"));
    for (int i = 0; i < days * READINGS_A_DAY; i++) {
      LocalDateTime time = NEW_YEAR.plusDays(day).plusHours(24L / READINGS_A_DAY * i);
      for (String device : List.of("boiler", "pump")) {
        int last = device.equals("boiler") ? 200 : 0;
        int temp = i == days * READINGS_A_DAY - 1 ? last : random.nextInt(40, 80);
        lines.add(time + "," + device + "," + temp);
        stored.add(new Reading(time, device, temp));
        boolean isHot = temp > limits.get(device) + margin;
        if (isHot ? open.add(device) : open.remove(device)) {
          transitions.add(text(time) + ", " + device + (isHot ? ", RAISED" : ", CLEARED"));
        }
      }
    }
    day += days;
    Files.createDirectories(delivered().getParent());
    Path file = Files.write(root.resolve("data/files/day" + day + ".csv"), lines);
    tufa.run("COPY sensor (time, device, temp) FROM '" + file + "'");
    return file;
  }

  private void checkEverything() throws SQLException {
    assertThat(day).isEqualTo(365);
    assertThat(tufa.lines("SELECT CAST(time AS VARCHAR(16)), device, temp FROM sensor"))
        .isEqualTo(
            stored.stream()
                .map(row -> text(row.time) + ", " + row.device + ", " + row.temp)
                .toList());
    assertThat(tufa.lines("SELECT duplicate_rows FROM sys.streams")).containsExactly("400");
    assertThat(tufa.lines("SELECT CAST(time AS VARCHAR(16)), device, state FROM hot"))
        .hasSizeGreaterThan(500)
        .isEqualTo(transitions);

    Map<String, Integer> totals = new TreeMap<>();
    stored.stream()
        .filter(row -> row.time.getDayOfYear() < 365)
        .forEach(
            row ->
                totals.merge(row.time.toLocalDate() + ", " + row.device, row.temp, Integer::sum));
    assertThat(
            tufa.lines(
                "SELECT CAST(time AS DATE), device, total FROM daily WHERE time < TIMESTAMP '2023-12-31 00:00:00' ORDER BY 1, 2"))
        .isEqualTo(
            totals.entrySet().stream()
                .map(each -> each.getKey() + ", " + each.getValue())
                .toList());

    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                tufa.text("SELECT lag_rows FROM sys.connectors").equals("0")
                    && Files.readAllLines(delivered()).size() > transitions.size());
    assertThat(
            tufa.lines(
                "SELECT CAST(time AS VARCHAR(16)), device, state FROM read_csv('"
                    + delivered()
                    + "')"))
        .isEqualTo(transitions);
  }

  private Path delivered() {
    return root.resolve("data/files/hot.csv");
  }

  private static String text(LocalDateTime time) {
    return time.toString().replace('T', ' ');
  }
}
