package dev.tufa.server.scan;

import dev.tufa.server.chart.Point;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Incidents as rows, for the terminal and the report alike. */
public final class IncidentTable {
  private static final int DIGITS = 4;

  private final Scan scan;
  private final boolean namesSeries;

  /** {@code namesSeries} adds the key and the name of the value's column to each row. */
  public IncidentTable(Scan scan, boolean namesSeries) {
    this.scan = scan;
    this.namesSeries = namesSeries;
  }

  public Schema columns() {
    boolean timed = scan.roles.time() >= 0;
    DataType time = timed ? scan.schema.type(scan.roles.time()) : DataType.BIGINT;
    List<Column> columns = new ArrayList<>();
    columns.add(new Column(timed ? "start" : "first_row", time));
    columns.add(new Column(timed ? "end" : "last_row", time));
    if (namesSeries) {
      columns.addAll(scan.schema.select(scan.roles.keys()).columns());
      columns.add(new Column("column", DataType.VARCHAR));
    }
    Stream.of("value", "expected", "score")
        .forEach(name -> columns.add(new Column(name, DataType.DOUBLE)));
    columns.add(new Column("kind", DataType.VARCHAR));
    if (scan.isWide()) {
      columns.add(new Column("causes", DataType.VARCHAR));
    }
    return new Schema(columns);
  }

  /** The highest scores, up to a limit, in the order given. */
  public Batch rows(List<Incident> incidents, int limit) {
    Set<Incident> shown =
        incidents.stream()
            .sorted(Comparator.comparingDouble(incident -> -incident.worst().score()))
            .limit(limit)
            .collect(Collectors.toSet());
    BatchBuilder rows = new BatchBuilder(columns());
    long unit = rows.schema().type(0).equals(DataType.DATE) ? Values.MILLIS_PER_DAY : 1;
    for (Incident incident : incidents.stream().filter(shown::contains).toList()) {
      List<@Nullable Object> row =
          new ArrayList<>(List.of(incident.start() / unit, incident.end() / unit));
      if (namesSeries) {
        row.addAll(incident.series().key);
        row.add(scan.schema.column(incident.series().column).name());
      }
      Point worst = incident.worst();
      row.addAll(List.of(worst.value(), expected(worst), Math.floor(worst.score() * 100) / 100));
      row.add(incident.kind().word());
      if (scan.isWide()) {
        row.add(incident.causes());
      }
      rows.addRow(row.toArray());
    }
    return rows.build();
  }

  /** Rounded to a few digits of its distance from the value. */
  private static double expected(Point point) {
    double distance = Math.min(Double.MAX_VALUE, Math.abs(point.value() - point.expected()));
    BigDecimal size =
        BigDecimal.valueOf(
            Math.min(distance, Math.max(distance / 100, Math.abs(point.expected()))));
    int decimals = DIGITS - (size.precision() - size.scale());
    return BigDecimal.valueOf(point.expected())
        .setScale(decimals, RoundingMode.HALF_EVEN)
        .doubleValue();
  }
}
