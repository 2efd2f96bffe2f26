package dev.tufa.connectors.incident;

import dev.tufa.adapter.alert.PlainWhere;
import dev.tufa.adapter.analysis.SingleTable;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.function.Predicate;

/**
 * The WHERE of a sink for all alerts. It picks whole incidents, so it sees only what stays the same
 * from a raise to its clear. Not thread-safe.
 */
public final class AlertFilter implements Predicate<Notice> {
  private static final String TABLE = "alerts";
  private static final List<String> NAMES =
      List.of("name", "key", "severity", "stream_name", "key_values");

  private final Catalog catalog;
  private final Program program;
  private Batch candidate = Batch.empty(AlertRows.COLUMNS);

  public AlertFilter(Catalog catalog, Fragment condition) {
    this.catalog = catalog;
    Relation rows = new RowsRelation(TABLE, AlertRows.COLUMNS, () -> Feed.of(candidate));
    SingleTable table = new SingleTable(TABLE, rows, catalog.scope().functions());
    program =
        new PlainWhere(table, NAMES, Planner.Purpose.HISTORY)
            .plan(
                condition,
                "This WHERE is a plain condition on: %s.".formatted(String.join(", ", NAMES)));
  }

  /** An incident on which the condition fails, as in a CAST, is sent rather than missed. */
  @Override
  public boolean test(Notice raise) {
    BatchBuilder row = new BatchBuilder(AlertRows.COLUMNS);
    row.addRow(AlertRows.of(raise));
    candidate = row.build();
    try (Feed found = program.history(catalog.execution(Schema.of(), List.of(), () -> false))) {
      return found.next() != null;
    } catch (TufaException e) {
      return true;
    }
  }
}
