package dev.tufa.server.endpoint;

import dev.tufa.adapter.catalog.Trouble;
import dev.tufa.jdbc.backend.Backend;
import dev.tufa.jdbc.backend.CatalogListing;
import dev.tufa.jdbc.backend.Command;
import dev.tufa.jdbc.backend.Execution;
import dev.tufa.server.ingest.Received;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.UnknownSnapshot;
import io.prometheus.metrics.model.snapshots.UnknownSnapshot.UnknownDataPointSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The system tables that have one row per named object, as metrics: {@code
 * sys.detectors.late_count} is {@code tufa_detectors_late_count{name="..."}}. They are untyped,
 * because a column does not say whether it only grows.
 */
final class TableMetrics {
  private static final Set<String> TABLES =
      Set.of(
          "streams", "detectors", "alerts", "patterns", "forecasts", "controllers", "connectors");

  private TableMetrics() {}

  static List<MetricSnapshot> read(Backend backend) {
    List<MetricSnapshot> metrics = new ArrayList<>();
    for (CatalogListing.Table table : backend.catalog().tables()) {
      if (table.schema().equals("sys") && TABLES.contains(table.name())) {
        Map<String, UnknownSnapshot.Builder> byColumn = new HashMap<>();
        try (Execution query =
            backend.newExecution(Command.of("SELECT * FROM sys.\"" + table.name() + "\""))) {
          Schema columns = query.start().columns();
          for (Batch rows = query.next(); rows != null; rows = query.next()) {
            collect(table.name(), columns, rows, byColumn);
          }
        }
        byColumn.values().forEach(metric -> metrics.add(metric.build()));
      }
    }
    return metrics;
  }

  private static void collect(
      String table, Schema columns, Batch rows, Map<String, UnknownSnapshot.Builder> byColumn) {
    int nameColumn = columns.indexOf("name");
    for (int row = 0; row < rows.size(); row++) {
      Labels name = Labels.of("name", String.valueOf(rows.column(nameColumn).get(row)));
      for (int i = 0; i < columns.size(); i++) {
        Object value = rows.column(i).get(row);
        String column = columns.column(i).name();
        UnknownDataPointSnapshot sample =
            column.equals("status")
                ? new UnknownDataPointSnapshot(1, name.add("status", String.valueOf(value)), null)
                : value instanceof Number number && columns.type(i).isNumeric()
                    ? new UnknownDataPointSnapshot(number.doubleValue(), name, null)
                    : null;
        if (sample != null) {
          byColumn.computeIfAbsent(column, key -> metric(table, key)).dataPoint(sample);
        }
      }
    }
  }

  private static UnknownSnapshot.Builder metric(String table, String column) {
    return UnknownSnapshot.builder()
        .name("tufa_%s_%s".formatted(table, column))
        .help("The column %s of sys.%s".formatted(column, table));
  }

  static MetricSnapshot of(Received received) {
    CounterSnapshot.Builder each =
        CounterSnapshot.builder()
            .name("tufa_received")
            .help("What agents have sent, by what became of it");
    for (Received.Total total : received.totals()) {
      each.dataPoint(
          CounterSnapshot.CounterDataPointSnapshot.builder()
              .labels(Labels.of("protocol", total.protocol(), "outcome", total.outcome()))
              .value((double) total.count())
              .build());
    }
    return each.build();
  }

  static List<MetricSnapshot> of(List<Trouble> troubles) {
    GaugeSnapshot.Builder each =
        GaugeSnapshot.builder()
            .name("tufa_trouble")
            .help("1 for each rule, source, sink or disk that is in trouble");
    for (Trouble trouble : troubles) {
      Labels labels =
          Labels.of("kind", trouble.kind(), "name", trouble.name())
              .add("status", trouble.status())
              .add("cause", trouble.cause());
      each.dataPoint(new GaugeDataPointSnapshot(1, labels, null));
    }
    return List.of(
        each.build(),
        GaugeSnapshot.builder()
            .name("tufa_troubles")
            .help("Rules, sources, sinks and disks that are in trouble")
            .dataPoint(new GaugeDataPointSnapshot(troubles.size(), Labels.EMPTY, null))
            .build());
  }
}
