package dev.tufa.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplyCommandTest {
  private static final String PLANT =
      """
      -- The alert comes before what it reads.
      CREATE ALERT hot ON warm PARTITION BY device WHEN temp > 65;
      CREATE VIEW warm AS SELECT time, device, temp FROM sensor;
      CREATE STREAM sensor (time TIMESTAMP, device VARCHAR, temp DOUBLE);
      CREATE TABLE limits (device VARCHAR, most INTEGER);
      """;

  @TempDir Path root;

  private Run tufa(String input, String command, String... more) {
    return Run.tufa(
        input,
        Stream.concat(
                Stream.of(command, "--data", root.resolve("data").toString()), Stream.of(more))
            .toArray(String[]::new));
  }

  private Run apply(String script, String... more) {
    return tufa(
        script,
        "apply",
        Stream.concat(Stream.of(more), Stream.of("-f", "-")).toArray(String[]::new));
  }

  private String sql(String statements) {
    Run run = tufa(statements, "sql", "--format", "csv");
    assertThat(run.err()).isEmpty();
    return run.out();
  }

  @Test
  void itCreatesThenLeavesThenChangesAViewTogetherWithItsRule() {
    assertThat(apply(PLANT).out()).endsWith("4 created, 0 changed, 0 dropped, 0 unchanged.\n");
    sql(
        "INSERT INTO sensor VALUES ('2024-03-01 10:00:00', 'a', 70); INSERT INTO limits VALUES ('a', 1);");
    assertThat(apply(PLANT.replace(" AS ", " /* same */ AS\n")).out())
        .endsWith("0 created, 0 changed, 0 dropped, 4 unchanged.\n");

    String next =
        PLANT
            .replace("temp > 65", "celsius > 60")
            .replace("temp FROM", "temp AS celsius, rpm FROM")
            .replace("temp DOUBLE", "rpm INT, temp DOUBLE")
            .replace("most INTEGER", "most DOUBLE, least DOUBLE");
    String plan =
        "change  alert hot\nchange  view warm\nchange  stream sensor\nchange  table limits\n";
    String before = tufa("", "dump").out();
    assertThat(apply(next, "--dry-run").out()).startsWith(plan);
    assertThat(tufa("", "dump").out()).isEqualTo(before);
    assertThat(apply(next).out()).startsWith(plan);
    assertThat(
            sql("SELECT state FROM hot; SELECT celsius, rpm FROM warm; SELECT * FROM limits;")
                .lines()
                .filter(line -> !line.isEmpty()))
        .containsExactly("state", "RAISED", "celsius,rpm", "70.0,", "device,most,least", "a,1.0,");
    assertThat(apply(next).out()).contains("4 unchanged");
  }

  @Test
  void aMistakeAnywhereChangesNothingAndSaysWhereItIs() throws IOException {
    apply(PLANT);
    String before = tufa("", "dump").out();
    String more =
        PLANT.replace("65", "60").replace("temp DOUBLE", "temp DOUBLE, rpm INT")
            + "CREATE STREAM extra (time TIMESTAMP);\n";
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Map.of(
              more
                  + "CREATE DETECTOR e ON d METRICS (anomaly_type > 0);\nCREATE DETECTOR d ON sensor METRICS (nope > 1)",
              "Line 8, column 38: Column 'nope' not found",
              more + "CREATE VIEW WARM AS SELECT 1",
              "defines WARM twice",
              more + "DROP TABLE limits",
              "Expected CREATE",
              more + "CREATE TABLE t AS SELECT 1 AS n",
              "loads no rows",
              more.replace("device VARCHAR, temp DOUBLE", "device VARCHAR"),
              "has the column temp",
              more
                  + "CREATE SOURCE field INTO sensor WITH (type = tcp, host = '127.0.0.1', port = %d)"
                      .formatted(taken.getLocalPort()),
              "in the statement on line 7")
          .forEach(
              (script, cause) -> {
                Run run = apply(script);
                assertThat(run.status()).isOne();
                assertThat(run.err()).contains(cause);
                assertThat(tufa("", "dump").out()).isEqualTo(before);
              });
    }
  }

  @Test
  void pruningKeepsWhatHoldsRowsAndRefusesWhatTheScriptStillReads() {
    apply(
        PLANT
            + "CREATE VIEW other AS SELECT * FROM sensor; CREATE MATERIALIZED VIEW kept AS SELECT * FROM other;");
    assertThat(
            apply("CREATE ALERT hot ON warm PARTITION BY device WHEN temp > 65", "--prune").err())
        .contains("Cannot drop the view warm");
    assertThat(apply("CREATE TABLE t (n INT)").out()).contains("0 dropped");
    assertThat(apply("CREATE TABLE t (n INT)", "--prune").out())
        .contains("drop    alert hot", "drop    view warm", "keep    view other", "2 dropped");
    assertThat(sql("SHOW TABLES").lines().skip(1))
        .containsExactly(
            "kept,MATERIALIZED VIEW", "limits,TABLE", "other,VIEW", "sensor,STREAM", "t,TABLE");
  }

  @Test
  void aDumpHasWhatWasAlteredAndNoSecretAndAppliesAsNoChange() throws IOException {
    try (ServerSocket target = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      apply(
          PLANT
              + "CREATE MATERIALIZED VIEW m AS SELECT * FROM warm; CREATE SINK chat FROM ALL ALERTS WITH (type = webhook, url = 'http://127.0.0.1:%d/s3cret')"
                  .formatted(target.getLocalPort()));
      sql(
          "ALTER STREAM sensor ADD \"a;b\" INT, SET (retention = 7 DAYS); ALTER ALERT hot SET (max_keys = 5); ALTER MATERIALIZED VIEW m SET (retention = 1 YEAR)");
      String dump = tufa("", "dump").out();
      assertThat(dump)
          .contains(
              "\"a;b\" INT) WITH (retention = '7 DAYS')",
              "65 WITH (max_keys = '5')",
              "m WITH (retention = '1 YEAR') AS",
              "<hidden>")
          .doesNotContain("s3cret");
      assertThat(apply(dump, "--prune").out())
          .endsWith("0 created, 0 changed, 0 dropped, 6 unchanged.\n");
      assertThat(Run.tufa(dump, "apply", "--dry-run", "-f", "-").err())
          .contains("url is a secret that was left out");
      assertThat(
              Run.tufa(dump.replaceAll("CREATE SINK.*", ""), "apply", "--dry-run", "-f", "-").out())
          .contains("5 to create");
    }
  }
}
