package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** People get few messages of many incidents, and more than one of an incident that lasts. */
class StormsTest {
  private static final long HOUR_MILLIS = TimeUnit.HOURS.toMillis(1);

  @ParameterizedTest
  @CsvSource({
    "slack, h, 500, 1",
    "teams, h, 500, 1",
    "slack, h, 5000, 5",
    "slack, <罐&罐>{{, 500, 4",
    "teams, <罐\"罐>{{, 500, 4"
  })
  void theFirstGoesAtOnceAndThoseThatFollowTogether(
      String format, String prefix, int size, int messages) throws Exception {
    try (Service chat = new Service(format.equals("slack") ? Contracts::slack : Contracts::teams);
        Hosts tufa = new Hosts(null, "http://127.0.0.1:8765")) {
      tufa.run(
          Hosts.ALERT + " WITH (message = '{{host}} " + "long ".repeat(200) + "')",
          "CREATE SINK chat FROM cpu_high WITH (%s, format = '%s', group_for = 1 HOUR)"
              .formatted(chat.options(), format));
      tufa.report(97, "first");
      eventually(() -> assertThat(chat.taken).hasSize(1));
      String[] fleet = Hosts.fleet(prefix, size);
      for (int from = 0; from < size; from += 100) {
        tufa.report(97, Arrays.copyOfRange(fleet, from, from + 100));
      }
      assertThat(tufa.text("SELECT count(*) FROM sys.open_alerts"))
          .isEqualTo(Integer.toString(size + 1));
      assertThat(chat.taken).hasSize(1);

      // A sink that ends does not sit out its wait.
      tufa.run("DROP SINK chat");
      assertThat(chat.refused).isEmpty();
      assertThat(chat.taken).hasSizeBetween(2, 1 + messages);
      assertThat(String.join("", chat.bodies())).contains(Hosts.fleet("", size));
    }
  }

  @Test
  void aKeyThatFlapsInAGroupIsShownAsItEnds() throws Exception {
    try (Service slack = new Service(Contracts::slack);
        Hosts tufa = new Hosts()) {
      tufa.run(
          Hosts.ALERT,
          "CREATE SINK chat FROM cpu_high WITH (%s, format = 'slack', group_for = 1 HOUR)"
              .formatted(slack.options()));
      tufa.report(97, "a");
      eventually(() -> assertThat(slack.taken).hasSize(1));
      for (int i = 0; i < 6; i++) {
        tufa.report(10, "a");
        tufa.report(97, "a");
      }
      tufa.run("DROP SINK chat");
      assertThat(slack.members("/text").get(1).lines())
          .satisfiesExactly(
              title -> assertThat(title).isEqualTo("6 raised, 6 cleared: cpu_high"),
              line ->
                  assertThat(line)
                      .startsWith("[RAISED, warning] cpu_high is raised for host a")
                      .endsWith("(last of 12)"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cpu_high   | ''                             | , repeat_every = 1 HOUR",
        "cpu_high   | WITH (repeat_every = 1 HOUR)   | ''",
        "ALL ALERTS | ''                             | , repeat_every = 1 HOUR",
        "ALL ALERTS | WITH (repeat_every = 1 HOUR)   | , repeat_every = 9 DAYS"
      })
  void anOpenIncidentIsRecalledUntilItIsAcknowledged(
      String from, String ofAlert, String ofSink, @TempDir Path folder) throws Exception {
    try (Service hook = Service.takingAnything();
        Hosts tufa = new Hosts(folder, null)) {
      tufa.run(
          Hosts.ALERT + " " + ofAlert,
          "CREATE SINK chat FROM %s WITH (%s, body = '{\"say\": \"{{state}} {{key}}\"}'%s)"
              .formatted(from, hook.options(), ofSink));
      tufa.report(97, "acknowledged", "cleared", "shelved", "z");
      tufa.report(10, "cleared");
      eventually(() -> assertThat(hook.taken).hasSize(5));
      eventually(() -> assertThat(tufa.status()).isEqualTo("running, 0, null"));
      tufa.run("ALTER ALERT cpu_high SHELVE WHERE host = 'shelved' FOR 1 DAY");

      tufa.aheadMillis.addAndGet(HOUR_MILLIS + 60_000);
      eventually(
          () ->
              assertThat(hook.members("/say").subList(5, 7))
                  .containsExactly("REMINDER host=acknowledged", "REMINDER host=z"));

      tufa.run("ALTER ALERT cpu_high ACKNOWLEDGE WHERE host = 'acknowledged'");
      tufa.close();
      tufa.open();
      // Time passes until the reminder comes. One for another key would come before it.
      eventually(
          () -> {
            tufa.aheadMillis.addAndGet(hook.taken.size() == 7 ? HOUR_MILLIS : 0);
            assertThat(hook.taken).hasSizeGreaterThan(7);
          });
      assertThat(hook.members("/say").subList(7, 8)).containsExactly("REMINDER host=z");
      assertThat(hook.taken).extracting(Service.Post::key).doesNotHaveDuplicates();
    }
  }
}
