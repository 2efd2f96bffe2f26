package dev.tufa.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.server.fixture.Shared;
import dev.tufa.server.fixture.TestServer;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the console's routes work out, against SQL. */
class ConsoleRoutesTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final TestServer server = new TestServer();

  @AfterEach
  void stop() {
    server.close();
  }

  private JsonNode ask(String route, Object request) throws Exception {
    HttpResponse<String> response =
        server.http("/console/" + route, JSON.writeValueAsString(request));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return JSON.readTree(response.body());
  }

  @Test
  void aBacktestFindsWhatTheSavedRuleDoesInDisorderedRows() throws Exception {
    server.sql(Shared.SENSOR + " WITH (idle_timeout = 1 HOUR)");
    Random random = new Random(1);
    try (Appender sensor = server.engine().appender("sensor")) {
      for (int row = 0; row < 3000; row++) {
        long behind = random.nextInt(50) == 0 ? random.nextInt(200_000) : 0;
        sensor.appendRow(
            Instant.ofEpochMilli(row * 1000L - behind),
            "d" + random.nextInt(5),
            random.nextGaussian());
      }
    }
    for (String rule :
        List.of(
            "DETECTOR r ON sensor PARTITION BY device WINDOW 2 MINUTES STEP 1 MINUTE METRICS (avg(temp) > 0.1, temp > 2)",
            "ALERT r ON sensor PARTITION BY device WHEN temp > 0 FOR 10 SECONDS CLEAR WHEN temp < -1",
            "ALERT r ON sensor PARTITION BY device WINDOW 10 SECONDS WHEN count(*) = 0",
            "ALERT r ON sensor PARTITION BY device WHEN SILENT FOR 15 SECONDS")) {
      server.sql("CREATE " + rule);
      long saved = Long.parseLong(server.sql("SELECT count(*) FROM r").get(0));
      JsonNode backtest = ask("backtest", Map.of("sql", "CREATE OR REPLACE " + rule, "run", true));
      assertThat(backtest.at("/found/count").asLong()).as(rule).isEqualTo(saved).isPositive();
      assertThat(backtest.at("/found/newest"))
          .as(rule)
          .containsExactlyInAnyOrderElementsOf(backtest.at("/saved/newest"));
      server.sql("DROP " + rule.substring(0, rule.indexOf(" ON ")));
    }
  }

  @Test
  void keysOfAnyTypeOrNullLeadToTheirChartAndCanBeAcknowledged() throws Exception {
    server.sql(
        "CREATE STREAM s (\"on day\" DATE, n INT, b BOOLEAN, d DECIMAL(5,2), t VARCHAR, v BIGINT)",
        "CREATE ALERT \"a b\" ON s PARTITION BY n, b, d, t WHEN v > 1",
        "INSERT INTO s VALUES ('2025-01-01', 1, TRUE, 1.5, '', 5), ('2025-01-02', 1, TRUE, 1.5, NULL, 6), ('2025-01-03', NULL, NULL, NULL, 'it''s', 7)");
    JsonNode incidents = ask("incidents", Map.of("limit", 9)).path("items");
    assertThat(incidents).hasSize(3);
    int acknowledged = 0;
    for (JsonNode incident : incidents) {
      JsonNode chart =
          ask("chart", Map.of("stream", "s", "values", List.of("v"), "key", incident.path("key")));
      assertThat(chart.at("/traces/0/time")).containsExactly(incident.path("since"));
      assertThat(chart.path("marks")).hasSize(1);
      server.sql(
          "ALTER ALERT %s ACKNOWLEDGE WHERE %s"
              .formatted(incident.path("ruleSql").asText(), incident.path("where").asText()));
      assertThat(ask("incidents", Map.of()).at("/counts/acknowledged").asInt())
          .isEqualTo(++acknowledged);
    }
  }

  @Test
  void theFleetKeepsAKeyThatFellSilentLongAgo() throws Exception {
    server.sql(
        Shared.SENSOR,
        Shared.reading(99),
        "CREATE ALERT hot ON sensor PARTITION BY device WHEN temp > 80");
    try (Appender sensor = server.engine().appender("sensor")) {
      for (int row = 0; row < 500_001; row++) {
        sensor.append(row * 1000L).append("busy").append(1.0).endRow();
      }
    }
    JsonNode fleet =
        ask(
            "fleet",
            Map.of("stream", "sensor", "keys", List.of("device"), "value", "temp", "limit", 9));
    assertThat(fleet.findValuesAsText("device")).containsExactly("a", "busy");
    assertThat(fleet.at("/items/0/member").toString()).contains("\"open\":1", "\"score\":null");
  }

  @Test
  void aRequestThatMakesNoSenseIsTheClientsFault() throws Exception {
    server.sql(Shared.SENSOR, Shared.reading(1));
    List<String> bodies =
        List.of(
            "",
            "null",
            "[]",
            "{}",
            "{'stream':'sensor'}",
            "{'rule':'sensor'}",
            "{'limit':-1}",
            "{'offset':2147483647,'limit':9}",
            "{'sql':'DROP STREAM sensor'}",
            "{'stream':'sensor','values':[null]}",
            "{'stream':'sensor','values':['device']}",
            "{'stream':'sensor','keys':[null]}",
            "{'stream':'sensor','key':{'temp':'x'}}");
    for (String route :
        "outline incidents deliveries fleet chart backtest split upload".split(" ", -1)) {
      for (String body : bodies) {
        assertThat(server.http("/console/" + route, body.replace('\'', '"')).statusCode())
            .as(route + " " + body)
            .isIn(200, 400);
      }
    }
    assertThat(server.sql("SHOW TABLES")).containsExactly("sensor, STREAM");
  }
}
