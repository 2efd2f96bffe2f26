package dev.tufa.bench.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.bench.io.Program;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Prometheus, which scrapes a node-exporter and writes each sample on to Tufa. */
final class Scraper implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Program prometheus;

  Scraper(Program exporter, Program tufa) throws IOException, InterruptedException {
    prometheus =
        Program.prometheus(
            """
            global: {scrape_interval: 3s}
            scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:%d']}]}]
            remote_write: [{url: '%s/api/v1/write', queue_config: {batch_send_deadline: 1s}}]
            """
                .formatted(exporter.port(), tufa.url()));
  }

  /** The samples that Prometheus itself holds of a span, as time, name, labels and value. */
  List<String> rows(long fromMillis, long toMillis) throws IOException {
    String query = "{job='node'}[" + (toMillis - fromMillis + 1) + "ms]";
    String answer =
        prometheus.call(
            "/api/v1/query?time=%s&query=%s"
                .formatted(
                    Instant.ofEpochMilli(toMillis),
                    URLEncoder.encode(query, StandardCharsets.UTF_8)),
            null,
            Map.of());
    List<String> rows = new ArrayList<>();
    for (JsonNode series : JSON.readTree(answer).at("/data/result")) {
      Map<String, String> labels = new TreeMap<>();
      series.get("metric").properties().forEach(l -> labels.put(l.getKey(), l.getValue().asText()));
      String name = labels.remove("__name__");
      String key = name + " " + JSON.writeValueAsString(labels);
      for (JsonNode sample : series.get("values")) {
        long millis = Math.round(sample.get(0).asDouble() * 1000);
        double value = Double.parseDouble(sample.get(1).asText().replace("Inf", "Infinity"));
        if (millis >= fromMillis && millis < toMillis) {
          rows.add(millis + " " + key + " " + value);
        }
      }
    }
    return rows;
  }

  @Override
  public void close() throws IOException {
    prometheus.close();
  }
}
