package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Broken;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.HashSet;
import java.util.Set;

/** {@code CREATE TABLE name (column type, ... [, PRIMARY KEY (column, ...)])}. */
public final class TableKind implements ObjectKind {
  @Override
  public String keyword() {
    return "TABLE";
  }

  @Override
  public Blueprint design(Creation creation) {
    ColumnList declared = ColumnList.readWithKey(creation.reader());
    Schema columns = declared.columns();
    if (columns.indexOf(StoredTable.ROW_ID.name()) >= 0) {
      throw new TufaException(
          ErrorCode.DUPLICATE_OBJECT,
          "A table uses the column name %s itself. Choose another name."
              .formatted(StoredTable.ROW_ID.name()));
    }
    Store store = creation.catalog().store();
    return new Blueprint(
        LogSpec.stream(StoredTable.changesOf(columns), -1),
        Set.of(),
        entry ->
            new StoredTable(
                store, entry, withTypesOf(store.log(entry).schema(), columns), declared.key()));
  }

  /** The stored rows decide the types, whatever the statement would mean today. */
  private static Schema withTypesOf(Schema stored, Schema declared) {
    return new Schema(
        declared.columns().stream()
            .map(
                column ->
                    new Column(
                        column.name(),
                        stored.type(stored.indexOf(column.name())),
                        column.nullable()))
            .toList());
  }

  @Override
  public void restored(Catalog catalog) {
    catalog.store().watch(() -> forgetOldRows(catalog));
  }

  private static void forgetOldRows(Catalog catalog) {
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof StoredTable table) {
        table.forgetOldRows(() -> joinedTo(listing, catalog));
      }
    }
  }

  /** The logs that a job may join to a table. What a rule that did not open reads is not known. */
  private static Set<StreamLog> joinedTo(Listing table, Catalog catalog) {
    Set<StreamLog> logs = new HashSet<>();
    addSources(table, catalog, logs);
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof Broken) {
        catalog.store().findJob(listing.entry()).map(Job::source).ifPresent(logs::add);
      }
    }
    return logs;
  }

  private static void addSources(Listing used, Catalog catalog, Set<StreamLog> logs) {
    for (Listing user : catalog.scope().dependants(used.name())) {
      catalog
          .store()
          .findJob(user.entry())
          .ifPresentOrElse(job -> logs.add(job.source()), () -> addSources(user, catalog, logs));
    }
  }
}
