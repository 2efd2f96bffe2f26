package dev.tufa.server.cli;

import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

@CommandLine.Command(
    name = "dump",
    description = "Prints every object as a script for 'tufa apply', without rows or secrets.")
final class DumpCommand extends Subcommand {
  @Mixin private final Target target = new Target();

  @Override
  public Integer call() throws IOException, SQLException {
    target.requireExisting(this);
    return target.run(this, this::dump);
  }

  private int dump(Shell.Connector connector) throws SQLException {
    try (Connection connection = connector.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SHOW CREATE ALL")) {
      while (rows.next()) {
        streams().out.printf("%s;%n%n", rows.getString(1));
      }
    }
    return 0;
  }
}
