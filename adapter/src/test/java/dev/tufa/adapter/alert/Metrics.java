package dev.tufa.adapter.alert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tufa.adapter.ClockedEngine;
import dev.tufa.adapter.engine.Appender;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.storage.log.HistoryReader;
import dev.tufa.storage.log.LogEntry;
import dev.tufa.storage.log.StreamLog;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A stream of hosts' CPU readings, with times as seconds from the start of the test's clock. */
final class Metrics implements AutoCloseable {
  final ClockedEngine sql;
  private final long origin;

  Metrics(Path folder) {
    this(folder, "");
  }

  Metrics(Path folder, String options) {
    sql = new ClockedEngine(folder);
    origin = sql.clock.get();
    sql.run("CREATE STREAM metrics (time TIMESTAMP, host VARCHAR, cpu DOUBLE) " + options);
  }

  /** Makes the alert {@code a}, by host. */
  void alert(String clauses) {
    sql.run("CREATE OR REPLACE ALERT a ON metrics PARTITION BY host " + clauses);
  }

  /** Sends readings at once. Each is "second host cpu". */
  void insert(String... readings) {
    try (Appender rows = sql.engine().appender("metrics")) {
      for (String reading : readings) {
        String[] parts = reading.split(" ", -1);
        rows.appendRow(
            origin + 1000 * Long.parseLong(parts[0]),
            parts[1],
            parts[2].equals("NULL") ? null : Double.valueOf(parts[2]));
      }
    }
  }

  /** Sends each reading when the clock shows its time. */
  void live(String... readings) {
    for (String reading : readings) {
      at(Long.parseLong(reading.split(" ", -1)[0]));
      insert(reading);
    }
  }

  /** One reading of the host h for each value, from second 0. */
  void series(int secondsApart, String values) {
    String[] each = values.split(" ", -1);
    insert(
        IntStream.range(0, each.length)
            .mapToObj(i -> i * secondsApart + " h " + each[i])
            .toArray(String[]::new));
  }

  void at(long second) {
    sql.clock.set(origin + second * 1000);
  }

  /** The alert's rows, each as "second host state since". */
  List<String> transitions() {
    return describe(
        sql.engine().catalog().scope().relation("a") instanceof StreamRelation rows
            ? rows.log()
            : null);
  }

  /** What a sink on the alert gets, likewise. */
  List<String> deliveries() {
    return describe(sql.engine().catalog().scope().find("a").orElseThrow().object().logForSinks());
  }

  private List<String> describe(StreamLog log) {
    assertThat(sql.engine().catalog().store().catchUp(log, () -> false)).isEmpty();
    List<String> lines = new ArrayList<>();
    HistoryReader reader = log.history();
    for (LogEntry entry = reader.next(); entry != null; entry = reader.next()) {
      for (int i = 0; i < entry.rows().size(); i++) {
        Object[] row = entry.rows().row(i);
        lines.add("%d %s %s %d".formatted(second(row[0]), row[1], row[2], second(row[3])));
      }
    }
    return lines;
  }

  private long second(Object time) {
    return Math.floorDiv((Long) time - origin, 1000);
  }

  /** The rows of the SQL that EXPLAIN ALERT shows, when run by hand. */
  List<String> explained() {
    return sql.run(sql.run("EXPLAIN ALERT a").get(0));
  }

  @Override
  public void close() {
    sql.close();
  }
}
