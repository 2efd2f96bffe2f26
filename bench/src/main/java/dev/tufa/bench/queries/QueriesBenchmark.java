package dev.tufa.bench.queries;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.peers.DuckDb;
import dev.tufa.bench.rules.Entrant;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.duckdb.DuckDBConnection;

/** Plain SQL over history, through embedded JDBC. DuckDB is both the peer and the check. */
public final class QueriesBenchmark implements Benchmark {
  @Override
  public String name() {
    return "queries";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Readings readings = new Readings();
    try (Engine engine = Engine.open(EngineConfig.inMemory());
        Connection tufa = EmbeddedDriver.connect(engine);
        DuckDBConnection duckDb = DuckDb.connect()) {
      readings.load(engine, tufa);
      readings.load(duckDb);
      for (Question question : choices.among(List.of(Question.values()))) {
        Totals expected = Totals.of(duckDb, question.duckDbSql);
        report.rates(
            "Query: " + question.label + ", M rows/s",
            rate(tufa, question.tufaSql, expected),
            choices.among(List.of(Entrant.values())).contains(Entrant.DUCKDB)
                ? Map.of("DuckDB", rate(duckDb, question.duckDbSql, expected))
                : Map.of(),
            question.target());
      }
    }
  }

  private static double rate(Connection connection, String sql, Totals expected) {
    return Rounds.bestRateOrNaN(
        Readings.COUNT,
        Rounds.BRIEFLY,
        () -> {
          Totals found = Totals.of(connection, sql);
          expected.check(found, sql);
          return found.nanos();
        });
  }
}
