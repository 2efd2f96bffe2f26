package dev.tufa.bench.rules;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.tufa.DataFolder;
import dev.tufa.bench.tufa.TufaHistory;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Workload;
import dev.tufa.server.cli.Main;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** History that has to be read from a data folder, through embedded JDBC and the command line. */
public final class FolderBenchmark implements Benchmark {
  private static final int PRINTED_ROWS = 1_000_000;
  private static final int STATEMENTS = 20_000;

  @Override
  public String name() {
    return "folder";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Events events = Events.generate(Events.Shape.STANDARD, Events.USUAL_COUNT);
    try (Scratch scratch = Scratch.create()) {
      Path data = scratch.folder().resolve("data");
      DataFolder.fill(data, "events", TufaRules.STREAM, engine -> TufaRules.append(engine, events));
      try (TufaHistory folder = new TufaHistory(data);
          TufaHistory memory = new TufaHistory()) {
        for (Workload workload : choices.among(List.of(Workload.values()))) {
          report.rates(
              "History " + workload.label() + " from a data folder, M rows/s",
              Trials.rate(folder, workload, events, PlainRules.FRAME_ROWS),
              Map.of("in memory", Trials.rate(memory, workload, events, PlainRules.FRAME_ROWS)),
              0.7);
        }
      }
      for (Workload workload : choices.among(List.of(Workload.W1, Workload.W3, Workload.W6))) {
        report.alone(
            "History " + workload.label() + ", the first reading of a data folder, M rows/s",
            Trials.rate(new FirstReading(data), workload, events, PlainRules.FRAME_ROWS));
      }
      report.alone("`tufa sql` printing CSV, M rows/s", printing(data, events));
      report.alone(
          "`tufa sql` running one INSERT a row in memory, K rows/s",
          1000 * inserting(scratch.folder().resolve("script.sql"), events.head(STATEMENTS)));
    }
  }

  /** Opens the folder anew for each round, so that no column is at hand, nor any plan. */
  private record FirstReading(Path data) implements Contender {
    @Override
    public boolean supports(Workload workload) {
      return true;
    }

    @Override
    public long run(Workload workload, Events events, Answer answer) throws SQLException {
      try (TufaHistory folder = new TufaHistory(data)) {
        return folder.run(workload, events, answer);
      }
    }

    @Override
    public void close() {}
  }

  private static double printing(Path data, Events events) {
    String query = "SELECT * FROM events LIMIT " + PRINTED_ROWS;
    String expected = csv(events.head(PRINTED_ROWS));
    return Rounds.bestRateOrNaN(
        PRINTED_ROWS, () -> command(expected, "--data", data.toString(), "-e", query));
  }

  private static double inserting(Path script, Events events) throws IOException {
    Files.writeString(
        script,
        IntStream.range(0, events.count())
            .mapToObj(i -> "INSERT INTO events VALUES " + TufaRules.literals(events, i) + ";\n")
            .collect(Collectors.joining("", TufaRules.STREAM + ";\n", "SELECT * FROM events")));
    String expected = csv(events);
    return Rounds.bestRateOrNaN(events.count(), () -> command(expected, "-f", script.toString()));
  }

  private static String csv(Events events) {
    return IntStream.range(0, events.count())
        .mapToObj(
            i ->
                Values.format(DataType.TIMESTAMP, events.time(i))
                    + ","
                    + events.key(i)
                    + ","
                    + events.value(i)
                    + "\n")
        .collect(Collectors.joining("", "t,k,v\n", ""));
  }

  /** The command runs in this JVM, so the time leaves out Java's start. */
  private static long command(String expected, String... options) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(expected.length());
    String[] arguments =
        Stream.concat(Stream.of("sql", "--format", "csv"), Stream.of(options))
            .toArray(String[]::new);
    long began = System.nanoTime();
    int status = Main.run(InputStream.nullInputStream(), out, System.err, arguments);
    long nanos = System.nanoTime() - began;
    if (status != 0 || !out.toString(StandardCharsets.UTF_8).equals(expected)) {
      throw new IllegalStateException(
          "tufa " + String.join(" ", arguments) + " printed other rows");
    }
    return nanos;
  }
}
