package dev.tufa.bench.remote;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.bench.tufa.TufaRules;
import dev.tufa.server.endpoint.ServerConfig;
import dev.tufa.server.endpoint.TufaServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Tufa's server and its own driver, which has no fetch size to set. */
final class TufaEndpoint implements Endpoint, AutoCloseable {
  private final Engine engine;
  private final TufaServer server;

  TufaEndpoint(@Nullable Path data) {
    engine = Engine.open(EngineConfig.inMemory().withData(data));
    server = TufaServer.start(engine, new ServerConfig(data, ServerConfig.LOOPBACK, 0));
  }

  int port() {
    return server.address().getPort();
  }

  @Override
  public Connection connect(int fetchRows) throws SQLException {
    return DriverManager.getConnection(server.jdbcUrl());
  }

  @Override
  public void clear() throws SQLException {
    run("DROP STREAM IF EXISTS events");
    run(TufaRules.STREAM);
  }

  @Override
  public String watch() throws SQLException {
    run("CREATE DETECTOR hot ON events PARTITION BY k METRICS (v > 80)");
    return "SELECT STREAM t FROM hot";
  }

  private void run(String sql) throws SQLException {
    try (Connection connection = connect(0);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  public void close() {
    server.close();
    engine.close();
  }
}
