package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.storage.log.OffsetSet;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** DELETE from a stream, as a query for the offsets of the rows. */
record StreamDeletion(StoredStream stream, Query chosen) implements Statement {
  static StreamDeletion plan(
      StoredStream stream,
      SqlNode name,
      SqlIdentifier alias,
      @Nullable SqlNode where,
      CatalogScope scope) {
    SqlNode offset = new SqlIdentifier(StreamRelation.OFFSET, SqlParserPos.ZERO);
    Query chosen =
        Query.plan(RowQuery.select(List.of(offset), name, alias, where), scope, FileAccess.NONE);
    if (chosen.live()) {
      throw SourceLocation.of(name)
          .error(ErrorCode.UNSUPPORTED, "DELETE cannot take a live query. Remove STREAM.");
    }
    return new StreamDeletion(stream, chosen);
  }

  @Override
  public Prepared.Kind kind() {
    return Prepared.Kind.COMMAND;
  }

  @Override
  public Schema parameters() {
    return chosen.parameters();
  }

  @Override
  public boolean isReusable() {
    return true;
  }

  @Override
  public Result execute(EngineSession session, List<@Nullable Object> values) {
    session.access.require(Role.WRITE, "DELETE");
    StreamLog log = stream.relation().log();
    OffsetSet offsets = new OffsetSet();
    synchronized (log) { // So that no row is deleted twice. Appends go on.
      try (Cursor cursor = session.open(chosen, values, null)) {
        for (Batch rows = cursor.next(0); rows != null; rows = cursor.next(0)) {
          offsets.add(rows.longs(0).values, rows.size());
        }
      }
      if (offsets.size() > 0) {
        stream.catalog().store().delete(log, offsets);
      }
    }
    return new Result.Updated(offsets.size(), List.of());
  }
}
