package dev.tufa.bench.joins;

import dev.tufa.adapter.engine.Appender;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.peers.DuckDb;
import dev.tufa.bench.peers.QuestDb;
import dev.tufa.bench.tufa.DataFolder;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Queries;
import dev.tufa.testing.Sql;
import io.questdb.griffin.SqlException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * An ASOF join of two feeds with skewed keys, in a reopened data folder, a DuckDB file and QuestDB.
 */
public final class HistoryJoinsBenchmark implements Benchmark {
  private static final int EVENTS = Integer.getInteger("bench.rows", 10_000_000);
  private static final double TARGET = 2;
  private static final String QUESTDB_SQL =
      "SELECT a.t, a.k FROM a ASOF JOIN b ON (k) WHERE a.v > b.v + 35";

  @Override
  public String name() {
    return "joins-history";
  }

  @Override
  public void run(Choices choices, Report report) throws Exception {
    Events events = Events.generate(Events.Shape.SKEWED, EVENTS);
    Answer expected = TimeJoin.ASOF.answer(events);
    String sql = TimeJoin.ASOF.sql;
    try (Scratch scratch = Scratch.create()) {
      Path folder = scratch.folder().resolve("tufa");
      fill(folder, events);
      try (Connection tufa = DriverManager.getConnection("jdbc:tufa:" + folder);
          Connection duckDb = DuckDb.connect(scratch.folder().resolve("peer.duckdb").toString());
          QuestDb questDb = new QuestDb()) {
        double own = rate(expected, found -> Queries.time(tufa, sql, found));
        fill(duckDb, events);
        fill(questDb, events);
        report.rates(
            "On disk: ASOF join, skewed keys, M rows/s",
            own,
            Map.of(
                "DuckDB", rate(expected, found -> Queries.time(duckDb, sql, found)),
                "QuestDB", rate(expected, found -> questDb.time(QUESTDB_SQL, found))),
            TARGET);
      }
    }
  }

  private static double rate(Answer expected, Answer.Attempt attempt) {
    return Rounds.bestRateOrNaN(EVENTS, expected.checking("The ASOF join", attempt));
  }

  private static int[] rowsOf(String feed, Events events) {
    return IntStream.range(0, events.count())
        .filter(event -> TimeJoin.isOfB(events, event) == feed.equals("b"))
        .toArray();
  }

  private static void fill(Path folder, Events events) throws SQLException {
    for (String feed : TufaJoins.FEEDS) {
      DataFolder.fill(
          folder,
          feed,
          TufaJoins.create(feed),
          engine -> {
            try (Appender appender = engine.appender(feed)) {
              for (int event : rowsOf(feed, events)) {
                TufaRules.append(appender, events, event);
              }
            }
          });
    }
  }

  private static void fill(Connection duckDb, Events events) throws SQLException {
    DuckDb.load(duckDb, events);
    new Sql(duckDb)
        .run(
            "CREATE TABLE a AS " + TimeJoin.A,
            "CREATE TABLE b AS " + TimeJoin.B,
            "DROP TABLE events",
            "CHECKPOINT");
  }

  private static void fill(QuestDb questDb, Events events) throws SqlException {
    questDb.load(events);
    String create = "CREATE TABLE %s AS (%s) TIMESTAMP(t) PARTITION BY DAY BYPASS WAL";
    questDb.execute(create.formatted("a", TimeJoin.A));
    questDb.execute(create.formatted("b", TimeJoin.B));
  }
}
