package dev.tufa.server.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tufa.server.fixture.TestServer;
import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** Starts PostgreSQL's real clients against a server on loopback. */
final class Clients {
  private Clients() {}

  static String url(TestServer server) {
    return "jdbc:postgresql://127.0.0.1:" + server.address().getPort() + "/tufa";
  }

  /** Properties come as name and value. */
  static Connection pgjdbc(TestServer server, String... properties) throws SQLException {
    Properties all = new Properties();
    for (int i = 0; i < properties.length; i += 2) {
      all.setProperty(properties[i], properties[i + 1]);
    }
    return DriverManager.getConnection(url(server), all);
  }

  /** A program that finds the server, and no other, through libpq's variables. */
  static ProcessBuilder program(
      TestServer server, String user, String password, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST",
                "127.0.0.1",
                "PGPORT",
                Integer.toString(server.address().getPort()),
                "PGUSER",
                user,
                "PGPASSWORD",
                password,
                "PGDATABASE",
                "tufa",
                "LC_ALL",
                "C.UTF-8"));
    return builder;
  }

  static ProcessBuilder psql(TestServer server, String user, String password, String... commands) {
    List<String> command =
        new ArrayList<>(List.of(Prerequisites.program("psql").toString(), "-XwAt"));
    Stream.of(commands).forEach(each -> command.addAll(List.of("-c", each)));
    return program(server, user, password, command);
  }

  /** All that a program prints, errors included. */
  static String output(ProcessBuilder program, String input) throws IOException {
    Process process = program.start();
    try {
      try (OutputStream in = process.getOutputStream()) {
        in.write(input.getBytes(UTF_8));
      }
      return new String(process.getInputStream().readAllBytes(), UTF_8);
    } finally {
      process.destroy();
    }
  }
}
