package dev.tufa.connectors.incident;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.analysis.Analyzer;
import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.Fragment;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.plan.Program;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The WHERE of a sink for all alerts. It picks whole incidents, so it sees only what stays the same
 * from a raise to its clear. Not thread-safe.
 */
public final class AlertFilter implements Predicate<Notice>, Scope {
  private static final String TABLE = "alerts";
  private static final List<String> NAMES =
      List.of("name", "key", "severity", "stream_name", "key_values");

  private final Catalog catalog;
  private final Program program;
  private Batch candidate = Batch.empty(AlertRows.COLUMNS);

  public AlertFilter(Catalog catalog, Fragment condition) {
    this.catalog = catalog;
    String sql =
        "SELECT 1 FROM (SELECT %s FROM %s) WHERE %s"
            .formatted(SqlText.names(NAMES), TABLE, SqlText.of(condition.node()));
    try {
      Analysis query = new Analyzer(this, FileAccess.NONE).analyze(sql);
      if (query.parameters().size() > 0) {
        throw new TufaException(ErrorCode.INVALID_QUERY, "It cannot have a parameter.");
      }
      program = Planner.plan(query.rel(), query.columns(), Planner.Purpose.HISTORY);
    } catch (TufaException e) {
      String cause = e.getMessage().replaceAll("^Line \\d+, column \\d+: | The columns of .*", "");
      throw condition
          .position()
          .error(
              e.code(),
              "%s This WHERE is a plain condition on: %s."
                  .formatted(cause, String.join(", ", NAMES)));
    }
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

  @Override
  public Set<String> names() {
    return Set.of(TABLE);
  }

  @Override
  public Relation relation(String name) {
    return new RowsRelation(TABLE, AlertRows.COLUMNS, () -> Feed.of(candidate));
  }

  @Override
  public Map<String, Relation> systemTables() {
    return Map.of();
  }

  @Override
  public FunctionTable functions() {
    return catalog.scope().functions();
  }
}
