package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each format of a webhook sends. */
class TargetsTest {
  private static final String CONSOLE = "http://127.0.0.1:8765/tufa";
  private static final String LINK =
      CONSOLE + "/#chart?stream=metrics&key=%7B%22host%22%3A%22db1%22%7D";
  private static final String WORDED =
      Hosts.ALERT + " WITH (message = '{{host}} is at {{cpu}} percent', severity = 'Critical')";
  private static final String AWKWARD =
      "<!channel> *a* & \"b\" \\ {{cpu}} {{{DATE(2024-01-01T00:00:00Z)}}\n罐😀";

  private Hosts tufa;
  private Service service;

  @BeforeEach
  void open() throws SQLException {
    tufa = new Hosts(null, CONSOLE);
    tufa.run(WORDED);
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    if (service != null) {
      service.close();
    }
  }

  private void sink(String from, String format, String more) throws IOException, SQLException {
    service =
        switch (format) {
          case "slack" -> new Service(Contracts::slack);
          case "teams" -> new Service(Contracts::teams);
          case "pagerduty" -> new Service(Contracts::pagerDuty);
          default -> Service.takingAnything();
        };
    String key =
        format.equals("pagerduty") ? ", routing_key = '" + Contracts.ROUTING_KEY + "'" : "";
    tufa.run(
        "CREATE SINK pager FROM %s WITH (%s, format = '%s'%s%s)"
            .formatted(from, service.options(), format, key, more));
  }

