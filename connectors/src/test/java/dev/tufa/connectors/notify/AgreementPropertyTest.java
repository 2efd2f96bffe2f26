package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.notify.Service.Reply;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever is done to alerts, sinks and targets, a pager ends with what is open in Tufa. */
class AgreementPropertyTest {
  private static final int STEPS = 60;
  private static final String SINK =
      "CREATE OR REPLACE SINK %s FROM %s WITH (%s, format = 'pagerduty', routing_key = '%s')";

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("tufa.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aPagerHoldsWhatIsOpen(long seed, @TempDir Path folder) throws Exception {
    Random random = new Random(seed);
    List<String> steps = new ArrayList<>();
    try (Service all = new Service(Contracts::pagerDuty);
        Service one = new Service(Contracts::pagerDuty);
        Hosts tufa = new Hosts(folder, null)) {
      String sinkOfAll =
          SINK.formatted(
              "a",
              "ALL ALERTS WHERE severity = 'critical' AND name <> 'tufa_trouble'",
              all.options(),
              Contracts.ROUTING_KEY);
      String sinkOfOne = SINK.formatted("b", "kept", one.options(), Contracts.ROUTING_KEY);
      tufa.run(alert("kept", random));
      tufa.report(97, "h0", "h1");
      tufa.run(sinkOfAll, sinkOfOne);
      for (int step = 0; step < STEPS; step++) {
        String host = "h" + random.nextInt(4);
        int choice = random.nextInt(24);
        String sql =
            switch (choice) {
              case 0, 1 -> alert("kept", random);
              case 2, 3 -> alert("passing", random);
              case 4 -> "DROP ALERT IF EXISTS passing";
              case 5, 6 -> "ALTER ALERT kept SHELVE WHERE host = '" + host + "' FOR 1 HOUR";
              case 7 -> "ALTER ALERT kept UNSHELVE";
              case 8 -> "ALTER ALERT kept FORGET WHERE host = '" + host + "'";
              case 9 -> random.nextBoolean() ? sinkOfAll : sinkOfOne;
              default -> null;
            };
        if (sql != null) {
          steps.add(sql);
          tufa.run(sql);
        } else if (choice == 10) {
          steps.add("restart");
          tufa.close();
          tufa.open();
        } else if (choice == 11) {
          Reply outage =
              random.nextBoolean() ? null : new Reply(random.nextBoolean() ? 503 : 403, "");
          steps.add("answer " + outage);
          all.mood = post -> outage;
          one.mood = post -> outage;
        } else {
          int cpu = 20 + 35 * random.nextInt(3);
          steps.add(host + " " + cpu);
          tufa.report(cpu, host);
        }
      }
      all.mood = post -> null;
      one.mood = post -> null;
      tufa.run("ALTER ALERT kept UNSHELVE");
      String open = "SELECT name, key, severity FROM sys.open_alerts WHERE ";
      eventually(
          () -> {
            assertThat(tufa.lines("SELECT lag_rows FROM sys.connectors")).containsOnly("0");
            assertThat(Contracts.openInPagerDuty(all))
                .as("%s", steps)
                .containsExactlyInAnyOrderElementsOf(tufa.lines(open + "severity = 'critical'"));
            assertThat(Contracts.openInPagerDuty(one))
                .as("%s", steps)
                .containsExactlyInAnyOrderElementsOf(tufa.lines(open + "name = 'kept'"));
          });
      tufa.run("DROP ALERT kept CASCADE", "DROP ALERT IF EXISTS passing", "DROP SINK a");
      assertThat(Contracts.openInPagerDuty(all)).isEmpty();
      assertThat(Contracts.openInPagerDuty(one)).isEmpty();
    }
  }

  private static String alert(String name, Random random) {
    return "CREATE OR REPLACE ALERT %s ON metrics PARTITION BY host WHEN cpu > %d WITH (severity = '%s')"
        .formatted(
            name, random.nextBoolean() ? 50 : 80, random.nextInt(3) == 0 ? "warning" : "critical");
  }
}
