package dev.tufa.adapter.engine;

import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.expression.Bindings;
import dev.tufa.adapter.objects.StoredStream;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.parse.SourceLocation;
import dev.tufa.adapter.session.Prepared;
import dev.tufa.adapter.session.Result;
import dev.tufa.adapter.session.Role;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.batch.Column;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.batch.Vector;
import dev.tufa.streaming.error.ErrorCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDelete;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUpdate;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * UPDATE or DELETE. A WHERE that gives the primary key is tried on that row alone, and if the
 * statement has nothing but plain values it needs no plan.
 */
record TableChange(
    StoredTable table, @Nullable KeyTerms key, Choice choice, Schema parameters, boolean replaces)
    implements Statement {
  /** Of some rows with their ids, those that change, in their new form. */
  interface Choice {
    List<Batch> of(Batch rows, EngineSession session, List<@Nullable Object> values);
  }

  static Statement plan(SqlCall statement, CatalogScope scope) {
    SqlUpdate update = statement instanceof SqlUpdate given ? given : null;
    SqlNode name = statement.operand(0);
    Listing listing = scope.get(Insert.targetName(name), SourceLocation.of(name));
    SqlIdentifier written = update != null ? update.getAlias() : ((SqlDelete) statement).getAlias();
    SqlIdentifier alias =
        written != null ? written : new SqlIdentifier(listing.name(), name.getParserPosition());
    SqlNode where = update != null ? update.getCondition() : ((SqlDelete) statement).getCondition();
    if (listing.object() instanceof StoredStream stream && update == null) {
      return StreamDeletion.plan(stream, name, alias, where, scope);
    }
    if (!(listing.object() instanceof StoredTable table)) {
      throw SourceLocation.of(name)
          .error(
              ErrorCode.UNSUPPORTED,
              "The rows of the %s never change. %s"
                  .formatted(
                      listing.describe(),
                      listing.object() instanceof StoredStream
                          ? "DELETE them, and INSERT them anew."
                          : "UPDATE is for tables, and DELETE for tables and streams."));
    }
    List<Integer> columns =
        update == null
            ? List.of()
            : Assignment.columns(
                table.relation(),
                alias.getSimple(),
                update.getTargetColumnList().stream().map(SqlIdentifier.class::cast).toList());
    List<SqlNode> sources = update == null ? List.of() : update.getSourceExpressionList();
    KeyTerms key = KeyTerms.of(where, table, alias.getSimple());
    if (key != null
        && key.areAll()
        && sources.stream()
            .allMatch(v -> v instanceof SqlLiteral || v instanceof SqlDynamicParam)) {
      return ofPlainValues(table, key, columns, sources, update != null);
    }
    Schema withIds = table.schemaWithIds();
    RowQuery query =
        new RowQuery(scope, listing, alias, withIds, items(table, columns, sources), where);
    return new TableChange(
        table,
        key != null && takesItsTypes(table, key, query.parameters()) ? key : null,
        (rows, session, values) -> query.run(rows, session, values, withIds),
        query.parameters(),
        update != null);
  }

  /** The columns of a row after some are set, and its id. */
  static List<SqlNode> items(StoredTable table, List<Integer> columns, List<SqlNode> sources) {
    List<SqlNode> items = new ArrayList<>();
    table
        .schemaWithIds()
        .names()
        .forEach(name -> items.add(new SqlIdentifier(name, SqlParserPos.ZERO)));
    for (int i = 0; i < columns.size(); i++) {
      items.set(
          columns.get(i), Assignment.typed(sources.get(i), table.schema().type(columns.get(i))));
    }
    return items;
  }

  private static boolean takesItsTypes(StoredTable table, KeyTerms key, Schema parameters) {
    for (int i = 0; i < key.values().size(); i++) {
      Column column = table.schema().column(table.key().get(i));
      if (key.values().get(i) instanceof SqlDynamicParam parameter
          && !parameters.type(parameter.getIndex()).equals(column.type())) {
        return false;
      }
    }
    return true;
  }

  private static TableChange ofPlainValues(
      StoredTable table,
      KeyTerms key,
      List<Integer> columns,
      List<SqlNode> sources,
      boolean replaces) {
    Schema set = table.schema().select(columns);
    List<@Nullable Object> plain = Arrays.asList(Insert.plainRow(sources, set));
    Map<Integer, Column> parameters = new TreeMap<>();
    noteParameters(plain, set, parameters);
    noteParameters(key.values(), table.schema().select(table.key()), parameters);
    Choice choice =
        (rows, session, values) -> {
          Batch given = bind(plain, set, values);
          Vector[] changed = rows.columns().clone();
          for (int i = 0; i < columns.size(); i++) {
            changed[columns.get(i)] = given.column(i);
          }
          return List.of(rows.withColumns(changed));
        };
    return new TableChange(
        table, key, choice, new Schema(List.copyOf(parameters.values())), replaces);
  }

  private static void noteParameters(
      List<? extends @Nullable Object> row, Schema columns, Map<Integer, Column> parameters) {
    for (int i = 0; i < row.size(); i++) {
      if (row.get(i) instanceof SqlDynamicParam parameter) {
        parameters.put(parameter.getIndex(), new Column(columns.column(i).name(), columns.type(i)));
      }
    }
  }

  private static Batch bind(
      List<? extends @Nullable Object> row, Schema columns, List<@Nullable Object> values) {
    BatchBuilder bound = new BatchBuilder(columns);
    for (int i = 0; i < row.size(); i++) {
      bound.set(
          i,
          row.get(i) instanceof SqlDynamicParam given ? values.get(given.getIndex()) : row.get(i));
    }
    bound.endRow();
    return bound.build();
  }

  @Override
  public Prepared.Kind kind() {
    return Prepared.Kind.COMMAND;
  }

  @Override
  public boolean isReusable() {
    return true;
  }

  @Override
  public Result execute(EngineSession session, List<@Nullable Object> values) {
    session.access.require(Role.WRITE, replaces ? "UPDATE" : "DELETE");
    List<@Nullable Object> checked = new Bindings(parameters, values, 0).parameters();
    Batch keyValues =
        key == null ? null : bind(key.values(), table.schema().select(table.key()), checked);
    return table.edit(
        edit -> edit.change(choice.of(edit.storedRows(keyValues), session, checked), replaces));
  }
}
