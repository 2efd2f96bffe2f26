package dev.tufa.adapter.alert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Role;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An incident's message and its acknowledgement, as {@code sys.open_alerts} shows them. */
class MessagesTest {
  private static final String STREAM =
      "CREATE STREAM m (time TIMESTAMP, host VARCHAR, cpu DOUBLE, note VARCHAR);";
  private static ClockedEngine shared;

  @BeforeAll
  static void open() {
    shared = new ClockedEngine(null);
    shared.run(
        STREAM
            + """
            INSERT INTO m VALUES ('2025-01-01 00:00:00', 'db1', 97, '{{cpu}}'),
              ('2025-01-01 00:00:10', 'db1', 92, '{{cpu}}'), ('2025-01-01 00:00:20', 'db1', 92, '{{cpu}}'),
              ('2025-01-01 00:03:00', 'db1', 99.5, NULL)""");
  }

  @AfterAll
  static void close() {
    shared.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      WHEN cpu > 90 FOR 3 MINUTES | a is raised for host db1: cpu is 99.5 (rule: cpu > 90 for 3 minutes).
      WHEN cpu > 90 WITH (message = '{{host}} is at {{cpu}} percent') | db1 is at 97 percent
      WHEN cpu > 90 WITH (message = '{{ HOST }} {{{cpu}}} {{name}} {{severity}} {{since}}') | db1 97 a warning 2025-01-01T00:00:00Z
      WHEN cpu > 90 WITH (message = '{{#raised}}up {{cpu}}{{/raised}}{{^raised}}down{{/raised}}') | up 97
      WHEN note <> '' WITH (message = 'It says {{note}}') | It says {{cpu}}
      WHEN note IS NULL WITH (message = '{{note}}{{^note}}!{{/note}}') | NULL!
      WINDOW 1 MINUTE WHEN avg(cpu * 1.0) > 90 WITH (message = '{{avg(cpu * 1.0)}}') | 93.6667
      """)
  void theMessageHasTheRowsValues(String rule, String message) {
    assertThat(
            shared.run(
                "DROP ALERT IF EXISTS a; CREATE ALERT a ON m PARTITION BY host %s; SELECT message FROM sys.open_alerts"
                    .formatted(rule)))
        .containsExactly(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      message = '{{hots}}'                | {{hots}} is none. The names are: host, cpu,
      message = '{{note}}'                | {{note}} is none
      message = '{{#cpu}}{{x}}{{/cpu}}'   | {{x}} is none
      message = '{{host.class}}'          | {{host.class}} is none
      message = '{{>other}}'              | {{>other}} is none
      message = '{{#cpu}}'                | Mustache template
      message = '{{host'                  | Mustache template
      message = '{{}}'                    | template
      message = '{{=a=}}'                 | template
      message = ''                        | 1 to 10000 characters
      repeat_every = 10                   | a duration of a second or more
      repeat_every = 1 MONTH              | a duration of a second or more
      """)
  void aBadOptionIsRefused(String option, String error) {
    assertThatThrownBy(
            () ->
                shared.run(
                    "CREATE ALERT b ON m PARTITION BY host WHEN cpu > 90 WITH (%s)"
                        .formatted(option)))
        .hasMessageContaining(error);
  }

  @Test
  void anAcknowledgementLastsAsLongAsItsIncident(@TempDir Path folder) {
    String alert = "CREATE OR REPLACE ALERT a ON m PARTITION BY host WHEN cpu > 90";
    String open = "SELECT key, severity, acknowledged_by, acknowledged_at FROM sys.open_alerts";
    try (ClockedEngine tufa = new ClockedEngine(folder)) {
      tufa.run(STREAM + alert);
      tufa.run(
          "INSERT INTO m VALUES ('2025-01-01 00:00:00', 'x', 97, ''), ('2025-01-01 00:00:00', 'y', 97, '')");
      tufa.engine()
          .session(new Access("night_shift", Role.WRITE, FileAccess.NONE))
          .execute("ALTER ALERT a ACKNOWLEDGE WHERE host = 'x'");
      assertThat(tufa.run(open))
          .containsExactly(
              "host=x|warning|night_shift|2030-01-01 00:00:00.000", "host=y|warning|NULL|NULL");

      tufa.clock.addAndGet(60_000);
      tufa.run("ALTER ALERT a ACKNOWLEDGE;" + alert + " WITH (severity = 'critical')");
      tufa.crash();
      assertThat(tufa.run(open))
          .containsExactly(
              "host=x|critical|night_shift|2030-01-01 00:00:00.000",
              "host=y|critical|anonymous|2030-01-01 00:01:00.000");
      assertThat(tufa.run("ALTER ALERT a ACKNOWLEDGE"))
          .isEqualTo(List.of("No open incident was left to acknowledge."));

      tufa.run(
          "INSERT INTO m VALUES ('2025-01-01 00:00:01', 'x', 1, ''), ('2025-01-01 00:00:02', 'x', 97, '')");
      assertThat(tufa.run(open)).first().isEqualTo("host=x|critical|NULL|NULL");
    }
  }
}
