package dev.tufa.bench.peers;

import dev.tufa.bench.harness.Scratch;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.Queries;
import dev.tufa.bench.workload.Workload;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** DuckDB in memory, on every core. */
public class DuckDb implements Contender {
  private @Nullable Connection connection;

  /** The same in a file, which is closed and opened again once it is filled. */
  public static final class InFile extends DuckDb {
    private final Scratch scratch = Scratch.create();

    public InFile() throws IOException {}

    @Override
    Connection filled(Events events) throws SQLException {
      String file = scratch.folder().resolve("events.duckdb").toString();
      try (Connection writer = connect(file)) {
        load(writer, events);
      }
      return connect(file);
    }

    @Override
    public void close() throws SQLException, IOException {
      super.close();
      scratch.close();
    }
  }

  Connection filled(Events events) throws SQLException {
    Connection memory = connect();
    load(memory, events);
    return memory;
  }

  /** A new database in memory, which fetches no extension. */
  public static DuckDBConnection connect() throws SQLException {
    return connect("");
  }

  /** The same, in a file. */
  public static DuckDBConnection connect(String file) throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    offline.setProperty("autoload_known_extensions", "false");
    return (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:" + file, offline);
  }

  @Override
  public boolean supports(Workload workload) {
    return workload != Workload.W7;
  }

  private static String sql(Workload workload) {
    return switch (workload) {
      case W1 -> "SELECT t, k FROM events WHERE v > 80";
      case W2 ->
          """
          SELECT t, k FROM (
            SELECT (t // 10000 + 1) * 10000 AS t, k, sum(v) AS s, count(v) AS n
            FROM events GROUP BY ALL)
          WINDOW w AS (PARTITION BY k ORDER BY t RANGE 50000 PRECEDING)
          QUALIFY sum(s) OVER w / sum(n) OVER w > 60""";
      case W3 ->
          """
          SELECT t, k FROM (
            SELECT t, k, v, count(v) OVER w AS n, sum(v) OVER w AS s, sum(v * v) OVER w AS q
            FROM events
            WINDOW w AS (PARTITION BY k ORDER BY t ROWS BETWEEN 100 PRECEDING AND 1 PRECEDING))
          WHERE n > 1 AND v > s / n + 3 * sqrt(greatest(q - s * s / n, 0) / (n - 1))""";
      case W4 ->
          """
          SELECT t, k FROM events
          QUALIFY v > median(v) OVER (PARTITION BY k ORDER BY t ROWS 99 PRECEDING) + 20""";
      case W5 ->
          """
          SELECT t, k FROM events
          QUALIFY sum((v > 80)::INTEGER) OVER (PARTITION BY k ORDER BY t RANGE 60000 PRECEDING)
            >= 10""";
      case W6 ->
          """
          SELECT c.t, c.k FROM (SELECT t, k FROM events WHERE v > 80) a
          ASOF JOIN (SELECT t, k FROM events WHERE v < 45) b ON a.k = b.k AND a.t < b.t
          ASOF JOIN (SELECT t, k FROM events WHERE v > 60) c ON b.k = c.k AND b.t < c.t
          WHERE c.t - a.t <= 30000""";
      case W7 -> throw new IllegalArgumentException(workload.name());
    };
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws SQLException {
    if (connection == null) {
      connection = filled(events);
    }
    return Queries.time(connection, sql(workload), answer);
  }

  /** Makes the table {@code events}, with times as numbers. */
  public static void load(Connection connection, Events events) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE raw (t BIGINT, k VARCHAR, v DOUBLE)");
      try (DuckDBAppender rows = ((DuckDBConnection) connection).createAppender("raw")) {
        for (int i = 0; i < events.count(); i++) {
          rows.beginRow().append(events.time(i)).append(events.key(i));
          rows.append(events.boxedValue(i)).endRow();
        }
      }
      statement.execute("CREATE TYPE sensor AS ENUM (SELECT DISTINCT k FROM raw)");
      statement.execute("CREATE TABLE events AS SELECT t, k::sensor AS k, v FROM raw");
      statement.execute("DROP TABLE raw");
    }
  }

  @Override
  public void close() throws SQLException, IOException {
    if (connection != null) {
      connection.close();
    }
  }
}
