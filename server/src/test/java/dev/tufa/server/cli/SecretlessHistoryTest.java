package dev.tufa.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretlessHistoryTest {
  private static String kept(String line) {
    SecretlessHistory history = new SecretlessHistory();
    history.add(line);
    return history.get(0);
  }

  @Test
  void onlyHarmlessOptionsAreKept() {
    assertThat(
            kept(
                "CREATE SINK p FROM ALL ALERTS WHERE (severity = 'critical') WITH (type = 'email',"
                    + " port = 587, password = 'it''s', 'header.X' = '${TOKEN}');"))
        .isEqualTo(
            "CREATE SINK p FROM ALL ALERTS WHERE (severity = 'critical') WITH (type = 'email',"
                + " port = 587, password = <hidden>, 'header.X' = '${TOKEN}');");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE SINK s FROM a WITH (type = 'webhook', url = 'https://hooks.example/s3cr3t');",
        "create or replace sink s from a with (format='pagerduty',routing_key='s3cr3t');",
        "CREATE SOURCE IF NOT EXISTS s INTO a\nWITH (\n  password =\n 'a, b) s3cr3t'\n);",
        "CREATE SINK \"a b\" FROM a WITH ('kafka.sasl.jaas.config' = 'x password=\"s3cr3t\";');",
        "CREATE SINK s FROM a WITH ('header.Authorization' = 'Bearer s3cr3t ${X}');",
        "CREATE SINK s FROM a WITH (body = '{\"token\": \"s3cr3t\"}');",
        "CREATE SINK s FROM a WITH (pasword = s3cr3t);",
        "CREATE SINK s FROM a WITH (password = \"s3cr3t\");",
        "CREATE SINK s FROM a WITH (password = 'part' 's3cr3t');",
        "CREATE SINK s FROM a WITH (password 's3cr3t');",
        "CREATE SINK s FROM a WITH (user = 'u' password = 's3cr3t');",
        "CREATE SINK s FROM a WITH (user = 'u, password = 's3cr3t');",
        "CREATE SINK s FROM a WITH (host = 'smtp://u:s3cr3t@host');",
        "CREATE SINK s FROM a WITH (password = 's3cr3t",
        "CREATE SINK s FROM a (password = 's3cr3t');",
        "CREATE SINK s FROM a WITH (type = 'jdbc' -- , password = 's3cr3t'\n);",
        "CRAETE SNIK s FROM a WITH (type = 'webhook', url = 's3cr3t');",
        "-- CREATE SINK s FROM a WITH (password = 's3cr3t');",
        "VALUES 1; /* c */ CREATE /* c */ SINK s FROM a WITH (token = 's3cr3t'); VALUES 2;",
        "!connect jdbc:tufa:https://host admin s3cr3t"
      })
  void noSecretIsKeptHoweverItIsWritten(String line) {
    assertThat(kept(line)).doesNotContain("s3cr3t").contains("<hidden>");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT source, sink FROM flows WHERE (type = 'a' AND url = 'b');",
        "WITH x AS (SELECT source FROM t WHERE type = 'a') SELECT * FROM x;",
        "CREATE STREAM s (source VARCHAR, type VARCHAR) WITH (retention = '7 DAYS');",
        "CREATE ALERT a ON s WHEN type = 'x' WITH (message = 'The type = {{type}}');",
        "ALTER SINK s RESUME;"
      })
  void otherStatementsAreKeptWhole(String line) {
    assertThat(kept(line)).isEqualTo(line);
  }
}
