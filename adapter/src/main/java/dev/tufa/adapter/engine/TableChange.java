package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.FileAccess;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUpdate;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** UPDATE or DELETE, as a query for the rows that change, in their new form and with their ids. */
record TableChange(StoredTable table, Query chosen, boolean replaces) implements Statement {
  private record WithIds(RowsRelation relation) implements CatalogObject {}

  static TableChange plan(SqlCall statement, CatalogScope scope) {
    SqlUpdate update = statement instanceof SqlUpdate given ? given : null;
    SqlNode name = statement.operand(0);
    Listing listing = scope.get(Insert.targetName(name), SourceLocation.of(name));
    if (!(listing.object() instanceof StoredTable table)) {
      throw SourceLocation.of(name)
          .error(
              ErrorCode.UNSUPPORTED,
              "The rows of the "
                  + listing.describe()
                  + " never change. UPDATE and DELETE are for tables.");
    }
    RowsRelation withIds = table.relationWithIds();
    List<SqlNode> items =
        new ArrayList<>(
            withIds.schema().names().stream()
                .map(column -> new SqlIdentifier(column, SqlParserPos.ZERO))
                .toList());
    SqlIdentifier alias = update != null ? update.getAlias() : ((SqlDelete) statement).getAlias();
    if (update != null) {
      List<Integer> columns =
          Assignment.columns(
              table.relation(),
              alias != null ? alias.getSimple() : table.relation().name(),
              update.getTargetColumnList().stream().map(SqlIdentifier.class::cast).toList());
      for (int i = 0; i < columns.size(); i++) {
        items.set(
            columns.get(i),
            Assignment.typed(
                update.getSourceExpressionList().get(i), table.schema().type(columns.get(i))));
      }
    }
    SqlSelect select = (SqlSelect) new SqlReader("SELECT 1").query().node();
    select.setSelectList(new SqlNodeList(items, SqlParserPos.ZERO));
    // Under a name of its own, so that a subquery sees the table without the ids.
    String idsName = listing.name() + " with ids";
    select.setFrom(
        SqlStdOperatorTable.AS.createCall(
            name.getParserPosition(),
            new SqlIdentifier(idsName, name.getParserPosition()),
            alias != null ? alias : new SqlIdentifier(listing.name(), name.getParserPosition())));
    select.setWhere(
        update != null ? update.getCondition() : ((SqlDelete) statement).getCondition());
    return new TableChange(
        table,
        Query.plan(
            select,
            scope.with(idsName, new Listing(listing.entry(), Set.of(), new WithIds(withIds))),
            FileAccess.NONE),
        update != null);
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
    session.access.require(Role.WRITE, replaces ? "UPDATE" : "DELETE");
    return table.change(
        () -> chosen.collect(session, values, table.relationWithIds().schema()), replaces);
  }
}
