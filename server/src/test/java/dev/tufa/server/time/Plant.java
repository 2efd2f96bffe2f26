package dev.tufa.server.time;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.storage.disk.Backups;
import dev.tufa.testing.Sql;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** An engine with a hand-set clock, and a stream {@code s (time, k, v)} of readings. */
final class Plant implements AutoCloseable {
  static final long SECOND = 1000;
  static final long MINUTE = 60 * SECOND;
  static final long HOUR = 60 * MINUTE;
  static final long DAY = 24 * HOUR;
  static final long START = Instant.parse("2025-03-01T10:00:00Z").toEpochMilli();
  static final long YEAR_2100 = Instant.parse("2100-01-01T00:00:00Z").toEpochMilli();

  record Reading(long time, String key, double value) {}

  private final AtomicLong now = new AtomicLong(START);
  private Path folder;
  private Engine engine;
  Sql sql;

  /** A null folder means in memory. {@code options} follow the stream's columns. */
  Plant(Path folder, String options) throws SQLException {
    this.folder = folder;
    open();
    sql.run("CREATE STREAM s (time TIMESTAMP, k VARCHAR, v DOUBLE) " + options);
  }

  private void open() {
    engine =
        Engine.open(
            EngineConfig.inMemory()
                .withData(folder)
                .withClock(() -> Instant.ofEpochMilli(now.get())));
    sql = new Sql(EmbeddedDriver.connect(engine));
  }

  static LocalDateTime at(long time) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC);
  }

  static String literal(long time) {
    return "TIMESTAMP '%1$tF %1$tT.%1$tL'".formatted(at(time));
  }

  /** Moves the clock on, and lets the timers fire. */
  void waitUntil(long time) {
    now.set(time);
    engine.catalog().store().runTimers();
  }

  /** One INSERT. */
  void send(List<Reading> rows) throws SQLException {
    if (!rows.isEmpty()) {
      sql.insert("s", rows.stream().map(r -> List.of(at(r.time), r.key, r.value)).toList());
    }
  }

  void restart() throws SQLException {
    close();
    open();
  }

  /** Goes on from what a kill would leave: the last commit, with no last snapshot. */
  void crash() throws SQLException {
    Path image = folder.resolveSibling(folder.getFileName() + "+");
    Backups.copy(folder, image);
    folder = image;
    restart();
  }

  @Override
  public void close() throws SQLException {
    try {
      sql.close();
    } finally {
      engine.close();
    }
  }
}
