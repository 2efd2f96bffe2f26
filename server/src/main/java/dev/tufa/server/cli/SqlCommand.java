package dev.tufa.server.cli;

import dev.tufa.jdbc.backend.Backend;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "sql",
    description =
        "Runs statements separated by ';' and stops at the first error. Without -f or -e, opens sqlline.")
final class SqlCommand extends Subcommand {
  @Mixin private final Target target = new Target();

  @Option(
      names = "--format",
      paramLabel = "table|csv|json",
      description = "How rows are printed (default: table).")
  private ResultPrinter.Style format = ResultPrinter.Style.TABLE;

  @Option(
      names = "-f",
      paramLabel = "FILE",
      description = "A file of statements, or - for standard input.")
  private @Nullable String file;

  @Option(names = "-e", paramLabel = "SQL", description = "The statements.")
  private @Nullable String text;

  @Override
  public Integer call() throws IOException, SQLException {
    if (file != null && text != null) {
      throw misuse("Give -f or -e, not both.");
    }
    // Statements from a pipe are a script too.
    boolean interactive = file == null && text == null && streams().console != null;
    String script =
        interactive ? null : text != null ? text : readScript(file == null ? "-" : file);
    return target.run(this, connector -> run(connector, script));
  }

  private int run(Shell.Connector connector, @Nullable String script)
      throws IOException, SQLException {
    if (script == null) {
      return Shell.run(connector, format);
    }
    try (Connection connection = connector.connect()) {
      new ScriptRunner(
              connection.unwrap(Backend.class),
              new ResultPrinter(format, streams().out),
              streams().err)
          .run(script);
    }
    return 0;
  }
}
