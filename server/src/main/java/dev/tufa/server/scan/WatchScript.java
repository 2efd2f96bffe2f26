package dev.tufa.server.scan;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.rule.DetectorKind;
import dev.tufa.server.chart.Roles;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The SQL that flags in a live stream what a scan flagged in its file. */
public final class WatchScript {

  private WatchScript() {}

  public static String of(Scan scan) {
    Roles roles = scan.roles;
    String name = streamName(scan.request.file());
    String stream = SqlText.name(name);
    boolean timed = roles.time() >= 0;
    String time =
        SqlText.name(timed ? scan.schema.column(roles.time()).name() : spareTimeName(scan.schema));
    String columns =
        Stream.concat(roles.keys().stream(), roles.values().stream())
            .distinct()
            .map(scan.schema::column)
            .map(column -> SqlText.name(column.name()) + " " + liveType(column, scan))
            .collect(joining(", "));
    String when = timed ? ", " + time : "";
    List<String> values = scan.names(roles.values());
    List<String> metrics = new ArrayList<>();
    if (scan.isWide()) {
      String all = "ARRAY[" + SqlText.names(values) + "]";
      metrics.add(metric(all + when, scan.request.sensitivity(), "all columns"));
    }
    for (String value : values) {
      metrics.add(metric(SqlText.name(value) + when, scan.sensitivityAlone(), value));
    }
    DataType timeType = timed ? scan.schema.type(roles.time()) : DataType.TIMESTAMP;
    StringBuilder script =
        new StringBuilder(
            "CREATE STREAM %s (%s %s, %s);\n".formatted(stream, time, timeType, columns));
    List<String> queries = new ArrayList<>();
    for (List<String> some : Lists.partition(metrics, DetectorKind.MAX_METRICS)) {
      String detector =
          SqlText.name(name + "_anomalies" + (queries.isEmpty() ? "" : "_" + (queries.size() + 1)));
      script.append("CREATE DETECTOR %s ON %s\n".formatted(detector, stream));
      if (!roles.keys().isEmpty()) {
        script.append("  PARTITION BY " + SqlText.names(scan.names(roles.keys())) + "\n");
      }
      script.append("  METRICS (" + String.join(",\n           ", some) + ");\n");
      queries.add("* FROM " + detector);
    }
    return script
        + (timed ? copy(stream, scan.request) : "")
        + "SELECT STREAM "
        + String.join(" UNION ALL SELECT STREAM ", queries)
        + ";\n";
  }

  private static String metric(String arguments, double sensitivity, String name) {
    return "is_anomaly(%s%s) AS %s"
        .formatted(arguments, sensitivity == 1 ? "" : ", " + sensitivity, SqlText.string(name));
  }

  /** A value that was whole in the file need not stay so. */
  private static DataType liveType(Column column, Scan scan) {
    return scan.names(scan.roles.keys()).contains(column.name()) ? column.type() : DataType.DOUBLE;
  }

  private static String copy(String stream, ScanRequest request) {
    String options =
        request.fileOptions().entrySet().stream()
            .map(option -> option.getKey() + " = " + SqlText.string(option.getValue()))
            .collect(joining(", "));
    return "COPY %s FROM %s%s;\n"
        .formatted(
            stream,
            SqlText.string(request.file().toString()),
            options.isEmpty() ? "" : " WITH (" + options + ")");
  }

  private static String streamName(Path file) {
    String name =
        String.valueOf(file.getFileName())
            .replaceFirst("\\..*", "")
            .replaceAll("[^\\p{L}\\p{N}]+", "_");
    return name.matches("\\p{L}.{0,99}") ? name : "readings";
  }

  private static String spareTimeName(Schema schema) {
    return Stream.iterate("time", name -> "event_" + name)
        .filter(name -> schema.indexOf(name) < 0)
        .findFirst()
        .orElseThrow();
  }
}
