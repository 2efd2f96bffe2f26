package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.notify.Service.Reply;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tufa's own trouble reaches whoever is on call, once, across a restart. */
class TroubleDeliveryTest {
  private static final String RULE = "tufa_trouble kind=alert, name=cpu_high %s critical";
  private static final String SINK = "tufa_trouble kind=sink, name=archive %s critical";

  @Test
  void aStoppedRuleAndAFailingSinkAreRaisedAndCleared(@TempDir Path folder) throws Exception {
    try (Service pager = Service.takingAnything();
        Service archive = Service.takingAnything();
        Hosts tufa = new Hosts(folder, null)) {
      archive.mood = post -> new Reply(503, "closed for repairs");
      tufa.run(
          "CREATE SINK pager FROM ALL ALERTS WITH (%s)".formatted(pager.options()),
          "CREATE SINK archive FROM metrics WITH (%s)".formatted(archive.options()),
          Hosts.ALERT + " WITH (max_keys = 1)");
      tufa.report(10, "a", "b");
      List<String> raises = List.of(RULE.formatted("RAISED"), SINK.formatted("RAISED"));
      awaitDelivery(tufa, pager, raises);
      assertThat(String.join(" ", pager.members("/message")))
          .contains("Tufa's alert 'cpu_high' is stopped. It has more than 1 keys.", "503")
          .doesNotContain("s3cret");

      tufa.close();
      pager.taken.clear();
      tufa.open();
      eventually(() -> assertThat(tufa.lines("SELECT name FROM sys.troubles")).contains("archive"));
      archive.mood = post -> null;
      tufa.run("ALTER ALERT cpu_high SET (max_keys = 2)");
      awaitDelivery(tufa, pager, List.of(RULE.formatted("CLEARED"), SINK.formatted("CLEARED")));
    }
  }

  private static void awaitDelivery(Hosts tufa, Service pager, List<String> rows)
      throws InterruptedException {
    eventually(
        () -> {
          tufa.aheadMillis.addAndGet(2000);
          tufa.engine().catalog().store().maintain();
          assertThat(pager.members("/name", "/key", "/state", "/severity"))
              .filteredOn(row -> !row.contains("kind=disk"))
              .containsExactlyInAnyOrderElementsOf(rows);
        });
  }
}
