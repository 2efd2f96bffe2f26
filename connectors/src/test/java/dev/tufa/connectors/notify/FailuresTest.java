package dev.tufa.connectors.notify;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.connectors.notify.Service.Reply;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Definition;
import dev.tufa.storage.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A delivery that fails shows, and loses nothing that could still be delivered. */
class FailuresTest {
  @TempDir Path folder;
  private Hosts tufa;
  private Service service;

  @BeforeEach
  void open() throws IOException, SQLException {
    service = Service.takingAnything();
    tufa = new Hosts(folder, null);
    tufa.run(Hosts.ALERT);
  }

  @AfterEach
  void close() throws SQLException {
    tufa.close();
    service.close();
  }

  private void sink(Service target, String more) throws SQLException {
    tufa.run("CREATE OR REPLACE SINK pager FROM cpu_high WITH (" + target.options() + more + ")");
  }

  @Test
  void aBadRowIsListedOnceAnotherIsTaken() throws Exception {
    sink(service, "");
    service.mood = post -> post.body().contains("bad") ? new Reply(422, "no such host") : null;
    tufa.report(97, "bad1", "bad2");
    eventually(
        () -> assertThat(tufa.status()).startsWith("failing, 2, ").endsWith("422: no such host"));
    assertThat(tufa.lines("SELECT * FROM sys.rejected_rows")).isEmpty();

    tufa.report(97, "a", "bad3", "b");
    eventually(
        () -> assertThat(tufa.status()).startsWith("running, 0, ").endsWith("422: no such host"));
    assertThat(service.members("/host")).containsExactly("a", "b");
    assertThat(tufa.lines("SELECT content, cause FROM sys.rejected_rows"))
        .hasSize(3)
        .allMatch(line -> line.matches(".*bad.*no such host"));
  }

  @Test
  void aBadNoticeDoesNotTakeItsGroupWithIt() throws Exception {
    sink(service, ", format = 'slack'");
    service.mood = post -> post.body().contains("h0007") ? new Reply(400, "invalid_blocks") : null;
    String[] fleet = Hosts.fleet("h", 100);
    tufa.report(97, fleet);
    eventually(
        () -> assertThat(tufa.status()).startsWith("running, 0, ").endsWith("invalid_blocks"));
    fleet[7] = fleet[8];
    assertThat(String.join("", service.bodies())).contains(fleet);
    assertThat(service.taken).hasSizeLessThan(10);
    assertThat(tufa.lines("SELECT content FROM sys.rejected_rows"))
        .singleElement()
        .asString()
        .contains("h0007");
  }

  @Test
  void rowsThatAreAllRefusedAreKeptUntilTheSinkIsMended() throws Exception {
    try (Service slack = new Service(Contracts::slack)) {
      sink(slack, "");
      tufa.report(97, "a", "b");
      tufa.report(10, "a");
      eventually(
          () -> assertThat(tufa.status()).startsWith("failing, 3, ").endsWith("400: no_text"));
      tufa.close();
      tufa.open();
      eventually(() -> assertThat(tufa.status()).startsWith("failing, 3, "));

      sink(slack, ", format = 'slack'");
      eventually(() -> assertThat(tufa.status()).isEqualTo("running, 0, null"));
      assertThat(slack.members("/text"))
          .singleElement()
          .asString()
          .startsWith("2 raised, 1 cleared: cpu_high\n");
      assertThat(tufa.lines("SELECT * FROM sys.rejected_rows")).isEmpty();
    }
  }

  @Test
  void anotherAddressGetsWhatTheOldOneRefused() throws Exception {
    try (Service gone = new Service(post -> new Reply(410, "channel_is_archived"))) {
      sink(gone, "");
      tufa.report(97, "a");
      tufa.report(10, "a");
      eventually(
          () ->
              assertThat(tufa.status()).startsWith("failing, 2, ").endsWith("channel_is_archived"));
      sink(service, "");
      eventually(() -> assertThat(service.members("/state")).containsExactly("RAISED", "CLEARED"));
    }
  }

  @Test
  void aTargetThatRecoversBetweenTwoRowsEndsWithThemInOrder() throws Exception {
    sink(service, "");
    service.mood =
        post ->
            service.taken.isEmpty() && post.body().contains("RAISED") ? new Reply(400, "") : null;
    tufa.report(97, "a");
    tufa.report(10, "a");
    eventually(
        () ->
            assertThat(service.members("/state")).containsExactly("CLEARED", "RAISED", "CLEARED"));
    assertThat(service.taken.get(2).key()).isEqualTo(service.taken.get(0).key());
    assertThat(tufa.lines("SELECT * FROM sys.rejected_rows")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retryAfterIsWaitedFor(boolean asDate) throws Exception {
    DateTimeFormatter http =
        DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.ENGLISH);
    sink(service, "");
    service.mood =
        post -> {
          String when =
              asDate ? http.format(ZonedDateTime.now(ZoneOffset.UTC).plusSeconds(2)) : "1";
          return service.refused.isEmpty()
              ? new Reply(429, "slow down", Map.of("Retry-After", when))
              : null;
        };
    tufa.report(97, "a");
    eventually(() -> assertThat(service.taken).hasSize(1));
    assertThat(Duration.ofNanos(service.taken.get(0).nanos() - service.refused.get(0).nanos()))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @Test
  void anAnswerThatQuotesASecretDoesNotShowIt() throws Exception {
    sink(service, ", 'header.Authorization' = 'Bearer t0ken', body = '{\"app\": \"k3y\"}'");
    service.mood = post -> new Reply(401, "t0ken has expired for /hook/s3cret");
    tufa.report(97, "a");
    eventually(() -> assertThat(tufa.status()).endsWith("401: <hidden> has expired for <url>"));
    assertThat(tufa.text("EXPLAIN SINK pager")).doesNotContain("t0ken", "s3cret", "k3y");
  }

  @Test
  void aConflictMeansThatTheRowHasComeBefore() throws Exception {
    sink(service, "");
    service.mood = post -> post.body().contains("seen") ? new Reply(409, "") : null;
    tufa.report(97, "seen", "new");
    eventually(() -> assertThat(service.members("/host")).containsExactly("new"));
    eventually(() -> assertThat(tufa.status()).isEqualTo("running, 0, null"));
  }

  @Test
  void aSinkWhoseRuleDoesNotOpenIsListedWithThatCause() throws Exception {
    sink(service, "");
    Store store = tufa.engine().catalog().store();
    CatalogEntry alert = tufa.engine().catalog().scope().find("cpu_high").orElseThrow().entry();
    // As when the jar with its function is gone.
    String ddl = Hosts.ALERT.replace("cpu >", "gone(cpu) >");
    store.update(alert, new Definition("ALERT", "cpu_high", ddl, alert.definition().properties()));
    tufa.close();
    tufa.open();
    assertThat(tufa.text("SELECT name, kind, status, last_error FROM sys.connectors"))
        .startsWith("pager, sink, failed, The alert cpu_high could not be opened")
        .containsIgnoringCase("gone");
  }

  @Test
  void aSinkThatStoresRowsTakesNoSample() throws Exception {
    Path file = folder.resolve("out.jsonl");
    tufa.run("CREATE SINK saved FROM cpu_high WITH (type = 'file', path = '" + file + "')");
    assertThat(tufa.text("ALTER SINK saved TEST")).startsWith("not sent, A sample would stay");
    assertThat(file).isEmptyFile();
  }
}
