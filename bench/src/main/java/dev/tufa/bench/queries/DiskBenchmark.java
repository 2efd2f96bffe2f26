package dev.tufa.bench.queries;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.peers.DuckDb;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** A {@link Fleet} in a reopened data folder, beside a DuckDB file and QuestDB. */
public final class DiskBenchmark implements Benchmark {
  private static final int ROWS = Integer.getInteger("bench.rows", 10_000_000);

  /** Added to both sides of a ratio of queries, for what a client and a network would add. */
  private static final double ROUND_TRIP_MILLIS = 2;

  @Override
  public String name() {
    return "disk";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    try (Scratch scratch = Scratch.create()) {
      Path csv = Fleet.writeCsv(scratch.folder(), ROWS);
      Path folder = scratch.folder().resolve("tufa");
      Path file = scratch.folder().resolve("peer.duckdb");
      report.times(
          "On disk: `COPY` from CSV, s",
          Folders.copyToTufa(folder, "fleet", Fleet.COLUMNS, csv),
          Map.of("DuckDB", Folders.copyToDuckDb(file, "fleet", Fleet.COLUMNS, csv)),
          1);
      report.times(
          "On disk: bytes a row",
          Folders.bytes(folder) / ROWS,
          Map.of("DuckDB", Folders.bytes(file) / ROWS),
          2.5);
      try (Connection tufa = Folders.open(folder);
          Connection duckDb = DuckDb.connect(file.toString());
          QuestDbFleet questDb = new QuestDbFleet(ROWS)) {
        DoubleStream.Builder builder = DoubleStream.builder();
        for (FleetQuestion question : choices.among(List.of(FleetQuestion.values()))) {
          builder.add(ask(question, tufa, duckDb, questDb, report));
        }
        double[] ratios = builder.build().sorted().toArray();
        double mean = Math.exp(DoubleStream.of(ratios).map(Math::log).average().orElseThrow());
        report.atLeast("On disk: geometric mean of the queries' ratios", mean, 2);
        report.atLeast("On disk: the worst query's ratio", ratios[0], 0.7);
      }
    }
  }

  private static double ask(
      FleetQuestion question,
      Connection tufa,
      Connection duckDb,
      QuestDbFleet questDb,
      Report report)
      throws Exception {
    Totals expected = Totals.of(duckDb, question.duckDbSql);
    double own = ROUND_TRIP_MILLIS + Folders.millis(expected, tufa, question.tufaSql);
    Map<String, Double> peers = new HashMap<>();
    peers.put("DuckDB", ROUND_TRIP_MILLIS + Folders.millis(expected, duckDb, question.duckDbSql));
    if (!question.questDbSql.isEmpty()) {
      peers.put("QuestDB", ROUND_TRIP_MILLIS + questDb.millis(expected, question.questDbSql));
    }
    report.times("On disk: " + question.label + ", ms + 2", own, peers, 0.7);
    return Collections.min(peers.values()) / own;
  }
}
