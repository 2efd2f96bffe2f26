package dev.tufa.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.cluster.script.Script;
import dev.tufa.cluster.script.ScriptCatalog;
import dev.tufa.cluster.script.ScriptReader;
import dev.tufa.testing.servers.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code tufa submit} says before it asks any cluster or broker. */
class RefusalsTest {
  private static final String KAFKA =
      "WITH (type = 'kafka', bootstrap_servers = '127.0.0.1:1', topic = 't');\n";
  private static final String HEAD = Plant.STREAM + "\nCREATE SOURCE feed INTO readings " + KAFKA;
  private static final String SINK = "CREATE SINK delivered FROM r " + KAFKA;
  private static final String RULE =
      "CREATE DETECTOR r ON readings PARTITION BY tag METRICS (v > prev(v));\n";

  @TempDir Path folder;

  private Command check(String script, String... more) throws IOException {
    String file = Files.writeString(folder.resolve("rules.sql"), script).toString();
    return Command.submit(
        Stream.concat(Stream.of("-f", file), Stream.of(more)).toArray(String[]::new));
  }

  private void assertRefused(String script, String remedy) throws IOException {
    Command refused = check(script, "--check");
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err())
        .startsWith("Error: ")
        .contains(remedy)
        .hasLineCount(refused.err().contains("In statement") ? 2 : 1);
  }

  @Test
  void aScriptThatCanRunShowsItsStages() throws IOException {
    String ordered =
        """
        CREATE VIEW counted AS SELECT time, tag, -- _offset is only an order here
          count(*) OVER (PARTITION BY tag ORDER BY _offset) AS n FROM readings;
        CREATE DETECTOR r ON counted PARTITION BY tag WINDOW 7 SECONDS METRICS (max(n) > 5 AS '_offset')
          WITH (origin = TIMESTAMP '2024-01-01 00:00:00');
        """;
    assertThat(
            check("\uFEFFDROP DETECTOR IF EXISTS r;" + HEAD + ordered + SINK, "--check")
                .out()
                .lines())
        .containsExactly("source feed", "detector r by tag", "sink delivered");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT * FROM r | Use CREATE SINK
          COPY r TO 'out.csv' | Use CREATE SINK
          INSERT INTO readings VALUES (TIMESTAMP '2024-01-01 00:00:00', 'n', 't', 1) | Send these to its topic
          COPY readings FROM 'old.csv' | Send these to its topic
          CREATE STREAM past AS SELECT * FROM readings | Send these to its topic
          CREATE OR REPLACE STREAM once (time TIMESTAMP) WITH (deduplicate_by = 'time') | Remove deduplicate_by
          ALTER DETECTOR r RESUME | Put the options in CREATE
          CREATE SOURCE wire INTO readings WITH (type = 'tcp', port = 1) | pass its rows to Kafka
          CREATE SINK kept FROM r WITH (type = 'file', path = 'out.csv') | folder that all workers share
          CREATE SINK kept FROM r WITH (type = 'kafka', topic = 't') | bootstrap_servers
          CREATE ALERT unread ON readings WHEN v > 1 | Add CREATE SINK ... FROM unread
          CREATE OR REPLACE DETECTOR r ON readings PARTITION BY tag WINDOW 7 SECONDS METRICS (avg(v) > 1) | WITH (origin =
          CREATE VIEW w AS SELECT * FROM readings WHERE _offset > 9 | column of your own
          CREATE SINK pager FROM ALL ALERTS WITH (type = 'file', path = '/out') | Create one for each alert
          CREATE ALERT a ON readings WHEN v > 1 WITH (repeat_every = 1 HOUR); CREATE SINK s FROM a WITH (type = 'file', path = '/out') | Leave repeat_every out
          DROP SOURCE feed | Add CREATE SOURCE
          DROP SINK delivered | The script has no sink
          CREATE DETECTR x | starts on line 5
          SELCT 1 | starts on line 5
          """)
  void theRemedyIsNamed(String statement, String remedy) throws IOException {
    assertRefused(HEAD + RULE + SINK + statement, remedy);
  }

  @Test
  void aTableMadeByAQueryReachesTheWorkersOnceAndWithoutItsFile() throws IOException {
    Path limits = Files.writeString(folder.resolve("limits.csv"), "tag,most\na,1\nb,2\n");
    String table = "CREATE TABLE IF NOT EXISTS limits AS SELECT * FROM read_csv('" + limits + "');";
    Script script;
    try (ScriptReader reader = new ScriptReader(List.of(), Map.of(), null)) {
      reader.read(table + table + HEAD + RULE + SINK);
      script = reader.layOut(1).script();
    }
    Files.delete(limits);
    try (ScriptCatalog worker = ScriptCatalog.of(script)) {
      assertThat(((RowsRelation) worker.scope().relation("limits")).rows().get().next().size())
          .isEqualTo(2);
    }
  }

  @Test
  void aControllerCannotHaveFeedback() throws IOException {
    String controller =
        """
        CREATE STREAM moves (time TIMESTAMP, node VARCHAR, advised INTEGER, obeyed INTEGER);
        CREATE TABLE links (from_node VARCHAR, to_node VARCHAR);
        INSERT INTO links VALUES ('a', 'b');
        CREATE FORECAST ahead ON readings PARTITION BY node PREDICT v STEP 1 MINUTE HORIZON 3;
        CREATE CONTROLLER r ON ahead GRAPH links CAPACITY 5 FEEDBACK moves;
        """;
    assertRefused(HEAD + controller + SINK, "compliance =");
  }

  @Test
  void badOptionsAreNamed() throws IOException {
    String script = HEAD + RULE + SINK;
    assertThat(check(script).err()).contains("--flink HOST:PORT");
    assertThat(check(script, "--flink", "a b").err()).contains("--flink takes HOST:PORT");
    assertThat(check(script, "--check", "-p", "0").err()).contains("from 1 to 720");
    assertThat(check(script, "--check", "--checkpoint-every", "5").err()).contains("such as 500ms");
    assertThat(check(script, "--check", "--rejected", "type = 'file'").err()).contains("path");
    assertThat(check(script, "--flink", "127.0.0.1:" + Loopback.freePort()).err())
        .contains("No Flink cluster answers")
        .hasLineCount(1);
  }

  @Test
  void aUsersAggregateMustBeSerializable() throws IOException {
    String rule = "CREATE DETECTOR r ON readings PARTITION BY tag METRICS (unsaved(v) > 1);";
    assertThat(
            check(HEAD + rule + SINK, "--check", "--properties", UserLibrary.build(folder)).err())
        .contains("Serializable");
  }
}
