package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.notify.Service.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AllAlertsTest {
  private static final String CRITICAL = " WITH (severity = 'critical')";

  @TempDir Path folder;
  private Hosts tufa;
  private Service hook;

  @BeforeEach
  void open() throws IOException, SQLException {
    hook = Service.takingAnything();
    tufa = new Hosts(folder.resolve("data"), null);
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    hook.close();
  }

  private void sink(String where) throws SQLException {
    tufa.run(
        "CREATE OR REPLACE SINK pager FROM ALL ALERTS %s WITH (%s)"
            .formatted(where, hook.options()));
  }

  /** These, and no others, come next. */
  private void expect(String... rows) throws InterruptedException {
    eventually(() -> assertThat(hook.taken).hasSizeGreaterThanOrEqualTo(rows.length));
    assertThat(hook.members("/name", "/key", "/state", "/severity")).containsExactly(rows);
    hook.taken.clear();
  }

  @Test
  void anAlertComesInWithWhatIsOpenAndNotWithItsBacktest() throws Exception {
    tufa.run(Hosts.ALERT);
    tufa.report(97, "over", "open");
    tufa.report(10, "over");
    sink("");
    expect("cpu_high host=open RAISED warning");

    tufa.run("CREATE ALERT busy ON metrics PARTITION BY host WHEN cpu > 50");
    tufa.report(60, "brief");
    tufa.report(10, "brief");
    expect(
        "busy host=open RAISED warning",
        "busy host=brief RAISED warning",
        "busy host=brief CLEARED warning");

    tufa.close();
    tufa.open();
    tufa.report(60, "open");
    expect("cpu_high host=open CLEARED warning");
    assertThat(tufa.text("SELECT stream_name, status FROM sys.connectors"))
        .isEqualTo("ALL ALERTS, running");
  }

  @Test
  void theConditionFollowsAnIncidentsSeverity() throws Exception {
    sink("WHERE severity = 'critical' AND name LIKE 'cpu%'");
    tufa.run(Hosts.ALERT, "CREATE ALERT other ON metrics WHEN cpu > 90" + CRITICAL);
    tufa.report(97, "a", "b");
    tufa.report(10, "b");
    tufa.run(Hosts.ALERT + CRITICAL);
    expect("cpu_high host=a RAISED critical");
    tufa.run(Hosts.ALERT);
    expect("cpu_high host=a CLEARED critical");
    sink("WHERE key = 'host=a'");
    expect("cpu_high host=a RAISED warning");
  }

  @Test
  void shelvesHold() throws Exception {
    tufa.run(Hosts.ALERT);
    tufa.report(97, "db0");
    tufa.run("ALTER ALERT cpu_high SHELVE WHERE host LIKE 'db%' FOR 1 HOUR");
    sink("");
    tufa.report(97, "db1", "db2", "web");
    tufa.report(10, "db2");
    expect("cpu_high host=web RAISED warning");
    tufa.run("ALTER ALERT cpu_high UNSHELVE");
    expect("cpu_high host=db1 RAISED warning", "cpu_high host=db0 RAISED warning");
  }

  @Test
  void anAlertThatGoesTakesItsIncidentsAlongThoughTheTargetIsDown() throws Exception {
    sink("WHERE name = 'cpu_high'");
    hook.mood = post -> new Reply(503, "");
    tufa.run(Hosts.ALERT);
    tufa.report(97, "a");
    tufa.run("CREATE OR REPLACE ALERT cpu_high ON metrics WHEN cpu > 90", "DROP ALERT cpu_high");
    tufa.close();
    hook.mood = post -> null;
    tufa.open();
    eventually(
        () ->
            assertThat(hook.members("/details")).hasSize(4).last().asString().contains("dropped"));
    expect(
        "cpu_high host=a RAISED warning",
        "cpu_high host=a CLEARED warning",
        "cpu_high  RAISED warning",
        "cpu_high  CLEARED warning");
  }

  @Test
  void tufasOwnTroubleIsAnIncident() throws Exception {
    sink("WHERE severity = 'critical'");
    tufa.run(Hosts.ALERT + " WITH (max_keys = 1)");
    tufa.report(10, "a", "b");
    eventually(
        () ->
            assertThat(hook.members("/message"))
                .singleElement()
                .asString()
                .startsWith("Tufa's alert 'cpu_high' is stopped. ")
                .contains("max_keys"));
    expect("tufa_trouble kind=alert, name=cpu_high RAISED critical");
    tufa.run("ALTER ALERT cpu_high SET (max_keys = 10)");
    eventually(
        () -> {
          tufa.aheadMillis.addAndGet(1000);
          assertThat(hook.members("/message"))
              .containsExactly("Tufa's alert 'cpu_high' is no longer stopped.");
        });
  }

  @Test
  void aFileGetsEveryRowOnceAndADroppedSinkLeavesNothing() throws Exception {
    Path file = folder.resolve("incidents.csv");
    tufa.run(Hosts.ALERT);
    tufa.report(97, "a");
    tufa.report(10, "a");
    tufa.run("CREATE SINK saved FROM ALL ALERTS WITH (type = 'file', path = '" + file + "')");
    tufa.close();
    tufa.open();
    tufa.report(97, "b");
    tufa.run("DROP ALERT cpu_high", "DROP SINK saved");
    List<String> lines = Files.readAllLines(file);
    assertThat(lines.get(0))
        .isEqualTo("time,name,key,state,since,severity,details,message,stream_name,key_values");
    assertThat(lines.subList(1, lines.size()))
        .map(line -> line.replaceAll(".*?,cpu_high,(.*?),(\\w+),.*", "$1 $2"))
        .containsExactly("host=a RAISED", "host=a CLEARED", "host=b RAISED", "host=b CLEARED");
    assertThat(tufa.engine().catalog().store().entries())
        .noneMatch(entry -> entry.definition().kind().equals("JOURNAL"));
  }
}
