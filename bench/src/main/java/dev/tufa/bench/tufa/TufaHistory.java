package dev.tufa.bench.tufa;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.bench.workload.Answer;
import dev.tufa.bench.workload.Contender;
import dev.tufa.bench.workload.Events;
import dev.tufa.bench.workload.PlainRules;
import dev.tufa.bench.workload.Queries;
import dev.tufa.bench.workload.Workload;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Function;

/** A query through embedded JDBC, over stored rows. */
public final class TufaHistory implements Contender {
  private final Engine engine;
  private final Connection connection;
  private final Function<Workload, String> queries;
  private boolean loaded;

  public TufaHistory() {
    this(TufaHistory::usualQuery);
  }

  /** Over a data folder that holds the events already. */
  public TufaHistory(Path folder) {
    this(EngineConfig.inMemory().withData(folder), TufaHistory::usualQuery);
    loaded = true;
  }

  public TufaHistory(Function<Workload, String> queries) {
    this(EngineConfig.inMemory(), queries);
  }

  private TufaHistory(EngineConfig config, Function<Workload, String> queries) {
    engine = Engine.open(config);
    connection = EmbeddedDriver.connect(engine);
    this.queries = queries;
  }

  private static String usualQuery(Workload workload) {
    return TufaRules.query(workload, PlainRules.FRAME_ROWS);
  }

  @Override
  public boolean supports(Workload workload) {
    return true;
  }

  @Override
  public long run(Workload workload, Events events, Answer answer) throws SQLException {
    if (!loaded) {
      execute(TufaRules.STREAM);
      TufaRules.append(engine, events);
      loaded = true;
    }
    String query = queries.apply(workload);
    if (workload != Workload.W6) {
      return Queries.time(connection, query, answer);
    }
    // A pattern is run on history by creating it.
    long began = System.nanoTime();
    execute(TufaRules.PATTERN);
    long nanos = System.nanoTime() - began + Queries.time(connection, query, answer);
    execute("DROP PATTERN dips");
    return nanos;
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    engine.close();
  }
}
