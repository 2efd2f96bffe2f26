package dev.tufa.testing.servers;

import dev.tufa.testing.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A MariaDB server of its own, with no logins. It reads none of the machine's settings. */
public final class MariaDb implements TestServer {
  private final int port = Loopback.freePort();
  private final Path program = Prerequisites.program("mariadbd");
  private final Path folder;
  private final List<String> settings;
  private @Nullable Process process;

  /** {@code settings} are further arguments of the server. */
  public MariaDb(Path folder, String... settings) throws IOException, InterruptedException {
    this.folder = folder;
    this.settings = List.of(settings);
    // To the server, a folder is a database.
    Files.createDirectories(folder.resolve("data/plant"));
    start();
  }

  public String url() {
    return "jdbc:mariadb://127.0.0.1:" + port + "/plant";
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url());
  }

  @Override
  public void start() throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + folder.resolve("data"),
                "--socket=" + folder.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--skip-grant-tables",
                "--innodb-log-file-size=8M"));
    command.addAll(settings);
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    Loopback.eventually(() -> connect().close());
  }

  @Override
  public void stop() throws InterruptedException {
    if (process != null) {
      process.destroy();
      process.waitFor();
      process = null;
    }
  }
}
