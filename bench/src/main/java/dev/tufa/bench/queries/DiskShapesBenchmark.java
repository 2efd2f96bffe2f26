package dev.tufa.bench.queries;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Fork;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.tufa.DataFolder;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Data folders of other shapes than {@link DiskBenchmark}'s: real, noisy, wide and long. */
public final class DiskShapesBenchmark implements Benchmark {
  private static final long ROWS = Integer.getInteger("bench.rows", 10_000_000);
  private static final Path DATA = Path.of(System.getProperty("bench.data", "../shared/data"));
  private static final Map<String, String> TYPES = Map.of("time", "TIMESTAMP", "series", "VARCHAR");

  private enum Shape {
    REAL,
    NOISE,
    SERIES,
    LONG
  }

  @Override
  public String name() {
    return "disk-shapes";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    for (Shape shape : choices.among(List.of(Shape.values()))) {
      try (Scratch scratch = Scratch.create()) {
        switch (shape) {
          case REAL -> real(scratch.folder(), report);
          case NOISE -> noise(scratch.folder(), report);
          case SERIES -> manySeries(scratch.folder(), report);
          case LONG -> longHistory(scratch.folder(), report);
        }
      }
    }
  }

  /** Each file is a stream of one folder, and a table of one DuckDB file. */
  private static void real(Path scratch, Report report) throws Exception {
    for (String set : List.of("servers", "labelled")) {
      String measure = "On disk: the real readings in `" + set + "`, MB";
      if (!Files.isDirectory(DATA.resolve(set))) {
        report.failed(measure);
        continue;
      }
      Path folder = scratch.resolve(set);
      Path file = scratch.resolve(set + ".duckdb");
      try (Stream<Path> all = Files.walk(DATA.resolve(set))) {
        int number = 0;
        for (Path csv : all.filter(path -> path.toString().endsWith(".csv.gz")).sorted().toList()) {
          String name = "readings" + number++;
          Folders.copyToTufa(folder, name, columnsOf(csv), csv.toAbsolutePath());
          Folders.copyToDuckDb(file, name, columnsOf(csv), csv);
        }
      }
      report.times(
          measure, Folders.bytes(folder) / 1e6, Map.of("DuckDB", Folders.bytes(file) / 1e6), 1);
    }
  }

  private static String columnsOf(Path csv) throws Exception {
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                new GZIPInputStream(Files.newInputStream(csv)), StandardCharsets.UTF_8))) {
      return Stream.of(lines.readLine().split(",", -1))
          .map(name -> '"' + name + "\" " + TYPES.getOrDefault(name, "DOUBLE"))
          .collect(Collectors.joining(", "));
    }
  }

  private static void noise(Path folder, Report report) throws Exception {
    DataFolder.fill(
        folder,
        "noise",
        "CREATE STREAM noise (time TIMESTAMP, host VARCHAR, v DOUBLE)",
        engine -> {
          SplittableRandom random = new SplittableRandom(1);
          Fleet fleet = new Fleet(Fleet.HOSTS);
          try (Appender rows = engine.appender("noise")) {
            for (long row = 0; row < ROWS; row++) {
              fleet.next();
              rows.append(fleet.time).append(fleet.host).append(random.nextGaussian()).endRow();
            }
          }
        });
    report.bounded(
        "On disk: a time, a host and pure noise, bytes a row", Folders.bytes(folder) / ROWS, 8.1);
  }

  private static void manySeries(Path folder, Report report) throws Exception {
    Folders.fillWithFleet(folder, (int) (ROWS / 10), ROWS);
    report.alone("On disk: series of ten rows, bytes a row", Folders.bytes(folder) / ROWS);
    try (Connection tufa = Folders.open(folder)) {
      String sql = "SELECT count(cpu + 1) FROM fleet WHERE host = 'host-7'";
      report.alone(
          "On disk: one of the series of ten rows, ms",
          Folders.millis(new Totals(1, new double[] {10}, 0), tufa, sql));
    }
  }

  private static void longHistory(Path scratch, Report report) throws Exception {
    Path shorter = scratch.resolve("shorter");
    Path longer = scratch.resolve("longer");
    Folders.fillWithFleet(shorter, Fleet.HOSTS, ROWS);
    Folders.fillWithFleet(longer, Fleet.HOSTS, 10 * ROWS);
    String options = System.getProperty("bench.jvm", "");
    System.setProperty("bench.jvm", options + " -Xms512m -Xmx512m");
    Map<String, Double> millis =
        Fork.run(DiskShapesBenchmark.class, "", List.of(shorter.toString(), longer.toString()));
    System.setProperty("bench.jvm", options);
    report.times(
        "On disk: one host's hour at ten times the rows, in a 512 MB heap, ms",
        millis.getOrDefault(longer.toString(), Double.NaN),
        Map.of("at a tenth", millis.getOrDefault(shorter.toString(), Double.NaN)),
        0.5);
  }

  /** Times one host's hour in each folder. They begin with the same rows. */
  public static void main(String[] folders) throws Exception {
    String sql = FleetQuestion.HOUR.tufaSql;
    try (Connection first = Folders.open(Path.of(folders[0]));
        Connection second = Folders.open(Path.of(folders[1]))) {
      Totals expected = Totals.of(first, sql);
      Folders.millis(expected, first, sql); // So that neither meets cold code.
      Fork.yieldFigure(folders[1], Folders.millis(expected, second, sql));
      Fork.yieldFigure(folders[0], Folders.millis(expected, first, sql));
    }
  }
}
