package dev.tufa.server.cli;

import static dev.tufa.server.cli.Run.tufa;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestCommandTest {
  private static final String RULES =
      """
      CREATE STREAM m (time TIMESTAMP, host VARCHAR, cpu DOUBLE);
      CREATE ALERT hot ON m PARTITION BY host WHEN cpu > 90;
      INSERT INTO m VALUES ('2024-01-01 00:00:00', 'a', 95), ('2024-01-01 00:00:01.5', 'a', 10);
      """;

  @TempDir Path folder;

  private Run test(String script, String... options) throws IOException {
    Path file = Files.writeString(folder.resolve("t.sql"), script);
    Run run =
        tufa(
            "",
            Stream.concat(Stream.of("test", file.toString()), Stream.of(options))
                .toArray(String[]::new));
    return new Run(run.status(), run.out().replace(folder + File.separator, ""), run.err());
  }

  @Test
  void theExamplesPassTheirTests() throws IOException {
    try (Stream<Path> all = Files.walk(Path.of("../examples"))) {
      List<String> files =
          all.map(Path::toString).filter(name -> name.endsWith(".test.sql")).toList();
      Run run = tufa("", Stream.concat(Stream.of("test"), files.stream()).toArray(String[]::new));
      assertThat(run.status()).as(run.out() + run.err()).isZero();
    }
  }

  @Test
  void aMismatchShowsItsLineAndTheRowsThatDiffer() throws IOException {
    assertThat(
            test(
                RULES
                    + """
        TEST 'wrong rows';
        -- A comment; with a semicolon.
        EXPECT SELECT time, state FROM hot RETURNS
          (TIMESTAMP '2024-01-01 00:00:00', 'RAISED'), ('2024-01-01 00:00:01', 'CLEARED');
        EXPECT SELECT cpu FROM m ORDER BY cpu RETURNS (95), (10);
        EXPECT SELECT host FROM m RETURNS ('a');
        TEST 'right rows';
        EXPECT SELECT cpu / 3, cpu > 90, NULL FROM m RETURNS (3.333333333, false, null), (31.66666667, TRUE, NULL);
        """))
        .isEqualTo(
            new Run(
                1,
                """
            FAIL  t.sql: wrong rows
                  t.sql:6: The rows differ: 2 expected, 2 found, 1 alike.
                                (time, state)
                    missing     ('2024-01-01 00:00:01', 'CLEARED')
                    unexpected  ('2024-01-01 00:00:01.500', 'CLEARED')
                  t.sql:8: The rows are in another order, from row 1 on.
                                (cpu)
                    expected    (95)
                    found       (10)
                  t.sql:9: The rows differ: 1 expected, 2 found, 1 alike.
                                (host)
                    unexpected  ('a')
            ok    t.sql: right rows
            1 passed, 1 failed
            """,
                ""));
  }

  @Test
  void aDeployedScriptOrModelRunsWithoutItsConnectors() throws IOException {
    Path pages = folder.resolve("pages.jsonl");
    String sink = "CREATE SINK pages FROM hot WITH (type = 'file', path = '" + pages + "')";
    String expectation = "EXPECT SELECT count(*) FROM hot RETURNS (2)";
    Files.writeString(
        folder.resolve("deployed.sql"),
        "\uFEFF" + (RULES + sink + ";\nSELECT STREAM * FROM hot").replace("\n", "\r\n"));
    assertThat(test("INCLUDE 'deployed.sql'; " + expectation).out())
        .endsWith("1 passed, 0 failed\n");

    Path model =
        Files.writeString(
            folder.resolve("model.json"),
            """
        {"version": "1.0", "defaultSchema": "s", "schemas": [{"name": "s", "type": "custom",
          "factory": "dev.tufa.adapter.calcite.TufaSchemaFactory", "operand": {
            "streams": [{"name": "m", "columns": ["time TIMESTAMP", "host VARCHAR", "cpu DOUBLE"]}],
            "alerts": [{"name": "hot", "on": "m", "partitionBy": ["host"], "when": "cpu > 90",
              "clearWhen": "cpu < 80", "options": {"severity": "low"}}],
            "statements": ["%s"]}}]}"""
                .formatted(sink));
    assertThat(
            test(
                    RULES.substring(RULES.indexOf("INSERT")) + expectation,
                    "--model",
                    model.toString())
                .out())
        .endsWith("1 passed, 0 failed\n");
    assertThat(pages).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      SELECT 1                                         | It checks nothing
      EXPECT SELECT cpo FROM m RETURNS NOTHING         | t.sql:4: Column 'cpo' not found
      EXPECT SELECT STREAM * FROM m RETURNS NOTHING    | t.sql:4: EXPECT needs a query that ends
      EXPECT SELECT time, cpu FROM m RETURNS (1)       | one value for each of the query's columns: time, cpu
      EXPECT SELECT time FROM m RETURNS ('noon')       | 'noon' is not a valid TIMESTAMP
      EXPECT SELECT 1 RETURNS (1.4)                    | (1.4)
      EXPECT SELECT 1 RETURNS (1e999999999)            | t.sql:4:
      EXPECT SELECT 1                                  | Expected RETURNS
      EXPECT SELECT 'open                              | t.sql:4:
      INSERT INTO m VALUES ('2024-01-01', 'a', 'much') | t.sql:4:
      INCLUDE 't.sql'                                  | t.sql includes itself
      INCLUDE 'none.sql'                               | t.sql:4: There is no file
      WAIT 1 MONTH                                     | t.sql:4:
      """)
  void aMistakeFailsTheTestAndIsNamed(String statement, String message) throws IOException {
    Run run = test(RULES + statement);
    assertThat(run.status()).isOne();
    assertThat(run.out()).startsWith("FAIL").contains(message);
  }

  @Test
  void aLongWaitRunsTimersThatSetOthers() throws IOException {
    assertThat(
            test("""
        CREATE STREAM m (time TIMESTAMP, host VARCHAR) WITH (lateness = 5 SECONDS);
        CREATE ALERT dead ON m PARTITION BY host WHEN SILENT FOR 5 MINUTES;
        INSERT INTO m VALUES ('2024-01-01 00:00:00', 'a');
        WAIT 400 DAYS;
        EXPECT SELECT time, state FROM dead RETURNS ('2024-01-01 00:05:00', 'RAISED')""")
                .out())
        .startsWith("ok");
  }

  @Test
  void rowsFrom2100DoNotMoveTheClock() throws IOException {
    assertThat(
            test("""
        CREATE STREAM m (time TIMESTAMP, cpu DOUBLE);
        CREATE ALERT hot ON m WHEN cpu > 90 FOR 2 MINUTES;
        INSERT INTO m VALUES ('2024-01-01 00:00:00', 95), ('2100-01-01 00:00:00', 1),
          ('2100-01-01 00:00:01', 1), ('2024-01-01 00:02:00', 95);
        EXPECT SELECT time, state FROM hot RETURNS ('2024-01-01 00:02:00', 'RAISED')""")
                .out())
        .startsWith("ok");
  }

  @Test
  void aRuleThatStoppedFailsTheTest() throws IOException {
    assertThat(
            test(RULES
                    + """
        INSERT INTO m VALUES ('2024-01-02', 'b', 1);
        CREATE ALERT dead ON m PARTITION BY host WHEN SILENT FOR 9 DAYS WITH (max_keys = 1);
        EXPECT SELECT * FROM dead RETURNS NOTHING""")
                .out())
        .startsWith("FAIL")
        .contains("max_keys");
  }

  @Test
  void aMangledFileIsReportedAsAFailedTest() throws IOException {
    List<String> sound =
        List.of(
            "TEST 'a' ; WAIT 2 MINUTES ; EXPECT SELECT time , cpu , host FROM m RETURNS ( TIMESTAMP '2024-01-01' , -1.5 , NULL ) , ( '00:00' , 1e400 , TRUE ) ; WAIT 99999999999 DAYS ; INCLUDE '\0'"
                .split(" ", -1));
    Random random = new Random(Long.getLong("seed", 5));
    for (int left = 40; left > 0; left--) {
      List<String> words = new ArrayList<>(sound.subList(0, 1 + random.nextInt(sound.size())));
      words.set(random.nextInt(words.size()), sound.get(random.nextInt(sound.size())));
      String script = String.join(" ", words);
      Run run = test("CREATE STREAM m (time TIMESTAMP, host VARCHAR, cpu DOUBLE); " + script);
      assertThat(run.err()).as(script).isEmpty();
      assertThat(run.out()).as(script).startsWith("FAIL");
    }
  }
}
