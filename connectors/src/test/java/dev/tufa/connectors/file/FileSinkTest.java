package dev.tufa.connectors.file;

import static dev.tufa.testing.servers.Loopback.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.testing.Sql;
import dev.tufa.testing.servers.Readings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSinkTest {
  @TempDir Path folder;

  private static String sink(Path file, String more) {
    return "SINK saved FROM hot WITH (type = 'file', path = '" + file + "'" + more + ")";
  }

  private static void awaitHot(Path file, int from, int to) throws InterruptedException {
    eventually(
        () ->
            assertThat(Readings.numbers(Files.readAllLines(file)))
                .isEqualTo(Readings.hot(from, to)));
  }

  @Test
  void itStartsAtTheOldestRowAndResumesAfterARestartOrAReplacement() throws Exception {
    Path file = folder.resolve("new/hot.jsonl");
    try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
      tufa.run(
          Readings.STREAM,
          Readings.DETECTOR,
          Readings.copy(folder, 0, 10),
          "CREATE " + sink(file, ""));
      awaitHot(file, 0, 10);
    }
    try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
      tufa.run(
          Readings.copy(folder, 10, 20),
          "CREATE OR REPLACE " + sink(file, ", format = 'json'"),
          Readings.copy(folder, 20, 30));
      awaitHot(file, 0, 30);
      tufa.run("CREATE OR REPLACE " + sink(folder.resolve("other.jsonl"), ""));
      awaitHot(folder.resolve("other.jsonl"), 0, 30);
    }
    assertThat(Files.readAllLines(file).get(0))
        .startsWith(
            "{\"time\":\"2024-01-01T00:00:00.000Z\",\"tank\":\"T0\",\"anomaly_type\":0,\"anomaly_string\":\"too_hot\",");
  }

  /** Each takes about a tenth of a second to notice that it should stop. */
  @Test
  void manySinksFinishTheirRowsSideBySideAtAStop() throws Exception {
    List<Path> files = IntStream.range(0, 100).mapToObj(i -> folder.resolve("f" + i)).toList();
    long began;
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(Readings.STREAM, Readings.DETECTOR);
      for (Path file : files) {
        tufa.run("CREATE " + sink(file, "").replace("SINK saved", "SINK " + file.getFileName()));
      }
      tufa.run(Readings.copy(folder, 0, 10));
      began = System.nanoTime();
    }
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(5));
    for (Path file : files) {
      assertThat(Readings.numbers(Files.readAllLines(file))).isEqualTo(Readings.hot(0, 10));
    }
  }

  @Test
  void itSkipsRowsThatWereDeletedBeforeItAndRepeatsNone() throws Exception {
    Path file = folder.resolve("readings.jsonl");
    String lag = "SELECT lag_rows FROM sys.connectors";
    try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
      tufa.run(
          Readings.STREAM,
          Readings.copy(folder, 0, 10),
          "DELETE FROM readings WHERE temp <= 65 OR _offset = 9",
          "CREATE " + sink(file, "").replace("FROM hot", "FROM readings"));
      eventually(() -> assertThat(tufa.text(lag)).isEqualTo("0"));
    }
    try (Sql tufa = Sql.inFolder(folder.resolve("data"))) {
      tufa.run(Readings.copy(folder, 9, 10));
      awaitHot(file, 0, 10);
    }
  }

  @Test
  void itCanStartAtThePresentAndOutlastsAnOutage() throws Exception {
    Path file = folder.resolve("hot.jsonl");
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          Readings.DETECTOR,
          Readings.copy(folder, 0, 10),
          "CREATE " + sink(file, ", start = 'latest'"));
      Files.delete(file);
      Files.createDirectory(file);
      tufa.run(Readings.copy(folder, 10, 20));
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, lag_rows, last_error FROM sys.connectors"))
                  .startsWith("retrying, 3, ")
                  .contains("folder"));
      Files.delete(file);
      awaitHot(file, 10, 20);
      eventually(
          () ->
              assertThat(tufa.text("SELECT status, lag_rows FROM sys.connectors"))
                  .isEqualTo("running, 0"));
    }
  }

  @Test
  void aFormulaInAKeyStaysTextInCsv() throws Exception {
    Path file = folder.resolve("all.csv");
    try (Sql tufa = Sql.inMemory()) {
      tufa.run(
          Readings.STREAM,
          "CREATE SINK saved FROM readings WITH (type = 'file', path = '" + file + "')",
          "INSERT INTO readings VALUES (TIMESTAMP '2024-01-01 00:00:00', '=1+1', -2.5)");
      eventually(
          () ->
              assertThat(file).hasContent("time,tank,temp\n2024-01-01 00:00:00.000,'=1+1,-2.5\n"));
    }
  }
}
