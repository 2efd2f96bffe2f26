package dev.tufa.server.cli;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.jdbc.EmbeddedDriver;
import dev.tufa.client.driver.RemoteDriver;
import dev.tufa.jdbc.driver.BaseDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * The options that say which Tufa a command works on: a server, a data folder, or one in memory.
 */
final class Target {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "A data folder. With neither this nor --url, all is in memory.")
  private @Nullable Path data;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "A server, such as jdbc:tufa:http://127.0.0.1:8765.")
  private @Nullable String url;

  @Option(
      names = "--user",
      paramLabel = "NAME",
      description = "Logs in, with the password from TUFA_PASSWORD or the terminal.")
  private @Nullable String user;

  @Option(
      names = "--certificate",
      paramLabel = "FILE",
      description = "The server's certificate, if it made its own.")
  private @Nullable Path certificate;

  @Mixin private final EngineOptions engineOptions = new EngineOptions();

  interface Work {
    int run(Shell.Connector connector) throws IOException, SQLException;
  }

  boolean isInMemory() {
    return data == null && url == null;
  }

  void requireExisting(Subcommand command) {
    if (isInMemory() && engineOptions.isEmpty()) {
      throw command.misuse("Give --data, --url or --model.");
    } else if (data != null && !Files.isDirectory(data)) {
      throw command.misuse("There is no data folder " + data + ".");
    }
  }

  /** Returns the work's exit status. */
  int run(Subcommand command, Work work) throws IOException, SQLException {
    if (url != null && (data != null || !engineOptions.isEmpty())) {
      throw command.misuse(
          "With --url, it is 'tufa serve' that takes --data, --model, --properties and --lib.");
    } else if (url != null) {
      return work.run(connectorTo(command, url));
    }
    Engine engine = engineOptions.open(data);
    try (Cleanup unused = new Cleanup(engine::close)) {
      return work.run(() -> EmbeddedDriver.connect(engine));
    }
  }

  private Shell.Connector connectorTo(Subcommand command, String address) {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
      properties.setProperty("password", Passwords.read(command.streams(), user));
    }
    if (certificate != null) {
      properties.setProperty("certificate", certificate.toString());
    }
    String full =
        address.replaceFirst("^(jdbc:avatica:remote:url=)?(?=https?://)", BaseDriver.PREFIX);
    if (!full.startsWith(BaseDriver.PREFIX)) {
      throw command.misuse("The URL is not of the form jdbc:tufa:http://HOST:PORT.");
    }
    BaseDriver driver =
        new RemoteDriver().acceptsURL(full) ? new RemoteDriver() : new EmbeddedDriver();
    return () -> requireNonNull(driver.connect(full, properties));
  }
}
