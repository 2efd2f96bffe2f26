package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.Feed;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.Schema;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** The expressions of a statement that changes a table, as a query of rows that each run gives. */
final class RowQuery {
  private record Given(RowsRelation relation) implements CatalogObject {}

  private final Query query;
  private final Batch noRows;
  private volatile Batch rows;

  /** The rows have a name of their own, so that a subquery sees the table as it is. */
  RowQuery(
      CatalogScope scope,
      Listing table,
      SqlIdentifier alias,
      Schema columns,
      List<SqlNode> items,
      @Nullable SqlNode where) {
    noRows = Batch.empty(columns);
    rows = noRows;
    String name = table.name() + " with ids";
    Given given = new Given(new RowsRelation(table.name(), columns, () -> Feed.of(rows)));
    query =
        Query.plan(
            select(items, new SqlIdentifier(name, alias.getParserPosition()), alias, where),
            scope.with(name, new Listing(table.entry(), Set.of(), given)),
            FileAccess.NONE);
  }

  static SqlSelect select(
      List<SqlNode> items, SqlNode from, SqlIdentifier alias, @Nullable SqlNode where) {
    SqlSelect select = (SqlSelect) new SqlReader("SELECT 1").query().node();
    select.setSelectList(new SqlNodeList(items, SqlParserPos.ZERO));
    select.setFrom(SqlStdOperatorTable.AS.createCall(from.getParserPosition(), from, alias));
    select.setWhere(where);
    return select;
  }

  Schema parameters() {
    return query.parameters();
  }

  synchronized List<Batch> run(
      Batch input, EngineSession session, List<@Nullable Object> values, Schema target) {
    rows = input;
    try {
      return query.collect(session, values, target);
    } finally {
      rows = noRows;
    }
  }
}
