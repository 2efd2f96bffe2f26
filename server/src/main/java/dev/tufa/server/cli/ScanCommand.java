package dev.tufa.server.cli;

import dev.tufa.formats.file.DataFile;
import dev.tufa.server.scan.HtmlReport;
import dev.tufa.server.scan.Incident;
import dev.tufa.server.scan.IncidentTable;
import dev.tufa.server.scan.Scan;
import dev.tufa.server.scan.ScanRequest;
import dev.tufa.server.scan.WatchScript;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
    name = "scan",
    description =
        "Finds the anomalies in a CSV, JSON or Parquet file, and prints the SQL that watches for them live.")
final class ScanCommand extends Subcommand {
  @CommandLine.Parameters(
      paramLabel = "FILE",
      description = "The file, which may be gzipped, or a pattern in quotes, such as 'logs/*.csv'.")
  private Path file = Path.of("");

  @Option(names = "--html", paramLabel = "OUT", description = "Also writes a page of charts.")
  private @Nullable Path html;

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "The time column (default: the first). '' for none.")
  private @Nullable String time;

  @Option(
      names = "--key",
      paramLabel = "COLUMN",
      description =
          "A column that tells series apart; may be repeated (default: guessed). '' for none.")
  private @Nullable List<String> keys;

  @Option(
      names = "--value",
      paramLabel = "COLUMN",
      description = "A column to scan; may be repeated (default: all that hold measurements).")
  private List<String> values = new ArrayList<>();

  @Option(
      names = "--sensitivity",
      paramLabel = "X",
      description = "Above 1 finds more, and below 1 less.")
  private double sensitivity = 1;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Prints at most so many incidents, the worst (default: ${DEFAULT-VALUE}).")
  private int limit = 50;

  @Option(
      names = "--options",
      paramLabel = "TEXT",
      description = "How to read the file, as for read_csv: 'date_order = dmy'.")
  private String fileOptions = "";

  @Override
  public Integer call() throws IOException {
    if (limit < 0) {
      throw misuse("--limit cannot be negative.");
    } else if (html != null
        && Files.exists(html)
        && Files.exists(file)
        && Files.isSameFile(html, file)) {
      throw misuse("--html names the file that is scanned. Choose another name.");
    }
    List<String> named = keys == null ? null : keys.stream().filter(key -> !key.isEmpty()).toList();
    try (Scan scan =
        new Scan(
            new ScanRequest(
                file, DataFile.parseOptions(fileOptions), time, named, values, sensitivity))) {
      report(scan);
    }
    return 0;
  }

  private void report(Scan scan) throws IOException {
    PrintStream out = streams().out;
    scan.summary().forEach(line -> out.println(TableWriter.printable(line)));
    printIncidents(scan, out);
    out.print("\n-- To watch for these live:\n" + TableWriter.printable(WatchScript.of(scan)));
    if (html != null) {
      String page = HtmlReport.of(scan);
      try {
        Files.writeString(html, page);
      } catch (IOException e) {
        throw new TufaException(
            ErrorCode.FILE,
            "Cannot write " + html + ". Check that its folder exists and is writable.",
            e);
      }
      out.println("\nThe charts are in " + html);
    }
  }

  private void printIncidents(Scan scan, PrintStream out) throws IOException {
    List<Incident> incidents = scan.incidents();
    int count = incidents.size();
    out.println(
        (count == 0 ? "No incidents." : count == 1 ? "1 incident." : count + " incidents.")
            + (count > limit ? " The worst " + limit + " follow; --limit shows more." : ""));
    if (count > 0) {
      out.println();
      IncidentTable table = new IncidentTable(scan, true);
      TableWriter writer = new TableWriter(table.columns(), out);
      writer.writeHeader();
      writer.write(table.rows(incidents, limit));
      writer.flush();
    }
  }
}
