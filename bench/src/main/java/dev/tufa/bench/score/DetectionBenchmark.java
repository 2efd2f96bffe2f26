package dev.tufa.bench.score;

import static dev.tufa.bench.score.Scoring.SHARED;
import static dev.tufa.bench.score.Scoring.numbers;
import static java.util.stream.Collectors.joining;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.udf.score.Detector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How well {@code anomaly_score} finds labelled anomalies through SQL, at its shipped threshold.
 * The data and the scoring scripts are in the {@code shared} folder beside the checkout.
 */
public final class DetectionBenchmark implements Benchmark {
  /** They played no part in choosing the method or its constants. */
  private static final String FRESH_SEEDS = "100,101,102";

  private enum Labelled {
    NAB,
    CLOUD,
    KPI,
    SMD,
    ASD,
    SYNTHETIC;

    String lowerCase() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Override
  public String name() {
    return "detection";
  }

  @Override
  public void run(Choices choices, Report report) throws IOException, InterruptedException {
    if (!Files.isDirectory(SHARED)) {
      System.err.println("Skipping detection: " + SHARED + " is absent.");
      return;
    }
    for (Labelled set : choices.among(List.of(Labelled.values()))) {
      try (Scoring scoring = new Scoring()) {
        switch (set) {
          case NAB -> windows(scoring, set, 77, report);
          case CLOUD -> windows(scoring, set, 70, report);
          case KPI -> rows(scoring, set, 1, report);
          case SMD -> rows(scoring, set, 38, report);
          case ASD -> rows(scoring, set, 19, report);
          case SYNTHETIC -> synthetic(scoring, report);
        }
      }
    }
  }

  /** By the rule of the Numenta Anomaly Benchmark, beside ChangeFinder at its best threshold. */
  private static void windows(Scoring scoring, Labelled set, double target, Report report)
      throws IOException, InterruptedException {
    report.atLeast(
        "Detection score, " + set.lowerCase() + " set (in-sample)",
        windowScore(
            scoring, set, "anomaly_score(value, time)", "--threshold=" + Detector.THRESHOLD),
        Map.of("ChangeFinder's outlier score", windowScore(scoring, set, "outlier_window(value)")),
        target);
  }

  private static double windowScore(Scoring scoring, Labelled set, String call, String... options)
      throws IOException, InterruptedException {
    Path data = SHARED.resolve("data/labelled");
    Path scores =
        scoring.select(
            "series, n, " + call + " OVER (PARTITION BY series ORDER BY n) AS score",
            data.resolve(set.lowerCase() + ".csv.gz"),
            "",
            options.length + ".csv");
    Object[] arguments =
        Stream.concat(
                Stream.of(data.resolve(set.lowerCase() + "-windows.csv"), scores),
                Stream.of(options))
            .toArray();
    return numbers("standard +(\\S+)", Scoring.run("score_detection.py", arguments))[0];
  }

  /** Row by row, with no point adjustment. */
  private static void rows(Scoring scoring, Labelled set, int columns, Report report)
      throws IOException, InterruptedException {
    Path data = SHARED.resolve("data/servers").resolve(set.lowerCase());
    String value =
        columns == 1
            ? "c0"
            : IntStream.range(0, columns)
                .mapToObj(i -> "c" + i)
                .collect(joining(", ", "ARRAY[", "]"));
    String items =
        "anomaly_score(%1$s, time) OVER w AS score, %2$s AS flag"
            .formatted(value, flag("is_anomaly(" + value + ", time) OVER w"));
    try (Stream<Path> files = Files.list(data)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".csv.gz")).toList()) {
        String name = String.valueOf(file.getFileName()).replace(".gz", "");
        scoring.select(items, file, "WINDOW w AS (ORDER BY time)", name);
      }
    }
    String output = Scoring.run("score_rows.py", data, scoring.folder);
    String of = ", " + set.lowerCase() + " set";
    String number = "': ([\\d.]+)";
    report.alone("AUC-PR" + of, numbers("auc_pr" + number, output)[0]);
    report.bounded(
        "False alarms in 10,000 rows" + of, numbers("false_alarms" + number, output)[0], 20);
    report.alone(
        "Events found at 10 false alarms, of %.0f%s"
            .formatted(numbers("events" + number, output)[0], of),
        numbers("found_at_10" + number, output)[0]);
  }

  private static void synthetic(Scoring scoring, Report report)
      throws IOException, InterruptedException {
    Scoring.run("synthetic_series.py", "write", scoring.folder, "--seeds", FRESH_SEEDS);
    double[] alarms = numbers("second half +(\\S+)", syntheticOutput(scoring, "healthy"));
    report.bounded(
        "Worst healthy generated family, false alarms in 10,000 rows once learnt",
        Arrays.stream(alarms).max().orElseThrow(),
        10);
    String output = syntheticOutput(scoring, "faulty");
    String totals = output.substring(output.indexOf("found:")).replaceFirst("none \\d+/\\d+", "");
    report.atLeast(
        "Generated faults found, %",
        100
            * Arrays.stream(numbers("(\\d+)/", totals)).sum()
            / Arrays.stream(numbers("/(\\d+)", totals)).sum(),
        90);
  }

  private static String syntheticOutput(Scoring scoring, String name)
      throws IOException, InterruptedException {
    Path series = scoring.folder.resolve(name + ".csv");
    String items = flag("is_anomaly(value, time) OVER (PARTITION BY key)") + " AS flag, label";
    return Scoring.run(
        "synthetic_series.py",
        "score",
        series,
        scoring.select(items, series, "", name + "-flags.csv"));
  }

  private static String flag(String condition) {
    return "CASE WHEN " + condition + " THEN 1 ELSE 0 END";
  }
}
