package dev.tufa.adapter.objects;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Writable;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.log.Appended;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A stream that users write to. */
public record StoredStream(Catalog catalog, CatalogEntry entry, StreamRelation relation)
    implements Writable {
  @Override
  public Schema schema() {
    return relation.schema();
  }

  @Override
  public int timeColumn() {
    return relation.timeColumn();
  }

  @Override
  public Result.Updated alter(SqlReader reader) {
    return DeclaredColumns.alter(catalog, relation.name(), reader);
  }

  @Override
  public Result.Updated write(Iterable<Batch> batches, boolean warn) {
    StreamLog log = relation.log();
    if (relation.plays() && log.endOffset() > 0) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The stream "
              + relation.name()
              + " plays a file and takes no more rows. Use CREATE STREAM and COPY for one that does.");
    }
    Appended rows =
        log.append(
            relation.layout(),
            Writable.changed(batches, batch -> Writable.checkNulls(schema(), batch)),
            Map.of());
    List<String> warnings =
        new ArrayList<>(warn ? catalog.store().lateWarnings(log, rows) : List.of());
    if (rows.repeats() > 0) {
      warnings.add(
          "%d %s left out, since %s already has a row with the same %s."
              .formatted(
                  rows.repeats(),
                  rows.repeats() == 1 ? "row was" : "rows were",
                  relation.name(),
                  String.join(", ", log.schema().select(log.uniqueKey()).names())));
    }
    return new Result.Updated(rows.endOffset() - rows.firstOffset(), warnings);
  }
}
