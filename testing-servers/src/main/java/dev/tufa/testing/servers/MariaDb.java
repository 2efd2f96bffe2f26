package dev.tufa.testing.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** A MariaDB server of its own, with no logins. It reads none of the machine's settings. */
public final class MariaDb extends ServerProgram {
  private final List<String> settings;

  /** {@code settings} are further arguments of the server. */
  public MariaDb(Path folder, String... settings) throws IOException, InterruptedException {
    super("mariadbd", folder);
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
  List<String> arguments() {
    return Stream.concat(
            Stream.of(
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + folder.resolve("data"),
                "--socket=" + folder.resolve("socket"),
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--skip-grant-tables",
                "--innodb-log-file-size=8M"),
            settings.stream())
        .toList();
  }

  @Override
  void probe() throws SQLException {
    connect().close();
  }
}
