package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Foreseen;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.storage.log.Layout;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code CREATE TABLE name (column type, ... [, PRIMARY KEY (column, ...)])}. */
public final class TableKind implements ObjectKind {
  @Override
  public String keyword() {
    return "TABLE";
  }

  @Override
  public Blueprint design(Creation creation) {
    ColumnList declared = read(creation.reader());
    Schema columns = declared.columns();
    Store store = creation.catalog().store();
    return new Blueprint(
        LogSpec.stream(StoredTable.changesOf(columns), -1),
        Set.of(),
        entry ->
            new StoredTable(
                creation.catalog(),
                entry,
                withTypesOf(store.log(entry).schema(), columns),
                declared.key()));
  }

  private static ColumnList read(SqlReader reader) {
    ColumnList declared = ColumnList.readWithKey(reader);
    if (declared.columns().indexOf(StoredTable.ROW_ID.name()) >= 0) {
      throw new TufaException(
          ErrorCode.DUPLICATE_OBJECT,
          "A table uses the column name %s itself. Choose another name."
              .formatted(StoredTable.ROW_ID.name()));
    }
    return declared;
  }

  @Override
  public boolean holdsRows() {
    return true;
  }

  @Override
  public Foreseen foresee(Creation creation, Listing old, @Nullable List<Integer> origins) {
    ColumnList next = read(creation.reader());
    if (creation.reader().isAt("WITH")) {
      throw new TufaException(ErrorCode.INVALID_PARAMETER, "A table has no options.");
    }
    StoredTable table = (StoredTable) old.object();
    List<Integer> from = new ArrayList<>(ColumnChanges.origins(old, next.columns(), origins));
    List<Integer> key = next.key().stream().map(from::get).toList();
    if (!key.isEmpty() && (table.key().isEmpty() || !key.containsAll(table.key()))) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The rows of the "
              + old.describe()
              + " may repeat the new PRIMARY KEY. Copy them to a new table that has it.");
    }
    from.add(table.schema().size());
    StreamLog changes = creation.catalog().store().log(old.entry());
    Layout layout = changes.layouts().next(StoredTable.changesOf(next.columns()), -1, from);
    return new Foreseen(
        new RowsRelation(
            creation.name(), next.columns(), () -> Feed.of(Batch.empty(next.columns())), table),
        Set.of(),
        layout.equals(changes.layout()) ? null : layout);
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
        table.forgetOldRows();
      }
    }
  }
}
