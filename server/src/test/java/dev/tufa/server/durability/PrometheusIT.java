package dev.tufa.server.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.testing.Prerequisites;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prometheus scrapes node-exporter, and writes to a server that is killed under it. */
class PrometheusIT {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;
  private final List<Process> programs = new ArrayList<>();
  private int prometheusPort;

  @AfterEach
  void stopPrograms() {
    programs.forEach(program -> program.destroyForcibly().onExit().join());
  }

  private static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  private Process run(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(Prerequisites.program(program).toString()));
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve(program + ".log").toFile())
            .start();
    programs.add(process);
    return process;
  }

  private static ConditionFactory patiently() {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions();
  }

  @Test
  void tufaHoldsExactlyTheSamplesThatPrometheusDoes() throws Exception {
    int exporterPort = freePort();
    int tufaPort = freePort();
    prometheusPort = freePort();
    Files.writeString(
        folder.resolve("prometheus.yml"),
        """
        global: {scrape_interval: 500ms}
        scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:%d']}]}]
        remote_write:
          - url: http://127.0.0.1:%d/api/v1/write
            queue_config: {batch_send_deadline: 100ms, max_backoff: 100ms, min_shards: 3, capacity: 50000}
        """
            .formatted(exporterPort, tufaPort));
    Process exporter =
        run(
            "prometheus-node-exporter",
            "--web.listen-address=127.0.0.1:" + exporterPort,
            "--collector.disable-defaults",
            "--collector.cpu",
            "--collector.meminfo",
            "--collector.loadavg",
            "--collector.uname");
    run(
        "prometheus",
        "--config.file=" + folder.resolve("prometheus.yml"),
        "--storage.tsdb.path=" + folder.resolve("tsdb"),
        "--web.listen-address=127.0.0.1:" + prometheusPort);

    Path data = folder.resolve("data");
    try (ServerProcess server = ServerProcess.brief(data, tufaPort);
        Sql tufa = server.connect()) {
      String rules =
          Files.readString(Prerequisites.projectRoot().resolve("examples/prometheus/rules.sql"));
      tufa.run(Scripts.split(rules).toArray(String[]::new));
      patiently().until(() -> scrapes(tufa, 1) >= 3);
    }
    try (ServerProcess server = ServerProcess.brief(data, tufaPort);
        Sql tufa = server.connect()) {
      long killed = System.currentTimeMillis();
      patiently().until(() -> newest(tufa, 1) > killed);
      exporter.destroy(); // Its series now end in stale markers.
      exporter.waitFor();
      long stopped = System.currentTimeMillis();
      patiently().until(() -> newest(tufa, 0) > stopped);

      long end = newest(tufa, 0);
      List<String> expected = inPrometheus(end);
      assertThat(expected).hasSizeGreaterThan(300);
      patiently().untilAsserted(() -> assertThat(inTufa(tufa, end)).isEqualTo(expected));
      patiently()
          .until(() -> tufa.text("SELECT job, state FROM target_down").endsWith("node, RAISED"));
      assertThat(tufa.lines("SELECT outcome FROM sys.received"))
          .contains("stored", "stale_marker")
          .doesNotContain("invalid", "refused_request");
    }
  }

  private static long scrapes(Sql tufa, int up) throws SQLException {
    return Long.parseLong(
        tufa.text("SELECT count(*) FROM metrics WHERE name = 'up' AND value = " + up));
  }

  private static long newest(Sql tufa, int up) throws SQLException {
    return Long.parseLong(
        tufa.text(
            "SELECT unix_millis(max(time)) FROM metrics WHERE name = 'up' AND value = " + up));
  }

  private static List<String> inTufa(Sql tufa, long end) throws SQLException {
    return tufa
        .rows(
            "SELECT name, labels, unix_millis(time), value FROM metrics WHERE unix_millis(time) <= "
                + end)
        .stream()
        .map(List::toString)
        .sorted()
        .toList();
  }

  private List<String> inPrometheus(long end) throws IOException {
    String url =
        "http://127.0.0.1:%d/api/v1/query?time=%s&query=%s"
            .formatted(
                prometheusPort,
                Instant.ofEpochMilli(end),
                URLEncoder.encode("{job='node'}[1h]", StandardCharsets.UTF_8));
    List<String> samples = new ArrayList<>();
    try (InputStream in = URI.create(url).toURL().openStream()) {
      for (JsonNode series : JSON.readTree(in).at("/data/result")) {
        Map<String, String> labels = new TreeMap<>();
        series
            .get("metric")
            .properties()
            .forEach(l -> labels.put(l.getKey(), l.getValue().asText()));
        String name = labels.remove("__name__");
        for (JsonNode sample : series.get("values")) {
          samples.add(
              List.of(
                      name,
                      JSON.writeValueAsString(labels),
                      Math.round(sample.get(0).asDouble() * 1000),
                      Double.parseDouble(sample.get(1).asText().replace("Inf", "Infinity")))
                  .toString());
        }
      }
    }
    return samples.stream().sorted().toList();
  }
}