  private JsonNode await(int number) throws InterruptedException {
    eventually(() -> assertThat(service.taken).hasSizeGreaterThanOrEqualTo(number));
    assertThat(service.refused).isEmpty();
    return service.taken.get(number - 1).json();
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu_high", "ALL ALERTS"})
  void slackGetsTheMessageAsPlainTextWithALink(String from) throws Exception {
    sink(from, "slack", ", group_for = 0");
    tufa.report(97, "db1");
    assertThat(await(1).at("/blocks/0/text/text").asText())
        .matches("\\[RAISED, Critical] cpu_high: db1 is at 97 percent \\| .* UTC");
    assertThat(await(1).at("/blocks/1/elements/0/text").asText())
        .isEqualTo("<" + LINK.replace("&", "&amp;") + "|Open in Tufa>");
    tufa.report(60.25, "db1");
    assertThat(await(2).path("text").asText())
        .startsWith("[CLEARED, Critical] cpu_high: db1 is at 60.25 percent");

    tufa.report(97, AWKWARD);
    assertThat(await(3).at("/blocks/0/text/type").asText()).isEqualTo("plain_text");
    assertThat(await(3).path("mrkdwn").asBoolean(true)).isFalse();
    assertThat(await(3).path("text").asText())
        .contains("&lt;!channel&gt; *a* &amp; \"b\" \\ {{cpu}} ", "}} 罐😀 is at");
    assertThat(service.bodies().get(2)).doesNotContain("<!");
  }

  @Test
  void teamsGetsACardInWhichNoValueIsMarkup() throws Exception {
    sink("cpu_high", "teams", ", group_for = 0");
    tufa.report(97, "db1");
    JsonNode runs = await(1).at("/attachments/0/content/body/0/inlines");
    assertThat(runs.at("/0/text").asText()).contains("db1 is at 97 percent");
    assertThat(runs.at("/1/selectAction/url").asText()).isEqualTo(LINK);
    tufa.report(97, AWKWARD);
    assertThat(await(2).at("/attachments/0/content/body/0/inlines/0/text").asText())
        .contains("<!channel> *a* & \"b\"", "DATE(")
        .doesNotContain("{{");
  }

  @Test
  void teamsIsBelievedWhenItAnswers200AndSaysThatItFailed() throws Exception {
    sink("cpu_high", "teams", "");
    service.mood =
        post ->
            new Service.Reply(
                200, "Microsoft Teams endpoint returned HTTP error 429 with ContextId x");
    tufa.report(97, "db1");
    eventually(
        () -> assertThat(tufa.status()).startsWith("retrying, 1,").contains("HTTP error 429"));
    service.mood = post -> null;
    eventually(() -> assertThat(service.taken).hasSize(1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"cpu_high", "ALL ALERTS"})
  void pagerDutyGetsOneKeyForEachIncident(String from) throws Exception {
    tufa.report(97, "db1");
    sink(from, "pagerduty", "");
    JsonNode raise = await(1);
    assertThat(raise.at("/payload/summary").asText()).isEqualTo("db1 is at 97 percent");
    assertThat(raise.at("/payload/severity").asText()).isEqualTo("critical");
    assertThat(raise.at("/payload/custom_details").toString())
        .isEqualTo("{\"cpu\":97.0,\"host\":\"db1\"}");
    assertThat(raise.at("/links/0/href").asText()).isEqualTo(LINK);

    tufa.report(10, "db1");
    tufa.report(97, "db1", "x".repeat(5000));
    await(4);
    assertThat(service.members("/event_action"))
        .containsExactly("trigger", "resolve", "trigger", "trigger");
    List<String> keys = service.members("/dedup_key");
    assertThat(keys.get(1)).isEqualTo(keys.get(0));
    assertThat(keys.subList(1, 4)).doesNotHaveDuplicates();
    assertThat(tufa.text("EXPLAIN SINK pager"))
        .contains("FROM " + from)
        .doesNotContain(Contracts.ROUTING_KEY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"slack", "teams", "pagerduty"})
  void aDetectorsAnomalyIsASentence(String format) throws Exception {
    tufa.run("CREATE DETECTOR odd ON metrics PARTITION BY host METRICS (cpu < 1 AS idle)");
    sink("odd", format, "");
    tufa.report(0.5, "db1");
    assertThat(await(1).toString())
        .contains("odd has found an anomaly for host db1: cpu is 0.5 (idle: cpu ");
  }

  @Test
  void aPatternAndAPlainStreamAreWordedToo() throws Exception {
    tufa.run(
        "CREATE PATTERN jump ON metrics PARTITION BY host MATCH SEQ(a, b) WITHIN 1 MINUTE"
            + " DEFINE a AS cpu < 10, b AS cpu > 50 WITH (message = '{{host}} jumped')");
    sink("jump", "slack", "");
    tufa.run(
        "CREATE SINK raw FROM metrics WITH (%s, body = '[\"{{message}}\", {{cpu}}]')"
            .formatted(service.options()));
    service.mood = post -> post.body().startsWith("[") ? new Service.Reply(200, "") : null;
    tufa.report(5, "db1");
    tufa.report(60, "db1");
    eventually(
        () ->
            assertThat(service.members("/text"))
                .singleElement()
                .asString()
                .contains("jump: db1 jumped"));
    eventually(() -> assertThat(service.refused).hasSize(2));
    assertThat(service.refused.get(0).body())
        .matches("\\[\"metrics has a row for host db1: time is .*, cpu is 5.\", 5.0]");
  }

  @Test
  void aRowGainsItsRulesMessageAndItsLink() throws Exception {
    sink("cpu_high", "json", "");
    tufa.report(97, "db1");
    await(1);
    assertThat(service.members("/host", "/state", "/message", "/link"))
        .containsExactly("db1 RAISED db1 is at 97 percent " + LINK);
  }

  @Test
  void inABodyOfJsonAValueStaysOneValue() throws Exception {
    sink(
        "cpu_high",
        "json",
        ", body = '{\"a\": \"on {{{host}}}\", \"b\": {{host}}, \"cpu\": {{cpu}}, \"all\": {{details}},"
            + " \"do\": \"{{#raised}}open{{/raised}}{{#cleared}}close{{/cleared}}\", \"id\": \"{{id}}\"}'");
    tufa.report(97, AWKWARD);
    tufa.report(10, AWKWARD);
    await(2);
    assertThat(await(1).path("a").asText()).isEqualTo("on " + AWKWARD);
    assertThat(await(1).path("b").textValue()).isEqualTo(AWKWARD);
    assertThat(await(1).path("cpu").doubleValue()).isEqualTo(97);
    assertThat(service.members("/do", "/all/cpu")).containsExactly("open 97.0", "close 10.0");
    assertThat(await(2).path("id")).isEqualTo(await(1).path("id"));
  }

  @Test
  void aRulesOwnNamesHideTheFixedOnesExceptAmongAllAlerts() throws Exception {
    tufa.run(
        "CREATE STREAM logs (time TIMESTAMP, name INT, message VARCHAR)",
        "CREATE ALERT loud ON logs PARTITION BY name WHEN message = 'oh' WITH (message = '{{name}} says {{message}}')");
    String body = ", body = '[{{name}}, {{message}}]'";
    sink("ALL ALERTS", "json", body);
    tufa.run(
        "CREATE SINK own FROM loud WITH (" + service.options() + body + ")",
        "INSERT INTO logs VALUES ('2025-01-01 00:00:00', 7, 'oh')");
    await(2);
    assertThat(service.bodies())
        .containsExactlyInAnyOrder("[7, \"oh\"]", "[\"loud\", \"7 says oh\"]");
  }

  @Test
  void aFormIsEncodedAsOne() throws Exception {
    sink(
        "ALL ALERTS",
        "json",
        ", body = 'to=ops&text={{key}}', 'header.Content-Type' = 'application/x-www-form-urlencoded'");
    tufa.report(97, "a&to=all");
    eventually(() -> assertThat(service.taken).hasSize(1));
    assertThat(List.of(service.bodies().get(0).split("&", -1)))
        .map(field -> URLDecoder.decode(field, StandardCharsets.UTF_8))
        .containsExactly("to=ops", "text=host=a&to=all");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      cpu_high   | json      | , body = '{"a": "{{hots}}"}'         | {{hots}} is none
      ALL ALERTS | json      | , body = '{"a": "{{host}}"}'         | {{host}} is none
      cpu_high   | json      | , body = '{"a": {{host}}'            | must be JSON once it is filled in
      cpu_high   | json      | , body = 'a', 'header.Content-Type' = 'image/png' | JSON, XML, a form or plain text
      cpu_high   | slack     | , body = '{}'                        | no option body
      cpu_high   | slack     | , routing_key = 'q123'               | no option routing_key
      cpu_high   | json      | , group_for = 5 SECONDS              | no option group_for
      metrics    | slack     | , repeat_every = 1 HOUR              | needs a sink FROM an alert
      ALL ALERTS WHERE state = 'RAISED' | slack | ``                | plain condition on: name, key, severity
      ALL ALERTS WHERE severity         | slack | ``                | plain condition on: name, key, severity
      """)
  void whatWouldNotWorkIsRefused(String from, String format, String more, String error)
      throws SQLException {
    assertThatThrownBy(() -> sink(from, format, more)).hasMessageContaining(error);
    assertThat(tufa.lines("SELECT name FROM sys.connectors")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "slack, 1, 200: ok",
    "teams, 1, 202",
    "pagerduty, 2, Event processed",
    "json, 1, 200: ok"
  })
  void aTestSendsASampleAndReturnsTheAnswer(String format, int posts, String answer)
      throws Exception {
    sink("cpu_high", format, "");
    assertThat(tufa.text("ALTER SINK pager TEST")).startsWith("delivered, ").contains(answer);
    assertThat(service.taken).hasSize(posts);
    assertThat(service.bodies().get(0)).contains("This is a test of the sink pager");

    service.mood = post -> new Service.Reply(404, "no_service at /hook/s3cret");
    assertThat(tufa.text("ALTER SINK pager TEST"))
        .startsWith("refused, ")
        .endsWith("answered 404: no_service at <url>");
    assertThat(tufa.status()).isEqualTo("running, 0, null");
  }
}
