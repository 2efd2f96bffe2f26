package dev.tufa.adapter.catalog;

import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.job.Problem;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.DataType;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.Locale;

/** {@code sys.late_rows} and {@code sys.rejected_rows}, over every rule and source. */
final class ProblemTables {
  private static final Schema LATE =
      Schema.of(
          SystemTables.text("name"),
          SystemTables.text("kind"),
          SystemTables.text("source"),
          SystemTables.number("row_offset"),
          new Column("time", DataType.TIMESTAMP),
          new Column("arrived", DataType.TIMESTAMP),
          SystemTables.text("content"));
  private static final Schema REJECTED =
      Schema.of(
          SystemTables.text("name"),
          SystemTables.number("row_offset"),
          new Column("arrived", DataType.TIMESTAMP),
          SystemTables.text("content"),
          SystemTables.text("cause"));

  private final Catalog catalog;

  ProblemTables(Catalog catalog) {
    this.catalog = catalog;
  }

  List<RowsRelation> tables() {
    return List.of(
        new RowsRelation("late_rows", LATE, () -> rows(LATE, this::addIfLate)),
        new RowsRelation(
            "rejected_rows", REJECTED, () -> rows(REJECTED, ProblemTables::addIfRejected)));
  }

  private interface Lister {
    void add(Listing listing, Problem problem, BatchBuilder rows);
  }

  private Feed rows(Schema schema, Lister lister) {
    Store store = catalog.store();
    BatchBuilder rows = new BatchBuilder(schema);
    long start = System.nanoTime();
    for (Listing listing : catalog.scope().listings()) {
      store.findJob(listing.entry()).ifPresent(job -> SystemTables.catchUp(store, job, start));
      store.problems(listing.entry()).forEach(problem -> lister.add(listing, problem, rows));
    }
    return Feed.of(rows.build());
  }

  private void addIfLate(Listing listing, Problem problem, BatchBuilder rows) {
    if (problem.kind() != Problem.Kind.REJECTED) {
      rows.addRow(
          listing.name(),
          problem.kind().name().toLowerCase(Locale.ROOT),
          catalog.store().findJob(listing.entry()).map(job -> job.source().name()).orElse(null),
          problem.offset(),
          problem.time(),
          problem.clock(),
          problem.text());
    }
  }

  private static void addIfRejected(Listing listing, Problem problem, BatchBuilder rows) {
    if (problem.kind() == Problem.Kind.REJECTED) {
      rows.addRow(
          listing.name(), problem.offset(), problem.clock(), problem.text(), problem.cause());
    }
  }
}
