package dev.tufa.adapter.durability;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.storage.disk.Backups;
import dev.tufa.storage.store.Store;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.DoubleStream;

/** An engine with a hand-set clock, which starts on 1 March 2024 at 10:00, used through JDBC. */
final class Site implements AutoCloseable {
  private static final Instant START = Instant.parse("2024-03-01T10:00:00Z");

  private final AtomicLong millis = new AtomicLong(START.toEpochMilli());
  private Path folder;
  private Engine engine;
  private Connection connection;

  /** A null folder means in memory. */
  Site(Path folder) {
    this.folder = folder;
    open();
  }

  private void open() {
    engine =
        Engine.open(
            EngineConfig.inMemory()
                .withData(folder)
                .withClock(() -> Instant.ofEpochMilli(millis.get())));
    connection = EmbeddedDriver.connect(engine);
  }

  void restart() {
    stopFor(Duration.ZERO);
  }

  void stopFor(Duration time) {
    close();
    pass(time);
    open();
  }

  /** Goes on from what a kill would leave: the last commit, with no last snapshot. */
  void crash() {
    crashFor(Duration.ZERO);
  }

  void crashFor(Duration time) {
    Path image = folder.resolveSibling(folder.getFileName() + "+");
    Backups.copy(folder, image);
    folder = image;
    stopFor(time);
  }

  void pass(Duration time) {
    millis.addAndGet(time.toMillis());
  }

  void maintain() {
    store().maintain();
  }

  Store store() {
    return engine.catalog().store();
  }

  Connection connection() {
    return connection;
  }

  /** Runs statements, and returns their warnings. */
  @CanIgnoreReturnValue
  List<String> run(String... statements) {
    List<String> warnings = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
        for (SQLWarning each = statement.getWarnings();
            each != null;
            each = each.getNextWarning()) {
          warnings.add(each.getMessage());
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
    return warnings;
  }

  /** Adds a row to {@code s (time, k, v)}. A bare time of day is on the clock's first day. */
  @CanIgnoreReturnValue
  List<String> add(String time, String key, double value) {
    return run(
        "INSERT INTO s VALUES (TIMESTAMP '%s', '%s', %s)"
            .formatted(time.contains(" ") ? time : "2024-03-01 " + time, key, value));
  }

  /** Adds one row a step for one key, from the start of 2020. */
  void addSeries(Duration step, DoubleStream values) throws SQLException {
    long first = Long.parseLong(rows("SELECT count(*) FROM s").get(0));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO s VALUES (?, 'a', ?)")) {
      for (double value : values.toArray()) {
        insert.setObject(1, LocalDateTime.of(2020, 1, 1, 0, 0).plus(step.multipliedBy(first++)));
        insert.setDouble(2, value);
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  /** Each row's values, joined by "|". */
  List<String> rows(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString().replace("2024-03-01 ", "").replace(":00.000", ":00"));
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    } finally {
      engine.close();
    }
  }
}
