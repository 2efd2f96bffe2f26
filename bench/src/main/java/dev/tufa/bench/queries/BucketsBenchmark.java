package dev.tufa.bench.queries;

import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.peers.DuckDb;
import dev.tufa.bench.peers.QuestDb;
import dev.tufa.bench.tufa.DataFolder;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Events;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;

/** Buckets and gap filling on skewed keys, from a reopened data folder. */
public final class BucketsBenchmark implements Benchmark {
  private static final int ROWS = Integer.getInteger("bench.rows", 10_000_000);
  private static final double TARGET = 2;

  private enum Ask {
    BUCKETS(
        "`time_bucket`, mean by key and 5 minutes",
        "SELECT k, time_bucket(INTERVAL '5' MINUTE, t), avg(v) FROM events GROUP BY 1, 2",
        "SELECT k::VARCHAR, time_bucket(INTERVAL '5' MINUTE, t), avg(v) FROM events GROUP BY k, 2",
        "SELECT k, timestamp_floor('5m', t), avg(v) FROM events"),
    GAPS(
        "gap filling, last mean by key and 10 s",
        """
        SELECT k, count(x), sum(x) FROM (
          SELECT k, time_bucket_gapfill('10 s', t, '%s', '%s'), locf(avg(v)) AS x FROM events GROUP BY 1, 2)
        GROUP BY k""",
        """
        SELECT k::VARCHAR, count(x), sum(x) FROM (
          WITH means AS MATERIALIZED (SELECT k, time_bucket(INTERVAL 10 SECOND, t) AS b, avg(v) AS x FROM events GROUP BY ALL)
          SELECT k, last_value(x IGNORE NULLS) OVER (PARTITION BY k ORDER BY b) AS x
          FROM (SELECT DISTINCT k FROM means) CROSS JOIN range(TIMESTAMP '%s', TIMESTAMP '%s', INTERVAL 10 SECOND) steps (b)
          LEFT JOIN means USING (k, b))
        GROUP BY k""",
        "SELECT k, count(x), sum(x) FROM (SELECT t, k, avg(v) AS x FROM events SAMPLE BY 10s FILL(PREV))");

    private final String label;
    private final String tufaSql;
    private final String duckDbSql;
    private final String questDbSql;

    Ask(String label, String tufaSql, String duckDbSql, String questDbSql) {
      this.label = label;
      this.tufaSql = tufaSql;
      this.duckDbSql = duckDbSql;
      this.questDbSql = questDbSql;
    }
  }

  @Override
  public String name() {
    return "buckets";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Events events = Events.generate(Events.Shape.SKEWED, ROWS);
    String start = Values.format(DataType.TIMESTAMP, events.time(0));
    String finish = Values.format(DataType.TIMESTAMP, events.time(ROWS));
    try (Scratch scratch = Scratch.create()) {
      Path folder = scratch.folder().resolve("tufa");
      DataFolder.fill(
          folder, "events", TufaRules.STREAM, engine -> TufaRules.append(engine, events));
      try (Connection tufa = Folders.open(folder);
          Connection duckDb = DuckDb.connect(scratch.folder().resolve("peer.duckdb").toString());
          QuestDb questDb = new QuestDb()) {
        questDb.load(events);
        DuckDb.load(duckDb, events);
        new Sql(duckDb)
            .run(
                "CREATE OR REPLACE TABLE events AS SELECT epoch_ms(t) AS t, k, v FROM events",
                "CHECKPOINT");
        for (Ask query : choices.among(List.of(Ask.values()))) {
          String duckDbSql = query.duckDbSql.formatted(start, finish);
          Totals expected = Totals.of(duckDb, duckDbSql);
          report.times(
              "History, skewed keys: " + query.label + ", ms",
              Folders.millis(expected, tufa, query.tufaSql.formatted(start, finish)),
              Map.of(
                  "DuckDB",
                  Folders.millis(expected, duckDb, duckDbSql),
                  "QuestDB",
                  QuestDbFleet.millis(questDb, expected, query.questDbSql)),
              TARGET);
        }
      }
    }
  }
}
