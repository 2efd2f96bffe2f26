package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.LogSpec;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.Set;

/** {@code CREATE TABLE name (column type, ...)}. */
public final class TableKind implements ObjectKind {
  @Override
  public String keyword() {
    return "TABLE";
  }

  @Override
  public Blueprint design(Creation creation) {
    Schema columns = ColumnList.read(creation.reader());
    if (columns.indexOf(StoredTable.ROW_ID.name()) >= 0) {
      throw new TufaException(
          ErrorCode.DUPLICATE_OBJECT,
          "A table uses the column name %s itself. Choose another name."
              .formatted(StoredTable.ROW_ID.name()));
    }
    return new Blueprint(
        LogSpec.stream(StoredTable.changesOf(columns), -1),
        Set.of(),
        entry -> {
          StreamLog changes = creation.catalog().store().log(entry);
          return new StoredTable(creation.name(), withTypesOf(changes.schema(), columns), changes);
        });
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
}
