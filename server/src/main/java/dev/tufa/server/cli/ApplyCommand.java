package dev.tufa.server.cli;

import dev.tufa.adapter.parse.SqlText;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "apply",
    description =
        "Makes Tufa match a script of CREATE statements: all of it, or nothing. It never drops stored rows.")
final class ApplyCommand extends Subcommand {
  @Mixin private final Target target = new Target();

  @Option(
      names = "-f",
      paramLabel = "FILE",
      required = true,
      arity = "1..*",
      description = "Files of statements, in any order, or - for standard input.")
  private List<String> files = List.of();

  @Option(
      names = "--dry-run",
      description =
          "Checks the script and says what would happen. With neither --data nor --url, it starts from nothing.")
  private boolean isDryRun;

  @Option(
      names = "--prune",
      description = "Drops the rules, views, sources and sinks that the script lacks.")
  private boolean prunes;

  @Override
  public Integer call() throws IOException, SQLException {
    if (target.isInMemory() && !isDryRun) {
      throw misuse("Give --data or --url, or --dry-run to check the script alone.");
    }
    List<String> scripts = new ArrayList<>();
    for (String file : files) {
      scripts.add(SqlText.string(readScript(file)) + " AS " + SqlText.string(file));
    }
    String sql =
        "APPLY %s WITH (prune = %s, dry_run = %s)"
            .formatted(String.join(", ", scripts), prunes, isDryRun);
    return target.run(this, connector -> apply(connector, sql));
  }

  private int apply(Shell.Connector connector, String sql) throws SQLException {
    Map<String, Integer> counts = new HashMap<>();
    try (Connection connection = connector.connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        String action = rows.getString("action");
        counts.merge(action, 1, Integer::sum);
        streams()
            .out
            .printf(
                "%-6s  %s %s%s%n",
                action,
                rows.getString("kind").toLowerCase(Locale.ROOT),
                SqlText.name(rows.getString("name")),
                action.equals("keep") ? " (not in the script)" : "");
      }
    }
    streams()
        .out
        .printf(
            isDryRun
                ? "Dry run: %d to create, %d to change, %d to drop, %d unchanged.%n"
                : "%d created, %d changed, %d dropped, %d unchanged.%n",
            counts.getOrDefault("create", 0),
            counts.getOrDefault("change", 0),
            counts.getOrDefault("drop", 0),
            counts.getOrDefault("leave", 0));
    return 0;
  }
}
