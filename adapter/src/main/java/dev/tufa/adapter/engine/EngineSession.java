package dev.tufa.adapter.engine;

import dev.tufa.adapter.analysis.Scope;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.parse.SqlErrors;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Cursor;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Session;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session, which knows its open cursors. */
final class EngineSession implements Session {
  final Catalog catalog;
  final Access access;
  private final Statements statements;
  private final Set<Cursor> cursors = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  EngineSession(Catalog catalog, Statements statements, Access access) {
    this.catalog = catalog;
    this.statements = statements;
    this.access = access;
  }

  @Override
  public Prepared prepare(String sql) {
    return new Replanning(sql);
  }

  Cursor open(Query query, List<@Nullable Object> parameters, Cursor.@Nullable Position from) {
    Cursor cursor =
        new QueryCursor(
            query.columns(),
            cancelled -> catalog.execution(query.parameters(), parameters, cancelled),
            query.program(),
            query.live(),
            from,
            cursors::remove);
    cursors.add(cursor);
    if (closed) {
      cursor.close();
    }
    return cursor;
  }

  /** For long work that has no cursor to cancel. */
  void checkOpen() {
    if (closed) {
      throw new TufaException(ErrorCode.CANCELLED, "The statement was cancelled.");
    }
  }

  @Override
  public List<TableInfo> tables() {
    CatalogScope scope = catalog.scope();
    List<TableInfo> tables = new ArrayList<>();
    for (Listing listing : scope.listings()) {
      Relation relation = listing.object().relation();
      if (relation != null) {
        List<String> key =
            listing.object() instanceof StoredTable table
                ? table.schema().select(table.key()).names()
                : List.of();
        tables.add(
            new TableInfo(Scope.PUBLIC, listing.name(), listing.kind(), relation.schema(), key));
      }
    }
    scope
        .systemTables()
        .values()
        .forEach(
            table ->
                tables.add(
                    new TableInfo(Scope.SYSTEM, table.name(), "TABLE", table.schema(), List.of())));
    return tables;
  }

  @Override
  public void close() {
    closed = true;
    cursors.forEach(Cursor::cancel);
    cursors.forEach(Cursor::close);
  }

  private static <T> T guarded(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException | StackOverflowError | AssertionError e) {
      throw SqlErrors.translate(e);
    }
  }

  /** Plans its statement again after the catalog has changed. */
  private final class Replanning implements Prepared {
    private final String sql;
    private final Statement first;
    private volatile Statements.Planned planned;

    Replanning(String sql) {
      this.sql = sql;
      planned = guarded(() -> statements.plan(sql, access));
      first = planned.statement();
    }

    private Statement current() {
      if (planned.scope() != catalog.scope()) {
        Statements.Planned next = statements.plan(sql, access);
        if (!next.statement().columns().equals(columns())
            || !next.statement().parameters().equals(parameters())) {
          throw new TufaException(
              ErrorCode.INVALID_QUERY,
              "The columns have changed since this statement was prepared. Prepare it again.");
        }
        planned = next;
      }
      return planned.statement();
    }

    @Override
    public Kind kind() {
      return first.kind();
    }

    @Override
    public Schema columns() {
      return first.columns();
    }

    @Override
    public Schema parameters() {
      return first.parameters();
    }

    @Override
    public Result execute(List<@Nullable Object> parameters) {
      return guarded(() -> current().execute(EngineSession.this, parameters));
    }

    @Override
    public Result.Updated executeBatch(List<Batch> parameterRows) {
      return guarded(() -> current().executeBatch(EngineSession.this, parameterRows));
    }

    @Override
    public Cursor resume(List<@Nullable Object> parameters, Cursor.Position position) {
      if (kind() != Kind.LIVE_QUERY) {
        throw new TufaException(ErrorCode.UNSUPPORTED, "Only a SELECT STREAM can be resumed.");
      }
      return guarded(() -> open((Query) current(), parameters, position));
    }
  }
}
