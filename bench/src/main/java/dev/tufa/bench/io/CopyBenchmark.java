package dev.tufa.bench.io;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.peers.DuckDb;
import dev.tufa.bench.workload.Events;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;

/** A CSV file into a stream in memory, beside DuckDB's {@code read_csv} into a table in memory. */
public final class CopyBenchmark implements Benchmark {
  @Override
  public String name() {
    return "copy";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Readings readings = new Readings(Events.USUAL_COUNT);
    try (Scratch scratch = Scratch.create()) {
      Path file = readings.writeCsv(scratch.folder());
      double tufa =
          Rounds.bestRate(
              readings.count(),
              () ->
                  load(
                      readings,
                      Sql.inMemory(),
                      Readings.STREAM,
                      "COPY readings FROM '" + file + "'"));
      double duckDb =
          Rounds.bestRate(
              readings.count(),
              () ->
                  load(
                      readings,
                      new Sql(DuckDb.connect()),
                      "CREATE TABLE readings (time TIMESTAMP, sensor VARCHAR, v DOUBLE)",
                      "INSERT INTO readings FROM read_csv('%s', types = ['TIMESTAMP', 'VARCHAR', 'DOUBLE'])"
                          .formatted(file)));
      report.rates("`COPY` from CSV, million rows/s", tufa, Map.of("DuckDB", duckDb), 0.5);
    }
  }

  private static long load(Readings readings, Sql database, String create, String load)
      throws SQLException {
    try (database) {
      database.run(create);
      long began = System.nanoTime();
      database.run(load);
      long nanos = System.nanoTime() - began;
      readings.check(database.connection(), load);
      return nanos;
    }
  }
}
