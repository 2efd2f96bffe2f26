package dev.tufa.adapter.alert;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.job.JobStats;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.List;

/** {@code sys.alerts} and {@code sys.open_alerts}. */
final class AlertTables {
  private static final Schema ALERTS =
      Schema.of(
          text("name"),
          text("status"),
          text("last_error"),
          number("key_count"),
          number("row_count"),
          number("late_count"),
          number("open_count"),
          number("snapshot_offset"),
          number("memory_bytes"));
  private static final Schema OPEN_ALERTS =
      Schema.of(
          text("name"),
          text("key"),
          new Column("since", DataType.TIMESTAMP),
          text("severity"),
          text("details"),
          new Column("shelved_until", DataType.TIMESTAMP),
          text("message"),
          text("acknowledged_by"),
          new Column("acknowledged_at", DataType.TIMESTAMP));

  private AlertTables() {}

  static List<RowsRelation> of(Catalog catalog) {
    return List.of(
        SystemTables.of("alerts", ALERTS, catalog, Alert.class, AlertTables::describe),
        SystemTables.of("open_alerts", OPEN_ALERTS, catalog, Alert.class, AlertTables::listOpen));
  }

  private static void describe(Alert alert, BatchBuilder rows) {
    JobStats stats = alert.stats();
    rows.addRow(
        alert.relation().name(),
        stats.status(),
        stats.lastError(),
        stats.keyCount(),
        stats.rowCount(),
        stats.lateCount(),
        alert.openCount(),
        stats.snapshotOffset(),
        stats.memoryBytes());
  }

  private static void listOpen(Alert alert, BatchBuilder rows) {
    List<Incidents.Open> open = alert.open();
    List<Notice> notices =
        alert.wording().notices(open.stream().map(Incidents.Open::raise).toList());
    for (int i = 0; i < open.size(); i++) {
      Notice raise = notices.get(i);
      Incidents.Acknowledgement taken = open.get(i).acknowledgement();
      rows.addRow(
          raise.rule(),
          raise.key(),
          raise.time(),
          raise.severity(),
          raise.details(),
          open.get(i).shelvedUntil(),
          raise.message(),
          taken == null ? null : taken.user(),
          taken == null ? null : taken.time());
    }
  }
}
