package dev.tufa.server.durability;

import dev.tufa.server.cli.Main;
import dev.tufa.testing.Sql;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** {@code tufa serve} on a free loopback port, in a process of its own. Closing is a SIGKILL. */
final class ServerProcess implements AutoCloseable {
  private static final String READY = "Tufa is ready at ";

  private final Process process;
  private final Path log;
  private String url;

  ServerProcess(Path data, String... javaOptions) throws IOException {
    this(data, 0, javaOptions);
  }

  private ServerProcess(Path data, int port, String... javaOptions) throws IOException {
    log = data.resolveSibling("server.log");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of(javaOptions));
    command.addAll(
        List.of(
            "-XX:+UseSerialGC",
            "-Djava.io.tmpdir=" + Files.createDirectories(data.resolveSibling("tmp")),
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    command.addAll(List.of("serve", "--data", data.toString(), "--port", Integer.toString(port)));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  /** A server that is quick to start, and slower to run. */
  static ServerProcess brief(Path data) throws IOException {
    return brief(data, 0);
  }

  static ServerProcess brief(Path data, int port) throws IOException {
    return new ServerProcess(data, port, "-XX:TieredStopAtLevel=1");
  }

  /** Waits until the server is ready. */
  synchronized Sql connect() throws IOException, SQLException {
    if (url == null) {
      String line = process.inputReader(StandardCharsets.UTF_8).readLine();
      if (line == null) {
        throw new IOException("The server has ended: " + log());
      }
      url = line.substring(READY.length());
    }
    Properties properties = new Properties();
    properties.setProperty("reconnectSeconds", "0");
    return new Sql(DriverManager.getConnection(url, properties));
  }

  /** After {@link #connect}. */
  synchronized URI address() {
    return URI.create(url.substring(url.indexOf("http")));
  }

  long pid() {
    return process.pid();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
