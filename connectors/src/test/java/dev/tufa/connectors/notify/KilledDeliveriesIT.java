package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tufa.testing.servers.TufaProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.subethamail.smtp.RejectException;

/** Kills Tufa while each of its targets has a message in hand, which none of them then takes. */
class KilledDeliveriesIT {
  private static final int HOSTS = 150;
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  /** A message that has this is left without an answer. */
  private volatile String fatal;

  private volatile CountDownLatch killed;
  private final Set<Object> holding = ConcurrentHashMap.newKeySet();

  private boolean holds(Object target, String message) {
    String word = fatal;
    if (word != null && message.contains(word)) {
      holding.add(target);
      return true;
    }
    return false;
  }

  @Test
  void noIncidentIsLost(@TempDir Path folder) throws Exception {
    try (Service slack = new Service(Contracts::slack);
        Service teams = new Service(Contracts::teams);
        Service pagerDuty = new Service(Contracts::pagerDuty);
        Service other = Service.takingAnything();
        Mailbox mailbox = new Mailbox(server -> server)) {
      for (Service service : List.of(slack, teams, pagerDuty, other)) {
        service.mood = post -> holds(service, post.body()) ? Service.SILENCE : null;
      }
      mailbox.guard =
          mail -> {
            CountDownLatch end = killed;
            if (holds(mailbox, mail.text())) {
              Uninterruptibles.awaitUninterruptibly(end);
              throw new RejectException(451, "Too late");
            }
          };
      // The name of a container often has an underscore. Only this file is asked for addresses.
      Path names = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost my_service\n");
      Map<String, String> environment =
          Map.of("JAVA_TOOL_OPTIONS", "-Djdk.net.hosts.file=" + names);
      String sink = "CREATE SINK %s FROM %s WITH (%s, %s)";
      String all = "ALL ALERTS WHERE name = 'cpu_high'";

      List<String> raised = new ArrayList<>();
      // The first kill falls on the first message, the second after a saved position.
      for (String victim : List.of("x0000", "y0120")) {
        List<String> fleet = List.of(Hosts.fleet(victim.substring(0, 1), HOSTS));
        holding.clear();
        killed = new CountDownLatch(1);
        fatal = victim;
        try (TufaProcess tufa = new TufaProcess(folder.resolve("data"), environment)) {
          if (raised.isEmpty()) {
            tufa.run(
                Hosts.STREAM,
                Hosts.ALERT,
                sink.formatted("slack", all, slack.options(), "format = 'slack', group_for = 0"),
                sink.formatted(
                    "teams", "cpu_high", teams.options(), "format = 'teams', group_for = 0"),
                sink.formatted(
                    "pager",
                    all,
                    pagerDuty.options(),
                    "format = 'pagerduty', routing_key = '" + Contracts.ROUTING_KEY + "'"),
                sink.formatted(
                    "other",
                    "cpu_high",
                    other.options().replace("127.0.0.1", "my_service"),
                    "body = '[\"{{message}}\"]'"),
                sink.formatted(
                    "mail",
                    "cpu_high",
                    mailbox.options(),
                    "to = 'ops@example.invalid', tls = false, group_for = 0"));
          }
          tufa.run(Hosts.insert(START, 97, fleet));
          raised.addAll(fleet);
          eventually(() -> assertThat(holding).hasSize(5));
        } finally {
          fatal = null;
          killed.countDown();
        }
      }

      try (TufaProcess tufa = new TufaProcess(folder.resolve("data"), environment)) {
        for (Service service : List.of(slack, teams, pagerDuty, other)) {
          eventually(() -> assertThat(String.join("", service.bodies())).contains(raised));
        }
        eventually(
            () ->
                assertThat(mailbox.taken.stream().map(Mailbox.Mail::text).collect(joining()))
                    .contains(raised));

        tufa.run(Hosts.insert(START.plusSeconds(1), 10, raised.subList(1, raised.size())));
        eventually(
            () ->
                assertThat(Contracts.openInPagerDuty(pagerDuty))
                    .containsExactly("cpu_high, host=x0000, warning"));
      }
      assertThat(pagerDuty.taken).hasSizeLessThanOrEqualTo(4 * HOSTS + 2 * 100);
    }
  }
}
