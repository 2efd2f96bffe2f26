package dev.tufa.adapter.objects;

import static dev.tufa.adapter.catalog.SystemTables.number;
import static dev.tufa.adapter.catalog.SystemTables.text;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.plan.Plan;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.RuleProgram;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.time.Timing;
import java.util.List;
import java.util.stream.Stream;

/** {@code CREATE MATERIALIZED VIEW name [(column, ...)] [WITH (...)] AS query}. */
public final class MaterializedViewKind implements ObjectKind {
  private static final String TIME_COLUMN = "time_column";

  private static final class MaterializedView extends Derived {
    MaterializedView(Store store, CatalogEntry entry, RuleProgram query, JobOptions options) {
      super(
          store,
          entry,
          query,
          firstText(store.log(entry).schema()),
          facts -> query.newPlan(),
          timingOf(query));
      job().start(factory(), StorageOptions.job(StorageOptions.altered(entry), options));
    }

    /** A sink keeps the order of rows by this, as it does for a stream. */
    private static List<String> firstText(Schema columns) {
      return columns.columns().stream()
          .filter(column -> column.type().kind() == DataType.Kind.VARCHAR)
          .map(Column::name)
          .limit(1)
          .toList();
    }

    /** Rows that have waited for nothing are still in the disorder of their stream. */
    private static Timing timingOf(RuleProgram query) {
      boolean waits = query.program().parts().stream().anyMatch(Plan.Gate.class::isInstance);
      return waits ? query.stream().timing().derived() : query.stream().timing();
    }
  }

  @Override
  public String keyword() {
    return "MATERIALIZED VIEW";
  }

  @Override
  public boolean holdsRows() {
    return true;
  }

  @Override
  public Blueprint design(Creation creation) {
    SqlReader reader = creation.reader();
    List<String> names = ViewQuery.readNames(reader);
    WithClause options = reader.options();
    options.allowOnly(
        Stream.concat(Stream.of(TIME_COLUMN), Derived.OPTIONS.stream()).toArray(String[]::new));
    JobOptions jobOptions = Derived.options(options);
    ViewQuery view = ViewQuery.read(creation, names);
    Schema columns = storedColumns(view);
    int time = options.text(TIME_COLUMN).map(columns::indexOf).orElseGet(view::timeColumn);
    if (options.text(TIME_COLUMN).isPresent() && (time < 0 || !columns.type(time).isTime())) {
      throw options.invalid(TIME_COLUMN, "must name a TIMESTAMP or DATE column of the view");
    }
    RuleProgram query = RuleProgram.of(creation, view.query(), view.analysis());
    LogSpec log = query.logOf(columns, time);
    if (!creation.restoring()) {
      refuseToLoseRows(creation, log, view.query().position());
    }
    Store store = creation.catalog().store();
    return new Blueprint(
        log,
        view.analysis().dependencies(),
        entry -> new MaterializedView(store, entry, query, jobOptions));
  }

  /** All may be NULL, so that another query with the same types goes on in the same log. */
  private static Schema storedColumns(ViewQuery view) {
    SourceLocation position = view.query().position();
    for (Column column : view.columns().columns()) {
      if (column.name().equalsIgnoreCase(StreamRelation.OFFSET)) {
        throw position.error(
            ErrorCode.DUPLICATE_OBJECT,
            "A materialized view has an _offset of its own. Rename that column with AS.");
      } else if (!ColumnList.isStorable(column.type())) {
        throw position.error(
            ErrorCode.INVALID_QUERY,
            "The column %s has no type that can be stored. CAST it.".formatted(column.name()));
      }
    }
    return new Schema(
        view.columns().columns().stream()
            .map(each -> new Column(each.name(), each.type()))
            .toList());
  }

  /** With other columns the rows are made anew, and a rollup outlives what it was made of. */
  private static void refuseToLoseRows(Creation creation, LogSpec next, SourceLocation position) {
    Store store = creation.catalog().store();
    Job old =
        creation
            .scope()
            .find(creation.name())
            .flatMap(found -> store.findJob(found.entry()))
            .orElse(null);
    if (old == null) {
      return;
    }
    StreamLog kept = old.output();
    boolean goesOn = kept.schema().equals(next.schema()) && kept.timeColumn() == next.timeColumn();
    boolean canBeMadeAgain =
        old.source().equals(next.source()) && old.source().rowCount() == old.source().endOffset();
    if (goesOn || canBeMadeAgain) {
      return;
    }
    // Its first rows may still be on their way.
    SystemTables.catchUp(store, old, System.nanoTime());
    if (kept.endOffset() > kept.startOffset()) {
      throw position.error(
          ErrorCode.OBJECT_IN_USE,
          ("With other columns %1$s would lose its rows, and the query no longer has all that they"
                  + " were made of. Choose another name, or DROP MATERIALIZED VIEW %1$s first.")
              .formatted(SqlText.name(creation.name())));
    }
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    Schema columns =
        Schema.of(
            text("name"),
            text("status"),
            text("last_error"),
            text("time_column"),
            number("row_count"),
            number("size_bytes"),
            number("input_count"),
            number("late_count"),
            number("key_count"),
            number("memory_bytes"));
    return List.of(
        SystemTables.of(
            "materialized_views",
            columns,
            catalog,
            MaterializedView.class,
            (view, rows) -> {
              JobStats stats = view.stats();
              StreamLog log = view.relation().log();
              rows.addRow(
                  view.relation().name(),
                  stats.status(),
                  stats.lastError(),
                  log.timeColumn() < 0 ? null : log.schema().column(log.timeColumn()).name(),
                  log.endOffset() - log.startOffset(),
                  log.sizeBytes(),
                  stats.rowCount(),
                  stats.lateCount(),
                  stats.keyCount(),
                  stats.memoryBytes());
            }));
  }
}
