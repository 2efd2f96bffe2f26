package dev.tufa.connectors.notify;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.testing.Sql;
import java.net.URI;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** An engine with a stream of hosts' loads, and a clock that a test can put forward or back. */
final class Hosts implements AutoCloseable {
  static final String STREAM = "CREATE STREAM metrics (time TIMESTAMP, host VARCHAR, cpu DOUBLE)";
  static final String ALERT =
      "CREATE OR REPLACE ALERT cpu_high ON metrics PARTITION BY host WHEN cpu > 90";

  final AtomicLong aheadMillis = new AtomicLong();

  private final EngineConfig config;
  private Engine engine;
  private Sql sql;
  private long lastMillis;

  /** In memory without a folder, and with no links without a {@code console}. */
  Hosts(Path folder, String console) throws SQLException {
    config =
        EngineConfig.inMemory()
            .withData(folder)
            .withClock(() -> Instant.now().plusMillis(aheadMillis.get()))
            .withExternalUrl(console == null ? null : URI.create(console));
    open();
    run(STREAM);
  }

  Hosts() throws SQLException {
    this(null, null);
  }

  void open() throws SQLException {
    engine = Engine.open(config);
    sql = new Sql(EmbeddedDriver.connect(engine));
  }

  Engine engine() {
    return engine;
  }

  void run(String... statements) throws SQLException {
    sql.run(statements);
  }

  List<String> lines(String query) throws SQLException {
    return sql.lines(query);
  }

  String text(String query) throws SQLException {
    return sql.text(query);
  }

  String status() throws SQLException {
    return text("SELECT status, lag_rows, last_error FROM sys.connectors");
  }

  /** One reading of each host, dated now by this engine's clock. */
  void report(double cpu, String... hosts) throws SQLException {
    lastMillis = Math.max(lastMillis + 1, config.clock().millis());
    run(insert(Instant.ofEpochMilli(lastMillis), cpu, List.of(hosts)));
  }

  static String insert(Instant time, double cpu, List<String> hosts) {
    LocalDateTime local =
        LocalDateTime.ofInstant(time.truncatedTo(ChronoUnit.MILLIS), ZoneOffset.UTC);
    return hosts.stream()
        .map(host -> "('%s', %s, %s)".formatted(local, SqlText.string(host), cpu))
        .collect(joining(", ", "INSERT INTO metrics VALUES ", ""));
  }

  /** Names of which none is part of another. */
  static String[] fleet(String prefix, int size) {
    return IntStream.range(0, size)
        .mapToObj(i -> "%s%04d".formatted(prefix, i))
        .toArray(String[]::new);
  }

  @Override
  public void close() throws SQLException {
    sql.close();
    engine.close();
  }
}
