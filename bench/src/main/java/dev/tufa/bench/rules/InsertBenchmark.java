package dev.tufa.bench.rules;

import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.harness.Benchmark;
import dev.tufa.bench.harness.Choices;
import dev.tufa.bench.harness.Report;
import dev.tufa.bench.harness.Rounds;
import dev.tufa.bench.tufa.Detectors;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Workload;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Values;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.StringJoiner;

/**
 * Rows through embedded JDBC, in memory. Tufa runs the 3 sigma detector on them, and its anomalies
 * are checked.
 */
public final class InsertBenchmark implements Benchmark {
  private static final int KEYS = 100;
  private static final int ROWS_PER_BATCH = 1000;
  private static final String INSERT = "INSERT INTO events VALUES ";

  private enum Way {
    LITERAL("one row of literals per INSERT", 20_000),
    LITERALS("1,000 rows of literals per INSERT", 100_000),
    PREPARED("one row per prepared INSERT", 100_000),
    BATCH("prepared batches of 1,000", 2_000_000);

    final String label;
    final int rows;

    Way(String label, int rows) {
      this.label = label;
      this.rows = rows;
    }
  }

  @Override
  public String name() {
    return "inserts";
  }

  @Override
  public void run(Choices choices, Report report) {
    for (Way way : choices.among(List.of(Way.values()))) {
      Events events = Events.generate(Events.Shape.STANDARD, KEYS, way.rows);
      Answer expected = PlainRules.answer(Workload.W3, events);
      double tufa =
          Rounds.bestRateOrNaN(
              events.count(), expected.checking(way.label, found -> intoTufa(way, events, found)));
      report.alone("Embedded JDBC, " + way.label + ", K rows/s", 1000 * tufa);
    }
  }

  private static long intoTufa(Way way, Events events, Answer answer) throws SQLException {
    try (Detectors detector = new Detectors(List.of(Metric.MOVING.rule));
        Connection connection = EmbeddedDriver.connect(detector.engine())) {
      long began = System.nanoTime();
      insert(connection, way, events);
      detector.read(answer);
      return System.nanoTime() - began;
    }
  }

  private static void insert(Connection connection, Way way, Events events) throws SQLException {
    switch (way) {
      case LITERAL -> insertLiterals(connection, events, 1);
      case LITERALS -> insertLiterals(connection, events, ROWS_PER_BATCH);
      case PREPARED, BATCH -> insertPrepared(connection, events, way == Way.BATCH);
    }
  }

  private static void insertLiterals(Connection connection, Events events, int rowsAtOnce)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (int from = 0; from < events.count(); from += rowsAtOnce) {
        StringJoiner sql = new StringJoiner(", ", INSERT, "");
        for (int i = from; i < from + rowsAtOnce; i++) {
          sql.add(TufaRules.literals(events, i));
        }
        statement.executeUpdate(sql.toString());
      }
    }
  }

  private static void insertPrepared(Connection connection, Events events, boolean inBatches)
      throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(INSERT + "(?, ?, ?)")) {
      for (int i = 0; i < events.count(); i++) {
        insert.setObject(1, Values.toJava(DataType.TIMESTAMP, events.time(i)));
        insert.setString(2, events.key(i));
        insert.setDouble(3, events.value(i));
        if (!inBatches) {
          insert.executeUpdate();
          continue;
        }
        insert.addBatch();
        if ((i + 1) % ROWS_PER_BATCH == 0) {
          insert.executeBatch();
        }
      }
    }
  }
}
